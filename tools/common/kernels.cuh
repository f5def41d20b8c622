// The library, with its kernels compiled once, in kernels.cu, for all of this project's programs.
#pragma once

#include <batchol/batchol.cuh>

#include "common/scalars.hpp"

BATCHOL_EXTERN_POTRF(float);
BATCHOL_EXTERN_POTRF(double);
BATCHOL_EXTERN_POTRF(batchol::tools::Complex32);
BATCHOL_EXTERN_POTRF(batchol::tools::Complex64);
