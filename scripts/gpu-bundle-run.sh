#!/bin/sh
# Tests and times gbt on this machine's GPUs, as docs/internals/gpu-testing.md describes.
set -uf

# The part, the step and its limit in seconds, the most telling first. With the limits below, a part
# stays under nine minutes.
plan='exact doctor 40
exact same 110
exact tests 180
exact cuts 40
exact nccl 80
times rounds 240
times kernels 120
times gpus 100
sanitizer memcheck 200
sanitizer initcheck 80
sanitizer racecheck 100
sanitizer synccheck 80
profile ncu 170
profile sweep 300
peers threads 230
peers race 240'
python_limit=10 machine_limit=30
grace=5 # between asking a program to end and killing it

usage() {
  cat >&2 <<END
run.sh: $1
usage: run.sh FOLDER [PART|STEP ...] [without=PART|STEP,...] [KEY=VALUE ...]
FOLDER receives a log of each part, and summary.txt. With no part or step, all are run.
$(echo "$plan" | awk '$1 != part { printf "%s  %-10s", NR == 1 ? "" : "\n", part = $1 } { printf " %s", $2 }')
nccl_path=FOLDER and xgboost=FILE stand in for python3's copies. Other keys go to gbt-bench.
END
  exit 2
}

# usage: is_among WORD LIST
is_among() {
  case " $2 " in *" $1 "*) return 0 ;; esac
  return 1
}

