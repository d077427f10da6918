#!/usr/bin/env bash
# Builds the program and the libraries in every GBT_NCCL mode, and checks each. One build folder
# serves all, so only the loader is compiled again. The stand-in replaces an NCCL that is missing.
# usage: nccl-modes.sh BUILD_FOLDER    which has the tests; it is left in the mode dlopen
set -euo pipefail
cd "$(dirname "$0")/.."

build=$(realpath "$1")
stand_in=$build/tests/collective/lone_nccl
log=$build/nccl-modes.log

configure() {
  cmake -S . -B "$build" -DGBT_NCCL="$1" -DGBT_NCCL_ROOT="${2:-}" >"$log" 2>&1
}

make_targets() {
  cmake --build "$build" -j "${JOBS:-$(nproc)}" --target "$@" >"$log" 2>&1 || { cat "$log" && exit 1; }
}

# check MODE PATTERN: the pattern is for what `gbt doctor` says of NCCL.
check() {
  configure "$1" || configure "$1" "$stand_in" || { cat "$log" && exit 1; }
  grep '^-- NCCL' "$log"
  make_targets gbt gbt_shared demo_train_predict
  bash tests/api/exported_symbols.sh "$build/libgbt.so" "$build/libgbt.a" include/gbt
  "$build/tests/demo/demo_train_predict" >/dev/null
  "$build/gbt" doctor 2>&1 | grep "^NCCL.*$2"
  local needs=no wanted=no
  [[ $(readelf --dynamic "$build/libgbt.so") != *libnccl* ]] || needs=yes
  [[ $1 != shared ]] || wanted=yes
  [[ $needs == "$wanted" ]] || { echo "In the mode $1, libgbt.so needs libnccl: $needs" && exit 1; }
}

trap 'configure dlopen' EXIT
make_targets lone_nccl
for mode in shared static; do
  if configure $mode "$build/nothing"; then
    echo "The mode $mode was configured without its files." && exit 1
  fi
  grep -q GBT_NCCL_ROOT "$log"
done
check off 'built without it'
check shared '(linked, shared)'
check static '(linked, static)'
check dlopen ''
