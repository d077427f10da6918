#!/usr/bin/env bash
# Stands in for ncu. With MOCK_FAULT=ncu it sees no kernel, and succeeds all the same.
set -u
clocks=locked report='' page=''
while [[ $1 == -* ]]; do
  case $1 in
  --force-overwrite) shift && continue ;;
  --clock-control) clocks=$2 ;;
  --export) report=$2.ncu-rep ;;
  --page) page=$2 ;;
  --launch-count | --section) ;;
  *) echo "==ERROR== unknown option $1" && exit 1 ;;
  esac
  shift 2
done
"$@" || exit
if [[ ${MOCK_FAULT-} == ncu ]]; then
  echo "==WARNING== No kernels were profiled."
  exit
fi
[[ -z $report ]] || echo "clock control: $clocks; GPUs: ${CUDA_VISIBLE_DEVICES-all}" >"$report"
[[ -n $report && -z $page ]] || echo "    Duration    us    (mock)"
