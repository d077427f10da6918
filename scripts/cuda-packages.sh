#!/usr/bin/env bash
# Installs parts of NVIDIA's toolkit from PyPI into build-cuda/bin, if this machine lacks them.
# usage: cuda-packages.sh compiler | disassembler
set -euo pipefail
cd "$(dirname "$0")/.."

# Where cmake/cuda.cmake looks.
for toolkit in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda /opt/cuda "$PWD/build-cuda"; do
  [[ -z $toolkit ]] || PATH=$PATH:$toolkit/bin
done

has() {
  command -v "$1" >/dev/null
}

case $1 in
compiler)
  ! has nvcc || exit 0
  packages=(nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
    nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85)
  ;;
disassembler)
  # Without a compiler there is nothing to disassemble.
  has nvcc && ! { has cuobjdump && has nvdisasm; } || exit 0
  packages=(nvidia-cuda-cuobjdump==13.4.92 nvidia-cuda-nvdisasm==13.4.92)
  ;;
*)
  echo "usage: cuda-packages.sh compiler | disassembler" >&2
  exit 2
  ;;
esac

echo "Installing into build-cuda: ${packages[*]}"
environment=build-cuda/python
python3 -m venv $environment
$environment/bin/pip install --quiet --disable-pip-version-check --only-binary :all: "${packages[@]}"
programs=$(find $environment -type d -path '*/nvidia/cu13/bin' -print -quit)
ln -sfnr "$programs" build-cuda/bin
