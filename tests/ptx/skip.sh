#!/usr/bin/env bash
# Stands in for a test of nvcc's output that can't run. Under GBT_REQUIRE_NVCC, that is a failure.
# usage: skip.sh REASON
if [[ -n ${GBT_REQUIRE_NVCC:-} ]]; then
  echo "GBT_REQUIRE_NVCC is set, but $1"
  exit 1
fi
echo "skipped: $1"
exit 77
