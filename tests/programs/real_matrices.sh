#!/usr/bin/env bash
# Each Matrix Market file in $BATCHOL_MATRICES gives the info and log-determinant that its expected.csv lists.
# usage: real_matrices.sh QUICKSTART
set -euo pipefail
if [[ -z ${BATCHOL_MATRICES:-} ]]; then
  echo "skipped: set BATCHOL_MATRICES to a folder of .mtx files and their expected.csv"
  exit 77
fi

checked=0
while IFS=, read -r file _ _ info _ logdet condition _; do
  output=$("$1" "$BATCHOL_MATRICES/$file")
  # A log-determinant is good to about the roundoff times the condition number, and here to 1e-5 at worst.
  awk -v file="$file" -v info="$info" -v logdet="$logdet" -v condition="$condition" '
    { found[$1] = $2 }
    END {
      tolerance = condition * 1e-16 < 1e-5 ? 1e-9 + condition * 1e-16 : 1e-5
      right = found["info"] == info && (info ? found["logdet"] == "nan" : \
              found["logdet"] ~ /^-?[0-9]/ && (found["logdet"] - logdet) ^ 2 <= tolerance ^ 2)
      print right ? "ok   " : "WRONG", file, found["choice"], "info", found["info"], "logdet", found["logdet"], "expected", info, logdet
      exit !right
    }' <<<"$output"
  checked=$((checked + 1))
done < <(tail -n +2 "$BATCHOL_MATRICES/expected.csv")
((checked > 0))
