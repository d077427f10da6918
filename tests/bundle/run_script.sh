#!/usr/bin/env bash
# Runs the GPU bundle's run.sh on the simulator's programs, and on mocks of the machine's tools.
# usage: run_script.sh GBT_SIM GBT_BENCH_SIM NCCL_PAIR_SIM PASSING_TESTS SKIPPING_TESTS
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd) skipping_tests=$5
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A space in the bundle's path, and nothing on PATH but what run.sh and the mocks may count on.
bundle="the bundle"
mkdir -p "$bundle" tools site/nvidia/nccl/lib
cp "$here/../../scripts/gpu-bundle-run.sh" "$bundle/run.sh"
echo 1234abc >"$bundle/COMMIT"
ln -s "$1" "$bundle/gbt"
ln -s "$2" "$bundle/gbt-bench"
ln -s "$3" "$bundle/nccl_pair"
ln -s "$4" "$bundle/test_gpu"
ln -s "$4" "$bundle/test_gpu_cuts"
for tool in awk bash cat cksum cut date dirname env grep mkdir sed sleep tail tee touch tr wc; do
  ln -s "$(command -v $tool)" tools
done
for mock in compute-sanitizer ncu python3 timeout; do
  ln -s "$here/mocks/$mock.sh" tools/$mock
done
touch site/nvidia/nccl/lib/libnccl.so.2 named-xgboost.so
MOCK_REAL_TIMEOUT=$(command -v timeout)
export MOCK_REAL_TIMEOUT MOCK_FOLDER=$scratch GBT_SIM_DEVICES=1 GBT_SIM_PROCESSES=1
unset CUDA_VISIBLE_DEVICES CK_VERBOSITY
tiny=(scale=1e-6 shape=tall max_depth=1 num_round=1 max_bin=4 nthread=2)

fail() {
  echo "line ${BASH_LINENO[-2]}: $1; run.sh printed:"
  cat printed
  exit 1
}

# usage: run STATUS ARGUMENT...
run() {
  local status=0
  rm -f limits
  PATH=$scratch/tools "$bundle/run.sh" "${@:2}" "${tiny[@]}" >printed 2>&1 || status=$?
  ((status == $1)) || fail "the exit status is $status, not $1"
}

# usage: has FILE PATTERN...
has() {
  for pattern in "${@:2}"; do
    grep -Eq -e "$pattern" "$1" || fail "$1 lacks '$pattern'"
  done
}

lacks() {
  ! grep -Eq -e "$2" "$1" || fail "$1 has '$2'"
}

# usage: replace PROGRAM COMMAND
replace() {
  rm "$bundle/$1"
  printf '#!/bin/sh\n%s\n' "$2" >"$bundle/$1"
  chmod +x "$bundle/$1"
}

# usage: run_part STATUS PART [KEY=VALUE ...]
run_part() {
  run "$1" logs "${@:2}"
  local most
  most=$(awk '{ sum += $1 } END { print sum }' limits)
  ((most < 9 * 60)) || fail "$2 may take $most s"
}

# Each part by itself, into one folder. An empty file gets as far as being loaded as XGBoost.
run 2 --help
parts=$(awk '/^  [a-z]/ { print $1 }' printed)
[[ $parts == exact$'\n'times$'\n'* ]] || fail "the parts don't begin with exact and times"
mkdir -p site/xgboost/lib && touch site/xgboost/lib/libxgboost.so
for part in $parts; do
  run_part "$([[ $part == peers ]] && echo 1 || echo 0)" "$part"
done
for step in doctor same tests cuts nccl rounds kernels gpus {mem,init,race,sync}check ncu sweep threads; do
  has logs/summary.txt " $step +passed in [0-9]+ s$"
done
has logs/summary.txt "commit 1234abc" "^  GPU: cuda:0 is Simulated" "^  NCCL: 2\." \
  "^peers +race +FAILED.*site/xgboost/lib/libxgboost.so" "^Steps passed: 6; none failed"
