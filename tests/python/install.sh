#!/usr/bin/env bash
# Installs the wheel BATCHOL_WHEEL in FOLDER. Without one, it builds the source archive, and a wheel from that.
# usage: install.sh PYTHON FOLDER
set -euo pipefail
python=$1 folder=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ -z ${BATCHOL_WHEEL:-} ]]; then
  "$python" -m build --no-isolation --skip-dependency-check --outdir "$work" "$(dirname "$0")/../../tools/python" \
    >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
fi
rm -rf "$folder"
"$python" -m pip install --quiet --no-index --no-deps --target "$folder" "${BATCHOL_WHEEL:-$(echo "$work"/*.whl)}"
