#!/usr/bin/env bash
# Reads the kernels' machine code for sm_90, for what the design counts on and the simulator can't
# see. Skipped without the toolkit's cuobjdump and nvdisasm.
# usage: machine_code.sh KERNELS.a TOOLKIT_BIN
set -euo pipefail
kernels=$1
PATH=$2:$PATH

skip() {
  echo "skipped: $1"
  exit 77
}

for tool in cuobjdump nvdisasm; do
  command -v $tool >/dev/null || skip "$tool is not on PATH"
done
resources=$(cuobjdump -arch sm_90 -res-usage "$kernels" 2>/dev/null || true)
[[ $resources == *Function* ]] || skip "the build has no code for sm_90"

failed=0
fail() {
  echo "$kernel: $1"
  failed=1
}

# usage: examine KERNEL THREADS; a multiprocessor's registers must hold so many of its threads.
examine() {
  kernel=$1
  local usage registers
  usage=$(grep -A1 "Function $kernel:" <<<"$resources")
  code=$(cuobjdump -arch sm_90 -sass -fun "$kernel" "$kernels" 2>/dev/null)
  registers=$(sed -n 's/.*REG:\([0-9]*\).*/\1/p' <<<"$usage")
  echo "$kernel: $registers registers"
  (((registers + 7) / 8 * 8 * $2 <= 65536)) || fail "has too many registers for $2 threads"
  [[ $usage == *" STACK:0 "* ]] || fail "keeps variables in local memory"
  has EXIT "any code"
  lacks '\b(LDL|STL)\b' "loads or stores of local memory"
  lacks 'ATOM[SG]?\.[A-Z.]*CAS' "an atomic that is a compare-and-swap loop"
}

has() {
  grep -qE "$1" <<<"$code" || fail "lacks $2"
}

lacks() {
  ! grep -qE "$1" <<<"$code" || fail "has $2"
}

# C++ picks other overloads than the simulator's C, and a GPU's own functions round differently. The
# one quotient that needn't be exact is the screen's.
kernel="the PTX"
code=$(cuobjdump -ptx "$kernels" 2>/dev/null | sed s/div.approx.f32//)
has 'div\.rn\.f64' "exact divisions"
lacks '\b(fma|mad)\.r|\.(approx|full|ftz)\b|\b(add|sub|mul)\.f(32|64)' "arithmetic that differs from the CPU's"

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

exit $failed
