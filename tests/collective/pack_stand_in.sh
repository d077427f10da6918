#!/usr/bin/env bash
# Makes a libnccl_static.a and a libnccl.so.2 that offer NCCL's names alone, and need nothing else.
# usage: pack_stand_in.sh COMPILER FOLDER OBJECT ...
set -euo pipefail

compiler=$1 folder=$2
shift 2
mkdir -p "$folder"
mapfile -t roots < <(nm --defined-only "$@" | awk '$2 == "T" && $3 ~ /^nccl/ { print "-Wl,-u," $3 }')
"$compiler" -r -nostdlib -Wl,--gc-sections "${roots[@]}" -o "$folder/nccl.o" "$@"
objcopy --wildcard --keep-global-symbol='nccl*' --strip-unneeded "$folder/nccl.o"
ar rcs "$folder/libnccl_static.a" "$folder/nccl.o"
"$compiler" -shared -Wl,-soname,libnccl.so.2 -o "$folder/libnccl.so.2" "$folder/nccl.o"
