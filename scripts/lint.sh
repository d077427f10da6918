#!/usr/bin/env bash
# Formats all code, or checks it with the formatters and linters.
# usage: lint.sh format | lint.sh check BUILD_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

files() {
  git ls-files --cached --others --exclude-standard "$@"
}
mapfile -t sources < <(files '*.[ch]' '*.cpp' '*.cu' '*.cuh')
mapfile -t scripts < <(files '*.sh' .ci/run)
mapfile -t python < <(files '*.py')

tools=build-lint/bin
export RUFF_CACHE_DIR=build-lint/ruff MYPY_CACHE_DIR=build-lint/mypy
python3 -m venv build-lint
$tools/pip install --quiet --disable-pip-version-check --requirement scripts/lint-requirements.txt

if [[ $1 == format ]]; then
  $tools/ruff format "${python[@]}"
  exec clang-format -i "${sources[@]}"
fi

clang-format --dry-run --Werror "${sources[@]}"
shellcheck "${scripts[@]}"
$tools/ruff format --check "${python[@]}"
$tools/ruff check "${python[@]}"
$tools/mypy --config-file bench/cpu/pyproject.toml "${python[@]}"

# Every C and C++ file that this build compiles; headers are checked through them.
sed -n 's/^ *"file": "\(.*\.\(c\|cpp\)\)",\?$/\1/p' "$2/compile_commands.json" | sort -u |
  grep -vF "$PWD/$2/" |
  xargs -d '\n' -n 1 -P "${JOBS:-$(nproc)}" clang-tidy -p "$2" --quiet \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-ignored-optimization-argument \
    --extra-arg=-fno-caret-diagnostics
