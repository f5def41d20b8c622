#!/bin/sh
# Stands for a program that was not linked, since there is no GPU to run it on.
echo "skipped: this needs a GPU, and BATCHOL_RUN_KERNELS=ON"
exit 77
