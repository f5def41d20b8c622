// Every kernel for the one scalar that BATCHOL_SCALAR names.
#define BATCHOL_SHARE_KERNELS(Op) BATCHOL_INSTANTIATE(Op, BATCHOL_SCALAR)

#include "ops/recipes.cuh"
