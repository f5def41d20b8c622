#!/usr/bin/env bash
# A type that lacks one part of a choice gets one short error that names the part.
# usage: compile_errors.sh NVCC [FLAG...]
set -euo pipefail
here=$(dirname "$0")
compile() { "$@" -std=c++20 -I"$here/../../include" -ptx -o /dev/null "$here/incomplete_choice.cu" 2>&1; }

for part in name fields values can_run scratch_bytes launch; do
  if output=$(compile "$@" "-DWITHOUT_$part"); then
    echo "a choice without $part compiled"
    exit 1
  fi
  if [[ $(grep -c 'error:' <<<"$output") != 1 ]] || ! grep -q "error: static assertion.*needs '[^']*$part" <<<"$output"; then
    printf 'expected one error that names %s:\n%s\n' "$part" "$output"
    exit 1
  fi
done
