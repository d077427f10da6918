#!/usr/bin/env bash
# Trains on two network namespaces, joined by a virtual cable, and then cuts the cable. Both ranks must
# end in an error after their timeout. Needs root, iproute2 and Open MPI.
# usage: cut-link.sh GBT [TIMEOUT]
set -euo pipefail

gbt=$(realpath "$1") timeout=${2:-5}
cd "$(dirname "$0")/.."
spaces=("gbt-$$-0" "gbt-$$-1") work=$(mktemp -d) job=

clean_up() {
  [[ -z $job ]] || kill "$job" 2>/dev/null || true
  for space in "${spaces[@]}"; do
    ip netns pids "$space" 2>/dev/null | xargs -r kill -KILL || true
    ip netns delete "$space" 2>/dev/null || true
  done
  rm -rf "$work"
}
trap clean_up EXIT

for space in "${spaces[@]}"; do
  ip netns add "$space"
done
ip -n "${spaces[0]}" link add cable type veth peer name cable netns "${spaces[1]}"
for side in 0 1; do
  ip -n "${spaces[side]}" address add "192.0.2.$((side + 1))/24" dev cable
  ip -n "${spaces[side]}" link set cable up
  ip -n "${spaces[side]}" link set lo up
done

# In place of ssh: mpirun's daemon runs in the second namespace, as a machine of another name.
cat >"$work/shell" <<END
#!/bin/sh
shift
exec ip netns exec ${spaces[1]} unshare --uts sh -c "hostname second; \$*"
END
chmod +x "$work/shell"

: >"$work/log"
ip netns exec "${spaces[0]}" timeout $((timeout + 120)) "$(command -v mpirun.openmpi mpirun | head -n 1)" \
  --allow-run-as-root --host 192.0.2.1,192.0.2.2 --mca plm_rsh_agent "$work/shell" \
  --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include cable --mca oob_tcp_if_include cable \
  -n 2 "$gbt" train demo/credit.conf num_round=1000000 early_stopping_rounds=0 nthread=1 \
  timeout="$timeout" model_out="$work/model.json" </dev/null >"$work/log" 2>&1 &
job=$!

until grep -q '^\[20\]' "$work/log"; do
  kill -0 "$job" 2>/dev/null || { cat "$work/log" && exit 1; }
  sleep 0.05
done
ranks() {
  for space in "${spaces[@]}"; do
    ip netns pids "$space"
  done | xargs -r ps -o comm= -p | grep -c '^gbt' || true
}
since_cut() { awk "BEGIN { printf \"%.1f\", $EPOCHREALTIME - $cut }"; }

echo "$(ranks) ranks are training, with timeout=$timeout. Cutting the cable."
ip -n "${spaces[1]}" link set cable down
cut=$EPOCHREALTIME SECONDS=0
while (($(ranks) > 0)); do
  ((SECONDS < timeout + 10)) || { echo "The ranks hang." && exit 1; }
  sleep 0.05
done
echo "After $(since_cut) s both ranks have ended."
if kill -0 "$job" 2>/dev/null; then
  echo "mpirun is waiting for its own daemon beyond the cable. Mending the cable."
  ip -n "${spaces[1]}" link set cable up
fi
status=0
wait "$job" || status=$?
job=
echo "After $(since_cut) s mpirun has ended with status $status. The ranks said:"
grep 'timed out' "$work/log" && ((status != 0 && status != 124)) && [[ ! -e $work/model.json ]]
