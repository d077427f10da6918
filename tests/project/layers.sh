#!/usr/bin/env bash
# The tree keeps to its layers, and scripts/layers.sh finds each kind of breach that is planted.
# usage: layers.sh ROOT
set -euo pipefail
root=$1
"$root/scripts/layers.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# planted FILE LINE MESSAGE
planted() {
  rm -rf "${scratch:?}"/*
  mkdir -p "$scratch"/{cli,docs/internals,include,src,"$(dirname "$1")"}
  cp "$root/docs/internals/architecture.md" "$scratch/docs/internals"
  echo "$2" >"$scratch/$1"
  local said
  if said=$("$root/scripts/layers.sh" "$scratch") || [[ $said != "$1:1: "*"$3"* ]]; then
    echo "'$2' in $1 should be refused with '$3', but got: $said" && exit 1
  fi
}

planted src/base/a.c '#include "data/table.h"' 'not below src/base'
planted src/io/a.h '#  include <tree/backend.h>' 'not below src/io'
planted src/io/columns/a.c '#include "io/csv/csv.h"' 'not below src/io/columns'
planted src/gpu/a.cu '#include "cpu/state.h"' 'not below src/gpu'
planted src/collective/mpi/a.c '#include "boost/train/run.h"' 'not below src/collective'
planted src/loss/a.c '#include "../model/model.h"' 'goes round'
planted include/gbt/a.h '#include "base/base.h"' 'not below include/gbt'
planted cli/a.c '#include "base/base.h"' 'public API'
planted src/new/a.c '' 'not in the table'
planted src/io/a.c '    gbt_model_free(model);' 'public function'
planted src/loss/a.h '#ifdef __CUDACC__' 'CUDA'
planted src/boost/a.c '#include <cuda_runtime_api.h>' 'CUDA'
planted src/collective/a.c '#include <nccl.h>' 'NCCL'