absolute() {
  case $1 in /*) echo "$1" ;; *) echo "$PWD/$1" ;; esac
}

read_arguments() {
  names="machine $(echo "$plan" | awk '{ printf "%s %s ", $1, $2 }')"
  case ${1-} in '' | -* | *=*) usage "name a folder for the logs first" ;; esac
  is_among "$1" "$names" && usage "name a folder for the logs before $1"
  folder=$(absolute "$1") chosen='' left_out='' keys='' nccl='' xgboost=''
  shift
  for word in "$@"; do
    case $word in
    without=*) left_out="$left_out $(echo "${word#*=}" | tr , ' ')" ;;
    nccl_path=*) nccl=$(absolute "${word#*=}")/libnccl.so.2 ;;
    xgboost=*) xgboost=$(absolute "${word#*=}") ;;
    *=*) keys="$keys $word" ;;
    *) chosen="$chosen $word" ;;
    esac
  done
  for word in $chosen $left_out; do
    is_among "$word" "$names" || usage "there is no part or step named $word"
  done
  for file in "$nccl" "$xgboost"; do
    [ -z "$file" ] || [ -f "$file" ] || usage "there is no file $file"
  done
}

# Prints the path of a file in one of python3's packages, if there is one. Nothing is imported, as
# that can take long.
# usage: python_file PACKAGE FILE
python_file() {
  timeout --signal=KILL "$python_limit" python3 -c '
import importlib.util, os, sys
folders = importlib.util.find_spec(sys.argv[1]).submodule_search_locations
print(next(filter(os.path.isfile, (os.path.join(f, sys.argv[2]) for f in folders))))
' "$@" 2>/dev/null
}

find_libraries() {
  [ -n "$nccl" ] || nccl=$(python_file nvidia.nccl lib/libnccl.so.2)
  [ -n "$xgboost" ] || xgboost=$(python_file xgboost lib/libxgboost.so)
  export LD_LIBRARY_PATH="$bundle/lib${nccl:+:${nccl%/*}}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

# The summary is written as it grows, so it outlasts a run that is killed.
note() {
  printf '%s\n' "$1" >>summary.txt
}

# usage: conclude VERDICT [DETAIL]
conclude() {
  note "$(printf '%-10s %-10s %s' "$part" "$step" "$1")${2:+: $2}"
  case $1 in
  passed*) passed=$((passed + 1)) ;;
  FAILED*) failed="$failed $step" ;;
  esac
}

cannot_run() {
  echo "== $step can't run: $1" | tee -a "$part.log"
  conclude FAILED "$1; without=$step leaves it out"
}

step_output() {
  tail -c "+$((log_start + 1))" "$part.log"
}

# Runs the step's command. It must succeed and print PROOF, as some succeed with nothing checked.
# usage: attempt PROOF COMMAND...
attempt() {
  proof=$1 started=$(date +%s)
  shift
  command -v "$1" >/dev/null || {
    cannot_run "$1 is missing"
    return
  }
  echo "== $step, for at most $limit s: $*" | tee -a "$part.log"
  log_start=$(wc -c <"$part.log")
  timeout --kill-after="$grace" "$limit" "$@" </dev/null >>"$part.log" 2>&1 &
  running=$!
  wait "$running"
  status=$? running='' took="$(($(date +%s) - started)) s"
  step_output | tail -n 40
  last=$(step_output | grep -Ev '^$| NCCL INFO ' | tail -n 1 | cut -c 1-200)
  case $status in
  0) if step_output | grep -Eq "$proof"; then conclude "passed in $took"; else
    conclude "FAILED in $took" "no line of its log matches \"$proof\""
  fi ;;
  77) conclude "FAILED in $took" "$last" ;;
  124 | 137) conclude "FAILED in $took" "killed, at its limit of $limit s or for memory" ;;
  *) conclude "FAILED in $took" "exit status $status: $last" ;;
  esac
}

# The caller's keys come last, and so win.
# usage: bench PROOF PART [KEY=VALUE ...]
bench() {
  proof=$1
  shift
  # shellcheck disable=SC2086 # a list of words
  attempt "$proof" "$bundle/gbt-bench" "$@" $keys
}

# On the first GPU alone: NCCL's kernels wait for each other, and hang when a tool holds one back.
# usage: with_tool PROOF TOOL [OPTION ...] COMMAND...
with_tool() {
  proof=$1 visible=${CUDA_VISIBLE_DEVICES-0}
  shift
  if command -v "$1" >/dev/null; then
    attempt "$proof" env CUDA_VISIBLE_DEVICES="${visible%%,*}" "$@"
  else
    cannot_run "$1 is missing"
  fi
}

# usage: sanitize PROOF [OPTION ...] COMMAND...
sanitize() {
  proof=$1
  shift
  with_tool "$proof" compute-sanitizer --tool "$step" --error-exitcode 1 "$@"
}

# One round's launches, with the card's clocks left alone.
profile() {
  # shellcheck disable=SC2086 # a list of words
  with_tool ' Duration ' ncu --clock-control none --launch-count 200 --page details \
    --section SpeedOfLight --section LaunchStats --section Occupancy \
    --section MemoryWorkloadAnalysis --section WarpStateStats --export kernels --force-overwrite \
    "$bundle/gbt-bench" same shape=tall num_round=1 $keys
}

race() {
  if [ -n "$xgboost" ]; then
    bench 'against XGBoost' race "shape=$published" seconds=10 "xgboost=$xgboost"
  else
    cannot_run "python3 has no XGBoost, and no xgboost=FILE names its library"
  fi
}

run_step() {
  identical='^device=cuda:0: identical' checked='^100%: Checks: [1-9]'
  published=tall,regression,wide,one-hot
  case $step in
  machine) bench '^GPU: cuda:0' machine ;;
  doctor) attempt "$identical" "$bundle/gbt" doctor ;;
  same) bench "the CPU's model" same ;;
  tests) attempt "$checked" "$bundle/test_gpu" ;;
  cuts) attempt "$checked" "$bundle/test_gpu_cuts" ;;
  # Its own timeout names the step that hung, and must come first.
  nccl) attempt '^Two processes' env NCCL_DEBUG=INFO "$bundle/nccl_pair" $((limit / 2)) ;;
  rounds) bench 'boost s' times seconds=8 ;;
  kernels) bench 'by the clock' kernels seconds=2 ;;
  gpus) bench speed-up gpus shape=tall,wide seconds=3 ;;
  # gbt checks each call's status itself, and expects some calls to fail.
  memcheck) sanitize "$checked" --report-api-errors no "$bundle/test_gpu" ;;
  # The host fetches all of a tree's room before it knows how much of it the tree has filled.
  initcheck) sanitize "$identical" --check-api-memory-access no "$bundle/gbt" doctor ;;
  racecheck | synccheck) sanitize "$identical" "$bundle/gbt" doctor ;;
  ncu) profile ;;
  sweep) bench 'the best of each' sweep "shape=$published" seconds=1 ;;
  threads) bench speed-up threads shape=tall,regression,wide max_depth=6 seconds=8 ;;
  race) race ;;
  esac
}

# Nothing else is worth its time if there is no GPU.
check_machine() {
  part=machine step=machine limit=$machine_limit log_start=0
  if is_among machine "$left_out"; then
    conclude "left out"
    return
  fi
  run_step
  note "$(step_output | grep -E '^(CPU|CUDA|GPU|NCCL)' | cut -c 1-200 | sed 's/^/  /')"
  [ -z "$failed" ] || finish
}

run_plan() {
  # shellcheck disable=SC2086 # three words to a step
  set -- $plan
  while [ $# -gt 0 ]; do
    part=$1 step=$2 limit=$3
    shift 3
    [ -z "$chosen" ] || is_among "$part" "$chosen" || is_among "$step" "$chosen" || continue
    if is_among "$part" "$left_out" || is_among "$step" "$left_out"; then
      conclude "left out"
    else
      run_step
    fi
  done
}

finish() {
  if [ -n "$failed" ]; then note "Failed:$failed"; else note "Steps passed: $passed; none failed."; fi
  printf '\n== summary; the logs are in %s\n' "$folder"
  tail -c "+$((summary_start + 1))" summary.txt
  [ -z "$failed" ]
  exit
}

# A step has a process group of its own, which the terminal's signals don't reach.
# shellcheck disable=SC2317 # the trap calls it
interrupt() {
  [ -z "$running" ] || { kill "$running" && wait "$running"; }
  conclude FAILED interrupted
  finish
}

read_arguments "$@"
bundle=$(absolute "$(dirname "$0")") passed=0 failed='' running='' part=machine step=machine
{ mkdir -p "$folder" && cd "$folder" && touch summary.txt; } || exit 2
summary_start=$(wc -c <summary.txt)
note "$(date -u '+%F %T') UTC, gbt commit $(cat "$bundle/COMMIT"): run.sh $*"
trap interrupt HUP INT TERM
find_libraries
export CK_FORK=no         # or each of some 150 tests would start the driver anew
export CK_LOG_FILE_NAME=- # a line for each test, which shows how far a crash got
check_machine
run_plan
finish
