#!/bin/sh
# Trains on all of this machine's GPUs, and shows that the CPU makes the same model.
# usage: all_gpus.sh [key=value ...]
set -eu
gbt=${GBT:-build/gbt}

"$gbt" train demo/credit.conf "$@" device=cuda:all model_out=gpus.json
"$gbt" train demo/credit.conf "$@" device=cpu model_out=cpu.json verbosity=0
cmp gpus.json cpu.json
echo "The GPUs' model has the same bytes as the CPU's."
