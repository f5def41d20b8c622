# What the scripts in tools/ share. Source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${BATCHOL_BUILD_DIR:-$root/build}

# One job for each core, as far as there are 2 GB for it. nproc would answer with OpenMP's settings.
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
jobs=$(awk -v cores="$cores" '/MemTotal/ { fit = int($2 / 2e6); print fit < 1 ? 1 : fit < cores ? fit : cores }' /proc/meminfo)

fail() {
  echo "error: $*" >&2
  exit 1
}

# Installs Debian packages if this user may, and otherwise says what to install.
install_packages() {
  local as_root=()
  [[ $EUID == 0 ]] || as_root=(sudo --non-interactive)
  if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
    echo "installing $*" >&2
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@" >&2 && return
  fi
  fail "missing: $*. On Debian or Ubuntu, run: sudo apt-get install $*"
}

# need COMMAND [PACKAGE]
need() { command -v "$1" >/dev/null || install_packages "${2:-$1}"; }

need_cuda() {
  command -v nvcc >/dev/null || PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  command -v nvcc >/dev/null ||
    fail "nvcc is missing. Install the CUDA Toolkit, 12.4 or newer (https://developer.nvidia.com/cuda-downloads), and put its bin/ on PATH. It needs no GPU."
  need g++
}

need_mpi() {
  need mpirun openmpi-bin
  mpicxx -E -x c++ - <<<'#include <mpi.h>' &>/dev/null || install_packages libopenmpi-dev
}

# The Python of the tests and linters: BATCHOL_PYTHON, or else an environment that `need_python` makes.
python=${BATCHOL_PYTHON:-$build/python/bin/python}
# Without stored bytecode, each process would take twice as long to import PyTorch or JAX.
export PYTHONPYCACHEPREFIX=$build/bytecode PYTHONDONTWRITEBYTECODE=

need_python() {
  local lists=("$root/tests/python/requirements.txt") folder=${python%/bin/python}
  [[ -z $(gpu_arch) ]] || lists+=("$root/tests/python/requirements-gpu.txt")
  [[ -n ${BATCHOL_PYTHON:-} ]] || cat "${lists[@]}" | cmp -s - "$folder/requirements.txt" && return
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  echo "installing PyTorch, JAX and the Python linters in $folder (6 GB)" >&2
  python3 -m venv "$folder"
  "$python" -m pip install --quiet --disable-pip-version-check --no-compile "${lists[@]/#/--requirement=}" >&2 ||
    fail "pip could not install ${lists[*]}. It needs Python 3.11 or newer; or set BATCHOL_PYTHON to one that has them."
  cat "${lists[@]}" >"$folder/requirements.txt"
}

# This machine's GPU, as in 90; nothing if it has none.
gpu_arch() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } | sed -nE '1s/^([0-9]+)\.([0-9])$/\1\2/p'
}

# Configures the build folder, for this machine's GPU or else for sm_90. Arguments go to CMake.
configure() {
  need_cuda
  need cmake
  need ninja ninja-build
  local arch output
  arch=$(gpu_arch)
  output=$(cmake -S "$root" -B "$build" -G Ninja -DBATCHOL_BUILD_TOOLS=ON -DCMAKE_CUDA_ARCHITECTURES="${arch:-90}" "$@" 2>&1) || fail "$output"
}

# Builds the named targets, or all. Progress goes to standard error.
compile() { ninja -C "$build" -j "$jobs" "$@" | { grep --line-buffered -v '^ninja: \(Entering\|no work\)\|Re-checking globbed' || true; } >&2; }

# Runs each line of standard input as a command, several at a time, and fails if any does.
in_parallel() { xargs -d '\n' -P "$jobs" -n 1 bash -c 'eval "$0" || { echo "failed: $0" >&2; exit 1; }'; }
