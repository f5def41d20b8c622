// All of batchol.
#pragma once

#include <batchol/device.cuh>
#include <batchol/logdet.cuh>
#include <batchol/mahalanobis.cuh>
#include <batchol/posv.cuh>
#include <batchol/potrf.cuh>
#include <batchol/potrf_jitter.cuh>
#include <batchol/potrf_residual.cuh>
#include <batchol/potri.cuh>
#include <batchol/potrs.cuh>
#include <batchol/summarize.cuh>
#include <batchol/transform_reduce.cuh>
#include <batchol/trsm.cuh>
#include <batchol/trtri.cuh>
