// Cholesky and small products inside your own kernel, for a thread, a warp or a block. It needs no host code and no
// link step.
#pragma once

#include <batchol/device/blas.cuh>
#include <batchol/device/block_cholesky.cuh>
#include <batchol/device/block_gram.cuh>
#include <batchol/device/small_matrix.cuh>
#include <batchol/device/thread_cholesky.cuh>
#include <batchol/device/warp_cholesky.cuh>
