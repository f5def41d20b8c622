#!/usr/bin/env bash
# Builds the source archive, and the wheel from that, and installs the wheel in FOLDER.
# usage: install.sh PYTHON FOLDER
set -euo pipefail
python=$1 folder=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m build --no-isolation --outdir "$work" "$(dirname "$0")/../../tools/python" >"$work/log" 2>&1 || { cat "$work/log" && exit 1; }
rm -rf "$folder"
"$python" -m pip install --quiet --no-index --no-deps --target "$folder" "$work"/*.whl
