#!/usr/bin/env bash
# Checks that the manual's links lead to files and headings, and that the README lists every page.
# usage: links.sh SOURCE_FOLDER
# shellcheck disable=SC2016 # the backticks are Markdown's
set -euo pipefail
cd "$1"

anchors_of() {
  sed -e '/^```/,/^```/d' "$1" | sed -n 's/^#\+ //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

failed=0
for page in *.md docs/*/*.md demo/*.md; do
  while IFS='#' read -r file anchor; do
    target=$(dirname "$page")/${file:-$(basename "$page")}
    if [[ ! -e $target ]] || { [[ $anchor ]] && ! grep -qxF -- "$anchor" <<< "$(anchors_of "$target")"; }; then
      echo "$page: nothing is at $file#$anchor"
      failed=1
    fi
  done < <(sed '/^```/,/^```/d; s/`[^`]*`//g' "$page" | grep -o '\]([^):]*)' | sed 's/^](//; s/)$//')
done
for page in docs/*/*.md; do
  grep -qF "]($page)" README.md || { echo "README.md doesn't list $page" && failed=1; }
done
exit $failed
