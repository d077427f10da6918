#!/bin/sh
# Trains in two processes, each on half of the rows, and shows that one makes the same model.
# usage: mpi.sh [key=value ...]    device=cuda gives each process a GPU
set -eu
gbt=${GBT:-build/gbt}

mpirun -n 2 "$gbt" train demo/credit.conf "$@" model_out=two.json
"$gbt" train demo/credit.conf "$@" model_out=one.json verbosity=0
cmp two.json one.json
echo "The two processes' model has the same bytes as that of one."