has logs/exact.log "cuda:0: identical" "^tall .*the CPU's model" ":P:all:.*Passed" "^Two processes"
has logs/times.log "^tall +100 x 28 " "^histogram_kernel " "GPUs +rounds"
has logs/sanitizer.log "racecheck on the GPUs 0, .*$bundle/lib:$scratch/site/nvidia/nccl/lib"
has logs/kernels.ncu-rep "clock control: none; GPUs: 0"
has logs/peers.log "^tall +1 +2 +1 "
[[ $(tail -n 1 printed) == "Failed: race" ]] || fail "the summary isn't last"
lacks printed doctor
read -r limit own < <(sed -nE 's/^== nccl, for at most ([0-9]+) s: .* ([0-9]+)$/\1 \2/p' logs/exact.log)
((own + 20 < limit)) || fail "nccl_pair waits $own s, and is killed after $limit s"
GBT_SIM_DYING_CALL=1 GBT_SIM_DIES_SILENTLY=1 timeout 60 "$bundle/nccl_pair" 0.5 >printed 2>&1 &&
  fail "nccl_pair succeeded without one of its ranks"
has printed " 0\.5 s"

# The libraries and the GPUs that the caller names.
mkdir own-nccl && touch own-nccl/libnccl.so.2
CUDA_VISIBLE_DEVICES=3,1 run 1 named memcheck race nccl_path=own-nccl xgboost=named-xgboost.so
has named/sanitizer.log "memcheck on the GPUs 3, .*$bundle/lib:$scratch/own-nccl"
has named/summary.txt "race +FAILED.*$scratch/named-xgboost.so"

# What the tools find, or fail to look at.
MOCK_FAULT=initcheck run 1 faults sanitizer
has printed "initcheck +FAILED.*ERROR SUMMARY: 1" "synccheck +passed" "^Failed: initcheck$"
MOCK_FAULT=ncu run 1 faults ncu
has printed "ncu +FAILED.*no line of its log matches"

# A step that can't run fails, unless it is left out.
rm -r tools/{compute-sanitizer,ncu,python3} "$bundle/test_gpu"
replace test_gpu_cuts "CUDA_VISIBLE_DEVICES= exec '$skipping_tests'"
GBT_SIM_NCCL_VERSION=20000 run 1 missing tests cuts nccl sanitizer ncu race
has missing/summary.txt "tests +FAILED: .*test_gpu is missing" "cuts +FAILED.*: skipped: " \
  "nccl +FAILED.*NCCL" "racecheck +FAILED: compute-sanitizer is missing" \
  "ncu +FAILED: ncu is missing; without=ncu" "race +FAILED: python3 has no XGBoost" \
  "^Failed: tests cuts nccl memcheck initcheck racecheck synccheck ncu race$"
run 0 left without=exact,sanitizer,profile without=rounds,kernels,race
has left/summary.txt "nccl +left out" "race +left out" "gpus +passed" "^Steps passed: 3;"

# Without a GPU it stops at once, and the doctor's verdict on the CPU alone doesn't count.
GBT_SIM_NO_DRIVER=1 run 1 bare
has printed "machine +FAILED.*no usable GPU" "GPU: none: no NVIDIA driver"
lacks printed doctor
GBT_SIM_NO_DRIVER=1 run 1 bare doctor threads without=machine
has printed "threads +passed" "^Failed: doctor$"

# A step that hangs is ended at its limit, or with the script, and keeps its log.
replace gbt "echo started \$\$; exec sleep 100"
replace nccl_pair "echo Two processes"
MOCK_LIMIT=1 run 1 hung doctor nccl without=machine
has hung/summary.txt "doctor +FAILED.*killed, at its limit" " nccl +passed"
has hung/exact.log "^started"
PATH=$scratch/tools "$bundle/run.sh" ended doctor without=machine >printed 2>&1 &
until grep -qs ^started ended/exact.log; do sleep 0.05; done
kill $! && wait $! && fail "a run that was ended succeeded"
has printed "doctor +FAILED: interrupted"
[[ ! -e /proc/$(awk '/^started/ { print $2 }' ended/exact.log) ]] || fail "the step lives on"

# Mistakes are refused before anything runs.
for mistake in "times" "wrong time" "wrong without=nsys" "wrong xgboost=absent.so"; do
  # shellcheck disable=SC2086 # a list of words
  run 2 $mistake
  has printed "^usage: run.sh FOLDER"
done
[[ ! -e wrong && ! -e times ]] || fail "a refused run made its folder"
