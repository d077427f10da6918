#!/usr/bin/env bash
# Stands in for compute-sanitizer. The tool that MOCK_FAULT names finds an error.
set -u
tool=memcheck on_error=0 errors=0
while [[ $1 == -* ]]; do
  case $1=$2 in
  --tool=memcheck | --tool=initcheck | --tool=racecheck | --tool=synccheck) tool=$2 ;;
  --error-exitcode=*) on_error=$2 ;;
  --report-api-errors=no | --check-api-memory-access=no) ;;
  *) echo "========= unknown option $1 $2" && exit 255 ;;
  esac
  shift 2
done
echo "========= $tool on the GPUs ${CUDA_VISIBLE_DEVICES-all}, with the libraries $LD_LIBRARY_PATH"

# Three tools run the same program, which is slow on the simulator.
output=$MOCK_FOLDER/output-$(cksum <<<"$*" | cut -d ' ' -f 1)
[[ -f $output ]] || GBT_SIM_DEVICES=1 "$@" >"$output" || exit
cat "$output"

[[ $tool == "${MOCK_FAULT-}" ]] && errors=1
echo "========= ERROR SUMMARY: $errors errors"
exit $((errors * on_error))
