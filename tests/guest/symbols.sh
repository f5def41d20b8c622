#!/usr/bin/env bash
# A shared library exports nothing of batchol's that another release, build or CUDA runtime could be confused with.
# usage: symbols.sh LIBRARY RELEASE
set -euo pipefail
exported=$(nm --dynamic --defined-only --demangle "$1" | grep 'batchol::' | grep -v 'batchol::tools::\|batchol::CudaError')
grep -q "batchol::$2::Batch" <<<"$exported" || { echo "the release's namespace is not $2" && exit 1; }
if grep -P "batchol::(?!$2::)|::sm_[0-9]" <<<"$exported"; then
  echo "these should be hidden, or in the release's namespace"
  exit 1
fi

# Whatever calls CUDA must be hidden. These exported functions do.
objdump --disassemble --demangle "$1" | awk -v exported="$(nm --dynamic --defined-only "$1" | cut -d' ' -f1)" '
  /^[0-9a-f]+ <.*>:$/ { name = $0; visible = index(exported, $1) && /batchol::v[0-9]/ && !/batchol::tools::/ }
  visible && /(call|bl)[ \t].*<cuda[A-Z]/ { print name; found = 1 }
  END { exit found }'
