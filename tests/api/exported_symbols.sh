#!/usr/bin/env bash
# Both libraries offer exactly the headers' functions, and need neither C++'s runtime nor OpenMP's.
# usage: exported_symbols.sh SHARED_LIBRARY STATIC_LIBRARY HEADER_FOLDER
set -euo pipefail

declared=$(grep -hv '^typedef' "$3"/*.h | grep -o '\bgbt_[a-z_]*(' | tr -d '(' | sort -u)
diff <(echo "$declared") <(nm --dynamic --defined-only "$1" | awk 'NF == 3 { print $3 }' | sort)
diff <(echo "$declared") <(nm --extern-only --defined-only "$2" | awk 'NF == 3 { print $3 }' | sort)
[[ $(readelf --dynamic "$1") != *libstdc++* ]]
[[ $(nm --dynamic --undefined-only "$1") != *GOMP_* ]]
