#!/usr/bin/env bash
# Compiles the C++ in the README and the docs. A block that declares something at namespace scope stands there; any
# other is the body of a function that has the usual names at hand.
# usage: doc_code.sh NVCC
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

awk '
  BEGIN { print "#include \"programs/doc_names.cuh\"" }
  /^```cpp/ { inside = 1; declares = 0; text = "#line " FNR + 1 " \"" FILENAME "\"\n"; next }
  inside && /^```/ {
    inside = 0
    blocks++
    print declares ? text : "void block_" blocks "() {\n" text "}"
  }
  inside && /^#include/ { print; text = text "\n"; next }
  inside { text = text $0 "\n"; declares = declares || /^(__global__|struct|template|BATCHOL_)/ }
  END { exit blocks == 0 }
' "$root/README.md" "$root"/docs/*.md >"$work/docs.cu"

mpi=$(mpicxx --showme:compile 2>/dev/null) || { echo "skipped: the docs' code needs Open MPI" && exit 77; }
# shellcheck disable=SC2086
"$1" -std=c++20 --extended-lambda -arch=sm_90 -DOMPI_SKIP_MPICXX ${mpi//-pthread/} -I"$root"/{include,tools,tests} -ptx "$work/docs.cu" -o "$work/docs.ptx"
