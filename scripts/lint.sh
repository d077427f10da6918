#!/usr/bin/env bash
# Formats all code, or checks it with the formatters and linters.
# usage: lint.sh format | lint.sh check BUILD_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t sources < <(git ls-files --cached --others --exclude-standard '*.[ch]' '*.cpp' '*.cu' '*.cuh')

if [[ $1 == format ]]; then
  exec clang-format -i "${sources[@]}"
fi

clang-format --dry-run --Werror "${sources[@]}"
git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck

# Every C and C++ file that this build compiles; headers are checked through them.
sed -n 's/^ *"file": "\(.*\.\(c\|cpp\)\)",\?$/\1/p' "$2/compile_commands.json" | sort -u |
  grep -vF "$PWD/$2/" |
  xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" clang-tidy -p "$2" --quiet \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-ignored-optimization-argument \
    --extra-arg=-fno-caret-diagnostics
