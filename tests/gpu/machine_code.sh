#!/usr/bin/env bash
# Reads the kernels' PTX and machine code, for what the design counts on and no result shows.
# usage: machine_code.sh KERNELS.a ARCHITECTURES KEPT_FOLDERS    the lists are joined by semicolons
set -euo pipefail
kernels=$1
IFS=';' read -ra architectures <<<"$2"
IFS=';' read -ra folders <<<"$3"

for tool in cuobjdump nvdisasm; do
  command -v $tool >/dev/null || exec bash "$(dirname "$0")/../ptx/skip.sh" "$tool is not on PATH"
done

failed=0
fail() {
  echo "sm_$architecture: $subject $1"
  failed=1
}

has() {
  grep -qE "$1" <<<"$code" || fail "lacks $2"
}

lacks() {
  ! grep -qE "$1" <<<"$code" || fail "has $2"
}

# C++ picks other overloads than the simulator's C, and a GPU's own functions round differently. The
# one quotient that needn't be exact is the screen's. Machine code can't tell, as its exact divisions
# are made of approximate and fused steps.
check_arithmetic() {
  local folder all=""
  for folder in "${folders[@]}"; do
    subject="the PTX of ${folder##*-}"
    code=$(grep -lZE "^\.target sm_$architecture\b" "$folder"/*.ptx | xargs -0r sed s/div.approx.f32// || true)
    has '\.entry' "any kernel"
    lacks '\b(fma|mad)\.r' "fused multiply-adds"
    lacks '\b(add|sub|mul)(\.sat)?\.f(32|64)' "arithmetic that ptxas may fuse"
    lacks '\.(approx|full)\b' "approximate arithmetic"
    lacks '\.ftz\b' "arithmetic that flushes subnormal numbers"
    all+=$code
  done
  subject="the PTX" code=$all
  has 'div\.rn\.f64' "exact divisions"
}

# usage: examine KERNEL THREADS; an H100's multiprocessor must have registers for so many threads.
examine() {
  subject=$1
  local usage registers
  usage=$(grep -A1 "Function $subject:" <<<"$resources" || true)
  code=$(cuobjdump -arch "sm_$architecture" -sass -fun "$subject" "$kernels" 2>/dev/null || true)
  registers=$(sed -n 's/.*REG:\([0-9]*\).*/\1/p' <<<"$usage")
  has EXIT "any code"
  [[ $registers ]] || return 0
  echo "sm_$architecture: $subject takes $registers registers"
  ((architecture != 90 || (registers + 7) / 8 * 8 * $2 <= 65536)) ||
    fail "has too many registers for $2 threads"
  [[ $usage == *" STACK:0 "* ]] || fail "keeps variables in local memory"
  lacks '\b(LDL|STL)\b' "loads or stores of local memory"
  lacks 'ATOM[SG]?\.[A-Z.]*CAS' "an atomic that is a compare-and-swap loop"
}

check_machine_code() {
  resources=$(cuobjdump -arch "sm_$architecture" -res-usage "$kernels" 2>/dev/null)

  examine histogram_kernel 768
  has 'ATOMS\.ADD ' "native shared adds"
  has 'REDG?\.E\.ADD\.64' "64-bit global adds that wait for no answer"
  has 'LDG\.E\.128' "16-byte loads"
  lacks '\b(ATOM\.|LD\.|ST\.)' "accesses that don't know which memory they go to"
  lacks '\bD(ADD|MUL|FMA)\b' "double precision"

  examine route_kernel 1024
  has 'ATOMS\.(ADD|POPC)' "native shared adds"
  lacks '\bD(ADD|MUL|FMA)\b' "double precision"

  examine search_kernel 512
  has 'LDG\.E\.128' "16-byte loads"

  examine round_kernel 768
  examine add_leaves_kernel 768
  examine bin_rows_kernel 2048

  examine predict_kernel 1024
  has 'LDG\.E\.128' "16-byte loads of nodes"
  has '\bLDS\b' "loads from shared memory"
}

for architecture in "${architectures[@]}"; do
  check_arithmetic
  check_machine_code
done
exit $failed
