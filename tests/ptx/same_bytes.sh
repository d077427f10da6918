#!/usr/bin/env bash
# The demo's model from nvcc's kernels on four simulated GPUs is the CPU's, byte for byte.
# usage: same_bytes.sh GBT_PTX GBT    in the repository's root
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$2" train demo/credit.conf model_out="$work/cpu.json"
"$1" train demo/credit.conf model_out="$work/gpu.json" device=cuda:all
cmp "$work/cpu.json" "$work/gpu.json"
