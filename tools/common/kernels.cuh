// The library, with its kernels compiled once, in kernels.cu, for all of this project's programs.
#pragma once

#include <batchol/posv.cuh>
#include <batchol/potrf.cuh>
#include <batchol/potri.cuh>
#include <batchol/potrs.cuh>
#include <batchol/trsm.cuh>
#include <batchol/trtri.cuh>

#include "common/scalars.hpp"

#define BATCHOL_EXTERN_ALL_SCALARS(Op)           \
  BATCHOL_EXTERN(Op, float);                     \
  BATCHOL_EXTERN(Op, double);                    \
  BATCHOL_EXTERN(Op, batchol::tools::Complex32); \
  BATCHOL_EXTERN(Op, batchol::tools::Complex64)

BATCHOL_EXTERN_ALL_SCALARS(batchol::Potrf);
BATCHOL_EXTERN_ALL_SCALARS(batchol::Trsm);
BATCHOL_EXTERN_ALL_SCALARS(batchol::Potrs);
BATCHOL_EXTERN_ALL_SCALARS(batchol::Posv);
BATCHOL_EXTERN_ALL_SCALARS(batchol::Trtri);
BATCHOL_EXTERN_ALL_SCALARS(batchol::Potri);
