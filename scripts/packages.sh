#!/usr/bin/env bash
# Installs the missing Debian or Ubuntu packages of the given groups; elsewhere it lists them.
# usage: packages.sh [build] [test] [deb] [lint] [fuzz]
set -euo pipefail

declare -A groups=(
  [build]="gcc g++ cmake pkg-config libjson-c-dev libutf8proc-dev libfast-float-dev libxxhash-dev
           zlib1g-dev libzstd-dev"
  [test]="check libboost-context-dev librandom123-dev locales libopenmpi-dev openmpi-bin libmpich-dev
          mpich groff-base python3-venv"
  [deb]="dpkg-dev file"
  [lint]="clang-format clang-tidy libomp-dev shellcheck python3-venv"
  [fuzz]="clang libclang-rt-dev libomp-dev"
)

wanted=()
for group in "$@"; do
  # shellcheck disable=SC2206 # a group is a list of words
  wanted+=(${groups[$group]})
done

if ! command -v apt-get >/dev/null; then
  echo "This needs your system's equivalents of these Debian packages: ${wanted[*]}"
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  state=$(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null || true)
  [[ " $state" == *" installed "* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi

echo "Installing the missing packages: ${missing[*]}"
# One unreachable source fails the update, though the others may have all that we need.
"${as_root[@]}" apt-get update -qq || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${missing[@]}"
