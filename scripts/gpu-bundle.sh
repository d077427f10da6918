#!/usr/bin/env bash
# Gathers BUILD_FOLDER/gpu-bundle: all that is needed to test and time gbt on a machine that has a
# driver and a shell, but no compiler. docs/internals/gpu-testing.md describes it.
# usage: gpu-bundle.sh BUILD_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

bundle=$1/gpu-bundle
programs=("$1/bench/gpu/gbt-on-libgbt" "$1/tests/gpu/test_gpu" "$1/tests/gpu/test_gpu_cuts"
  "$1/tests/collective/nccl_pair" "$1/bench/gpu/gbt-bench")
limit_kb=20000

if [[ $("$1/gbt" doctor 2>&1) == *"built without CUDA"* ]]; then
  echo "The bundle needs a build with CUDA: put nvcc on PATH, then make clean gpu-bundle." >&2
  exit 1
fi

rm -rf "$bundle"
mkdir -p "$bundle/lib"
cp "${programs[@]}" "$bundle"
mv "$bundle/gbt-on-libgbt" "$bundle/gbt"
cp scripts/gpu-bundle-run.sh "$bundle/run.sh"
# Every shared library but the C library's own.
ldd "${programs[@]}" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' | sort -u |
  xargs cp -L -t "$bundle/lib"
git describe --always --dirty >"$bundle/COMMIT" 2>/dev/null || echo unknown >"$bundle/COMMIT"

size_kb=$(du -sk "$bundle" | cut -f1)
echo "$bundle: $size_kb kB; copy it to the GPU machine and start run.sh FOLDER"
if ((size_kb > limit_kb)); then
  echo "That is above the limit of $limit_kb kB." >&2
  exit 1
fi
