#!/usr/bin/env bash
# Both libraries offer exactly the header's functions, and the C++ runtime isn't loaded.
# usage: exported_symbols.sh SHARED_LIBRARY STATIC_LIBRARY HEADER
set -euo pipefail

declared=$(grep -v '^typedef' "$3" | grep -o '\bgbt_[a-z_]*(' | tr -d '(' | sort -u)
diff <(echo "$declared") <(nm --dynamic --defined-only "$1" | awk 'NF == 3 { print $3 }' | sort)
diff <(echo "$declared") <(nm --extern-only --defined-only "$2" | awk 'NF == 3 { print $3 }' | sort)
[[ $(readelf --dynamic "$1") != *libstdc++* ]]
