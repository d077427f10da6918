#!/usr/bin/env bash
# groff sets the man page without a warning, and it has every row of the reference page.
# usage: man_page.sh GBT
set -euo pipefail

warnings=$("$1" help man | groff -man -Tascii -ww -z 2>&1)
[[ -z $warnings ]] || { echo "$warnings" && exit 1; }

page=$("$1" help man | groff -man -Tascii -P-cbou -rLL=2000n | tr -s ' \n' ' ')
rows=0
while IFS='|' read -r _ name rest; do
  name=${name#*\`} rest=${rest% |}
  for part in "${name%%\`*}" "$(tr -s ' ' <<<"${rest##*| }")"; do
    [[ $page == *"$part"* ]] || { echo "The man page lacks: $part" && exit 1; }
  done
  rows=$((rows + 1))
done < <("$1" help parameters | grep '^| `' | grep -v '| meaning |$')
((rows > 100)) && [[ $page == *"gbt doctor"* ]]
