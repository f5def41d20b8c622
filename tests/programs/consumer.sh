#!/usr/bin/env bash
# Builds and runs tests/consumer as an outside project would, by one route.
# usage: consumer.sh CMAKE NVCC find_package|FetchContent|add_subdirectory|nvcc
set -euo pipefail
cmake=$1 nvcc=$2 route=$3
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export CUDACXX=$nvcc CMAKE_GENERATOR=Ninja

source=$root languages=CUDA
case $route in
  nvcc)
    "$nvcc" -std=c++20 -I"$root/include" "$root"/tests/consumer/*.cu -o consumer
    ./consumer
    exit
    ;;
  find_package)
    # The archive must hold what is installed, and work from wherever it is unpacked.
    "$cmake" -S "$root" -B library -DCUDAToolkit_ROOT="$(dirname "$nvcc")/.."
    "$cmake" --install library --prefix installed >/dev/null
    "$cmake" --build library --target package
    tar xzf library/batchol-*.tar.gz
    source=$(echo "$work"/batchol-*)
    diff -r installed "$source"
    ;;
  FetchContent)
    git init --quiet --initial-branch=main repository
    cp -r "$root"/{CMakeLists.txt,include,tools} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=copy
    source=file://$work/repository languages="CXX;CUDA"
    ;;
esac
"$cmake" -S "$root/tests/consumer" -B build -DLANGUAGES="$languages" -DROUTE="$route" -DSOURCE="$source" -DCMAKE_CUDA_ARCHITECTURES=75
"$cmake" --build build
build/consumer
