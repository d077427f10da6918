#!/usr/bin/env bash
# Builds one target of tests/fuzz with libFuzzer, ASan and UBSan, and runs it from its seeds.
# usage: fuzz.sh TARGET [SECONDS [LIBFUZZER_OPTION ...]]; findings go to build-fuzz/findings
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
scripts/packages.sh build test fuzz
cmake --preset fuzz
cmake --build build-fuzz -j "${JOBS:-$(nproc)}" --target "fuzz_$target"
mkdir -p "build-fuzz/corpus/$target" build-fuzz/findings
exec "build-fuzz/tests/fuzz/$target/fuzz_$target" -max_total_time="${2:-600}" -timeout=10 \
  -print_final_stats=1 -artifact_prefix="build-fuzz/findings/$target-" "${@:3}" \
  "build-fuzz/corpus/$target" "tests/fuzz/$target/seeds"
