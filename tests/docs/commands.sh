#!/usr/bin/env bash
# Runs the commands of the manual. A page's blocks make one script, by what follows their fence:
#   sh         is run, in a folder like the checkout that also has train.csv, test.csv and job.conf
#   shell      is one command, which must fail
#   output     has lines that the page's commands must print; "..." stands for others
#   KIND NAME  is saved as the file NAME
#   bash       needs more than a test has, so only its gbt commands and keys are looked up
# usage: commands.sh SOURCE_FOLDER BUILD_FOLDER COMPILER
# shellcheck disable=SC2016 # the backticks are Markdown's
set -euo pipefail
source=$1 build=$2 compiler=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch/bin" "$scratch/start/build"
ln -s "$build/gbt" "$scratch/bin"
printf '#!/bin/sh\nPATH=%q exec %s -Wall -Wextra -Werror "$@"\n' "$PATH" "$compiler" > "$scratch/bin/cc"
chmod +x "$scratch/bin/cc"
export PATH=$scratch/bin:$PATH CUDA_VISIBLE_DEVICES=

cd "$scratch/start"
cp -r "$source/demo" "$source/include" .
ln -s "$build/gbt" "$build"/libgbt.so* build
awk 'NR == 1 || NR % 5' demo/credit.csv > train.csv
awk 'NR == 1 || NR % 5 == 0' demo/credit.csv > test.csv
printf 'data = train.csv\nobjective = binary:logistic\n' > job.conf
gbt train job.conf num_round=50 verbosity=0

script_of() {
  awk '/^```/ && inside { printf "%s", ending; inside = 0; next }
       /^```/ { inside = 1; copied = $2 || $1 == "```sh" || $1 == "```shell"; ending = ""
                if ($2) { print "cat > " $2 " << \"END_OF_BLOCK\""; ending = "END_OF_BLOCK\n" }
                if ($1 == "```shell") { print "if"; ending = "then exit 1; fi\n" }
                next }
       inside && copied' "$1"
}

output_of() {
  sed -n '/^```output$/,/^```$/{/^```/d; /^\.\.\.$/d; p}' "$1"
}

# The words that `gbt help` must know.
topics_of() {
  sed -n '/^```bash$/,/^```$/p' "$1" | sed -e ':join' -e '/\\$/{N;s/\\\n//;b join' -e '}' |
    sed -E 's/ #.*//; s/\|\|?|&&|;/\n/g' | sed -nE 's/^(.*[ /])?gbt +([a-z]+( |$).*)/\2/p' |
    awk '{ print $1; for (i = 2; i <= NF; i++) if (sub(/=.*/, "", $i)) print $i }' | tr -d "'\""
}

failed=0 lines=0 outputs=0
for page in "$source/README.md" "$source"/docs/*/*.md; do
  script_of "$page" > "$scratch/script"
  output_of "$page" > "$scratch/shown"
  lines=$((lines + $(wc -l < "$scratch/script"))) outputs=$((outputs + $(wc -l < "$scratch/shown")))
  rm -rf "$scratch/page" && cp -a "$scratch/start" "$scratch/page" && cd "$scratch/page"
  # An error in the middle of a pipeline shows only in the log.
  if ! sh -ex "$scratch/script" < /dev/null > "$scratch/out" 2> "$scratch/log" ||
    grep '^gbt: ' "$scratch/log" | grep -vxFf "$scratch/shown"; then
    echo "$page fails:" && grep -e '^+' -e '^gbt: ' -e error "$scratch/log" | tail -n 8
    failed=1
  fi
  while IFS= read -r line; do
    grep -qF -- "$line" "$scratch/out" "$scratch/log" ||
      { echo "$page shows a line that wasn't printed: $line" && failed=1; }
  done < "$scratch/shown"
  while read -r topic; do
    gbt help "$topic" > /dev/null || { echo "in $page" && failed=1; }
  done < <(topics_of "$page")
  cd "$scratch"
done
echo "ran $lines lines, and looked for $outputs lines of output"
((lines > 0 && outputs > 0 && !failed))
