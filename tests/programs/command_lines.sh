#!/usr/bin/env bash
# The programs, run as a user would run them.
# usage: command_lines.sh QUICKSTART TUNE BENCH COMPARE
set -euo pipefail
quickstart=$1 tune=$2 bench=$3 compare=$4
tables=$(dirname "$0")/../../include/batchol/tuned
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset BATCHOL_TABLE_DIR BATCHOL_POTRF_CHOICE

# expect STATUS PATTERN COMMAND...
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if [[ ! $status =~ ^($1)$ ]] || ! grep -Eq -- "$2" <<<"$output"; then
    printf '%s\nexpected status %s and /%s/, got status %s and:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output"
    exit 1
  fi
}

printf '%%%%MatrixMarket matrix array real symmetric\n2 2\n4\n2\n5\n' >"$work/s.mtx"
head -n 4 "$work/s.mtx" >"$work/cut.mtx"
expect 0 '^failed +0 items' "$quickstart"
expect 0 '^logdet +2\.77258872223978' "$quickstart" "$work/s.mtx"
expect 0 'no usable GPU.*Host' env CUDA_VISIBLE_DEVICES= "$quickstart" "$work/s.mtx"
expect 1 'cut.mtx:4: the file is truncated' "$quickstart" "$work/cut.mtx"
expect 1 'cannot open' "$quickstart" "$work/missing.mtx"

sed 's/^sources .*/sources 0/' "$tables/potrf.f32.sm_90.table" >"$work/potrf.f32.sm_90.table"
head -n 20 "$tables/potrf.f64.sm_90.table" >"$work/potrf.f64.sm_90.table"
# Whether the shipped tables are current is checked before a release, not here.
expect '0|2' 'valid' "$tune" check "$tables"/*.table
expect 2 'valid.*stale' "$tune" check "$work/potrf.f32.sm_90.table"
expect 1 'potrf.f64.sm_90.table:20: the table is cut short' "$tune" check "$work/potrf.f64.sm_90.table"
cp "$tables/potri.f32.sm_90.table" "$work/potri.f32.sm_80.table"
expect 1 'holds a table for sm_90; expected sm_80' "$tune" check "$work/potri.f32.sm_80.table"
printf 'format 1\noperation potri\nscalar f32\narch sm_80\ngpu A GPU\nshared_bytes 1\ntoolkit 13.0\nsources 0\n%s\n%s\nend\n' \
  'keys n:log:3 batch:log' '8 1  tiled:warps=1:panel=32 4  tiny 5' >"$work/potri.f32.sm_80.table"
"$tune" convert "$work/potri.f32.sm_80.table"
expect 0 '^8 1  5 4$' cat "$work/potri.f32.sm_80.table"
expect 1 'arch is 4294967386; expected a compute capability' "$tune" explain --arch 4294967386 n=8,batch=1
expect 0 'shipped potrf.f64.sm_90.table, row uplo = upper, n = 64, batch = 128' \
  env CUDA_VISIBLE_DEVICES= "$tune" explain --scalar f64 n=64,batch=128
expect 0 'shipped potrs.f32.sm_90.table, row storage = plain, n = 64, nrhs = 4, batch = 128' \
  env CUDA_VISIBLE_DEVICES= "$tune" explain --op potrs --scalar f32 n=64,nrhs=4,batch=128
expect 1 'expected one of potrf,trsm' "$tune" explain --op getrf n=64,batch=128
expect 1 'has no value for batch' "$tune" explain n=64
expect 1 'needs a GPU' env CUDA_VISIBLE_DEVICES= "$tune" tune --out "$work/new"
expect 1 'needs a GPU' env CUDA_VISIBLE_DEVICES= "$bench"
expect 1 'unknown option --size' "$bench" --size 3
expect 1 'needs a GPU' env CUDA_VISIBLE_DEVICES= "$compare"
expect 1 'expected some of solves,' "$compare" --set solve
[[ ! -e $work/new ]]
