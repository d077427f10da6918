#!/usr/bin/env bash
# The shared library exports exactly the header's functions, and doesn't load the C++ runtime.
# usage: exported_symbols.sh LIBRARY HEADER
set -euo pipefail

declared=$(grep -v '^typedef' "$2" | grep -o '\bgbt_[a-z_]*(' | tr -d '(' | sort -u)
exported=$(nm --dynamic --defined-only "$1" | cut -d ' ' -f 3 | sort)
diff <(echo "$declared") <(echo "$exported")
[[ $(readelf --dynamic "$1") != *libstdc++* ]]
