#!/usr/bin/env bash
# The headers compile after the system's, and a compiler that is too old gets one message.
# usage: headers.sh NVCC
set -euo pipefail
nvcc=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
cuda=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# The second version of NVTX stands first, as its own header would leave it.
{
  echo '#define NVTX_VERSION 2'
  echo 'extern "C" { void nvtxInitialize(const void*); int nvtxRangePushA(const char*); int nvtxRangePop(); }'
  for header in complex.h tgmath.h termios.h unistd.h signal.h pthread.h syslog.h fcntl.h sys/{param,sysmacros,mman,ioctl,stat,wait}.h \
    netinet/in.h X11/Xlib.h; do
    printf '#if __has_include(<%s>)\n#include <%s>\n#endif\n' "$header" "$header"
  done
  echo '#include <batchol/batchol.cuh>'
} >system.cu
"$nvcc" -std=c++20 -I"$root/include" -Xcompiler=-std=gnu++20 -DBATCHOL_WITH_CUSOLVER -c system.cu

# one_error MESSAGE COMMAND...
one_error() {
  local output
  output=$("${@:2}" 2>&1) && { echo "${*:2} compiled" && exit 1; }
  [[ $(grep -c 'error:' <<<"$output") == 1 && $output == *"$1"* ]] || { printf 'expected only "%s":\n%s\n' "$1" "$output" && exit 1; }
}
echo "#include <batchol/batchol.cuh>" >old.cu
one_error "batchol needs C++20" "$nvcc" -std=c++17 -I"$root/include" -c old.cu
# nvcc stops after preprocessing, which the host compiler does sooner by itself.
mpi=$(mpicxx --showme:incdirs 2>/dev/null | sed 's/[^ ]*/-I&/g') || true
for header in "$root"/include/batchol/*.*; do
  echo "#include <$header>" >old.cpp
  one_error "batchol needs C++20" g++ -std=c++17 -I"$root/include" -I"$cuda/include" -I"$cuda/include/cccl" $mpi -E -o /dev/null old.cpp
done
echo "#include <batchol/core/views.hpp>" >old.cpp
host=(g++ -std=c++20 -I"$root/include" -I"$cuda/include" -I"$cuda/include/cccl" -fsyntax-only -w old.cpp)
one_error "batchol needs CUDA 12.4" "${host[@]}" -E -o /dev/null -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=3
one_error "batchol needs GCC 11" "${host[@]}" -E -o /dev/null -D__GNUC__=10

echo '#include <batchol/runtime/range.hpp>
#ifdef NVTX_VERSION
#error NVTX is still included
#endif' >old.cpp
"${host[@]}" -DBATCHOL_WITHOUT_NVTX
