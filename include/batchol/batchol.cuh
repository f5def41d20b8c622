// All of batchol.
#pragma once

#include <batchol/block_tridiagonal_inverse.cuh>
#include <batchol/block_tridiagonal_logdet.cuh>
#include <batchol/block_tridiagonal_posv.cuh>
#include <batchol/block_tridiagonal_potrf.cuh>
#include <batchol/block_tridiagonal_potrs.cuh>
#include <batchol/device.cuh>
#include <batchol/gaussian_logpdf.cuh>
#include <batchol/gaussian_logpdf_backward.cuh>
#include <batchol/least_squares.cuh>
#include <batchol/logdet.cuh>
#include <batchol/mahalanobis.cuh>
#include <batchol/poinv.cuh>
#include <batchol/posv.cuh>
#include <batchol/potrf.cuh>
#include <batchol/potrf_backward.cuh>
#include <batchol/potrf_jitter.cuh>
#include <batchol/potrf_residual.cuh>
#include <batchol/potrf_update.cuh>
#include <batchol/potri.cuh>
#include <batchol/potrs.cuh>
#include <batchol/pstrf.cuh>
#include <batchol/summarize.cuh>
#include <batchol/transform_reduce.cuh>
#include <batchol/trsm.cuh>
#include <batchol/trtri.cuh>
