#!/usr/bin/env bash
# Checks the code against the layers in docs/internals/architecture.md, and the rules below them.
# usage: layers.sh [ROOT]
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

mapfile -t sources < <(find cli include src -regex '.*\.\(c\|h\|cu\|cuh\|cpp\)' | sort)

awk '
function fault(text) { print FILENAME ":" FNR ": " text; failed = 1 }
# The deepest folder of the path that the table has, or else its first two.
function folder_of(path,    part, folder) {
  for (folder = path; sub(/\/[^\/]*$/, "", folder);)
    if (folder in row) return folder
  split(path, part, "/")
  return part[1] "/" part[2]
}

NR == FNR {
  if (/^## /) in_table = $2 == "Layers"
  if (in_table && /^\| `/) {
    split($0, cell, "|")
    for (count = split(cell[2], word, "`"); count > 1; count -= 2) row[word[count - 1]] = FNR
  }
  next
}

FNR == 1 {
  own = folder_of(FILENAME)
  if (!(own in row)) fault(own " is not in the table of layers")
}

/^[ \t]*#[ \t]*include/ {
  split($0, piece, /["<>]/)
  name = piece[2]
  target = name ~ /^gbt\// ? "include/gbt" : name ~ /\// ? folder_of("src/" name) : own
  if (name ~ /\.\.\// || name ~ /^\//)
    fault(name " goes round the layers; name it from src or include")
  else if (target != own && (target in row) && row[target] <= row[own])
    fault(name " is not below " own)
  else if (own == "cli" && target ~ /^src\// && (target in row))
    fault(name " is not part of the public API")
}

own ~ /^src\// && own != "src/api" && /(^|[^a-z_])gbt_[a-z_]+\(/ && !/^[ \t]*\/?\*/ {
  fault("a public function is called below src/api")
}

/^[ \t]*#.*(__CUDA|CUDART_|[<"]cuda)/ && own !~ /^src\/gpu/ && FILENAME != "src/base/portable.h" {
  fault("only src/gpu and base/portable.h may ask for CUDA")
}

/^[ \t]*#[ \t]*(if|elif|include).*(NCCL_[A-Z]*(MODE|VERSION|MAJOR)|[<"]nccl\.h)/ &&
    FILENAME !~ /^src\/collective\/nccl\/linking\// {
  fault("only src/collective/nccl/linking may ask how NCCL is linked")
}

END { exit failed }
' docs/internals/architecture.md "${sources[@]}"
