#!/usr/bin/env bash
# The headers declare exactly the public names in public_names.txt, each in the header that it gives, and those that
# every operation in batchol.cuh has: its call, the companions, and in its spec a type and perhaps options.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../../include/batchol"

# clang-format starts whatever is declared at namespace scope in the first column.
declared() {
  find . -name '*.hpp' -o -name '*.cuh' | sed 's|^\./||' | xargs awk '
    function name(text) { if (!hidden) print FILENAME, scope text }
    FNR == 1 { depth = hidden = 0; scope = "" }
    /^(inline )?namespace .*\{$/ {
      depth++
      if (/detail/ && !hidden) hidden = depth
      if (match($0, /::(device|mpi)/)) scope = substr($0, RSTART + 2, RLENGTH - 2) "::"
      next
    }
    /^\}  \/\/ namespace/ { if (hidden == depth--) hidden = 0; next }
    /^#define BATCHOL_/ && !/BATCHOL_DETAIL/ { match($0, /BATCHOL_[A-Z_]+/); print FILENAME, substr($0, RSTART, RLENGTH) }
    /^BATCHOL_DETAIL_(COMPANIONS|QUERIES)\(/ {
      split($0, words, /[(,]/)
      name(words[2] "_explain"); name(words[2] "_workspace_size")
      if (/COMPANIONS/) name(words[2] "_choices")
      next
    }
    /^(struct|class|enum class|enum|concept|using) / {
      sub(/^(struct|class|enum class|enum|concept|using) /, "")
      if (match($0, /^[A-Za-z0-9_]+ /)) name(substr($0, 1, RLENGTH - 1))
      next
    }
    /^[a-z_[]/ && !/^(template|namespace)/ && match($0, /[A-Za-z0-9_+]+(\(| =)/) {
      text = substr($0, RSTART, RLENGTH); sub(/(\(| =)$/, "", text); name(text)
    }' | LC_ALL=C sort -u
}

operations=$(sed -nE '/device/d; s|^#include <batchol/(.*)\.cuh>|\1|p' batchol.cuh)
expected() {
  sed -E 's/ *#.*//; /^$/d' "$here/public_names.txt"
  for name in $operations; do
    printf "$name.cuh $name%s\n" "" _explain _workspace_size
    [[ $name =~ ^(summarize|transform_reduce)$ ]] || echo "$name.cuh ${name}_choices"
  done
}
spec_types() { sed -E 'h; s/(^|_)(.)/\U\2/g; H; x; s|(.*)\n(.*)|ops/\1/spec.hpp \2\nops/\1/spec.hpp \2Options|' <<<"$operations"; }

diff <(expected | LC_ALL=C sort) <(declared | grep -vxFf <(spec_types)) ||
  { echo "public_names.txt (<) differs from the headers (>); a name that users do not need belongs in detail" && exit 1; }
