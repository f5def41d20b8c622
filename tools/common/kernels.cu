// Every kernel for the one scalar that BATCHOL_SCALAR names.
#include "common/kernels.cuh"

BATCHOL_INSTANTIATE_POTRF(BATCHOL_SCALAR);
