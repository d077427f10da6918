#!/bin/sh
# Tests and times gbt on this machine's GPUs. Every step runs, each for a limited time; the exit
# status says if any failed.
# usage: run.sh [STEP ...] [KEY=VALUE ...]    the keys go to gbt-bench, as in scale=0.1
cd "$(dirname "$0")" || exit 1
LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export LD_LIBRARY_PATH
export CK_FORK=no # or each of some 150 tests would start the driver anew
all_steps="doctor tests sanitizer nccl same times kernels sweep race"
steps='' keys='' failed=''

# usage: attempt NAME SECONDS COMMAND...
attempt() {
  name=$1 started=$(date +%s)
  shift
  printf '\n== %s\n' "$name"
  timeout --kill-after=5 "$@"
  status=$?
  echo "-- $name: exit status $status after $(($(date +%s) - started)) s; the limit was $1 s"
  [ "$status" = 0 ] || failed="$failed, $name"
}

# usage: bench PART SECONDS [KEY=VALUE ...]
bench() {
  part=$1 limit=$2
  shift 2
  # shellcheck disable=SC2086 # a list of words
  attempt "$part" "$limit" ./gbt-bench "$part" "$@" $keys
}

# The tools slow kernels down greatly, so all but memcheck take the doctor's few small cases.
sanitize() {
  attempt memcheck 120 compute-sanitizer --error-exitcode 1 --tool memcheck ./test_gpu
  for tool in racecheck synccheck; do
    attempt $tool 60 compute-sanitizer --error-exitcode 1 --tool $tool ./gbt doctor
  done
}

xgboost_library() {
  python3 -c 'from xgboost.libpath import find_lib_path; print(find_lib_path()[0])' 2>/dev/null
}

run_step() {
  case $1 in
  doctor) attempt doctor 60 ./gbt doctor ;;
  tests)
    attempt test_gpu 180 ./test_gpu
    attempt test_gpu_cuts 60 ./test_gpu_cuts
    ;;
  sanitizer)
    if command -v compute-sanitizer >/dev/null; then
      sanitize
    else
      printf '\ncompute-sanitizer is not on PATH, so its checks are left out.\n'
    fi
    ;;
  nccl)
    if timeout 60 ./gbt doctor 2>&1 | grep -q '^NCCL: '; then
      attempt "two processes on NCCL" 60 ./nccl_pair
    else
      printf '\nThere is no NCCL, so its test is left out.\n'
    fi
    ;;
  same) bench same 90 ;;
  times) bench times 180 seconds=15 ;;
  kernels) bench kernels 60 seconds=3 ;;
  sweep) bench sweep 240 seconds=1 ;;
  race)
    if library=$(xgboost_library); then
      bench race 240 seconds=20 "xgboost=$library"
    else
      printf '\npython3 has no XGBoost, so the race is left out.\n'
    fi
    ;;
  esac
}

for word in "$@"; do
  case $word in
  *=*) keys="$keys $word" ;;
  *)
    case " $all_steps " in
    *" $word "*) steps="$steps $word" ;;
    *)
      echo "usage: run.sh [STEP ...] [KEY=VALUE ...]; the steps are: $all_steps" >&2
      exit 2
      ;;
    esac
    ;;
  esac
done

echo "gbt commit $(cat COMMIT)"
nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader 2>/dev/null
for step in ${steps:-$all_steps}; do
  run_step "$step"
done

if [ -n "$failed" ]; then
  printf '\nFailed: %s\n' "${failed#, }"
  exit 1
fi
printf '\nAll steps passed.\n'
