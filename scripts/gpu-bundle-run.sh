#!/bin/sh
# Tests and times gbt on this machine's GPUs. Every step runs; the exit status says if any failed.
# usage: run.sh [KEY=VALUE ...]    the keys go to the benchmark, as in scale=0.1 num_round=100
cd "$(dirname "$0")" || exit 1
LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
failed=

step() {
  name=$1
  shift
  printf '\n== %s\n' "$name"
  "$@" || failed="$failed, $name"
}

echo "gbt commit $(cat COMMIT)"
step doctor ./gbt doctor
step tests ./test_gpu
if ./gbt doctor 2>&1 | grep -q '^NCCL: '; then
  step "two processes on NCCL" ./nccl_pair
else
  printf '\nThere is no NCCL, so its test is left out.\n'
fi

if command -v compute-sanitizer >/dev/null; then
  # The tools slow kernels down greatly, so all but memcheck take the doctor's few small cases.
  step memcheck env CK_FORK=no compute-sanitizer --error-exitcode 1 --tool memcheck ./test_gpu
  for tool in racecheck synccheck; do
    step $tool compute-sanitizer --error-exitcode 1 --tool $tool ./gbt doctor
  done
else
  printf '\ncompute-sanitizer is not on PATH, so its checks are left out.\n'
fi

step benchmark ./gbt-bench device=cuda "$@"

if [ -n "$failed" ]; then
  printf '\nFailed: %s\n' "${failed#, }"
  exit 1
fi
printf '\nAll steps passed.\n'
