#!/usr/bin/env bash
# Every folder of headers is in the table of docs/architecture.md, and includes only what stands below it there.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$root/include/batchol"

grep -r --include='*.hpp' --include='*.cuh' -o '#include <batchol/[^>]*' . | awk '
  function layer(path) {
    sub(/[^\/]*$/, "", path)
    return path ~ /^ops\// && path != "ops/common/" ? "ops/<op>/" : path
  }
  FNR == NR {
    if (match($0, /^\| `[a-z\/<>]+\/` /)) place[substr($0, 4, RLENGTH - 5)] = FNR
    next
  }
  {
    split(substr($0, 3), paths, ":#include <batchol/")
    from = layer(paths[1]); to = layer(paths[2])
    known = (from == "" || from in place) && (to == "" || to in place)
    if (!known || (from != "" && place[to] < place[from])) { print paths[1] " may not include " paths[2]; failed = 1 }
  }
  END { exit failed }' "$root/docs/architecture.md" -
