#!/usr/bin/env bash
# machine_code.sh finds each fault of planted_code.cu, on the architectures that have it.
# usage: as machine_code.sh
set -euo pipefail

status=0
report=$(bash "$(dirname "$0")/machine_code.sh" "$@") || status=$?
echo "$report"
((status != 77)) || exit 77
((status == 1))

# usage: expect COUNT FINDING
expect() {
  local count
  count=$(grep -c "^sm_$architecture: .*$2" <<<"$report" || true)
  ((count == $1)) || { echo "FAILED: $count findings of '$2' for sm_$architecture" && exit 1; }
}

for architecture in ${2//;/ }; do
  expect $((architecture <= 90)) "has fused multiply-adds"
  for finding in "has arithmetic that ptxas may fuse" "has approximate arithmetic" "flushes subnormal" \
    "lacks exact divisions" "keeps variables in local memory" "has loads or stores of local memory" \
    "compare-and-swap loop" "has double precision" "route_kernel lacks any code"; do
    expect 1 "$finding"
  done
done
