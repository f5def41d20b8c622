// For `__host__ __device__` templates that call what they are given.
#pragma once

#include <batchol/base/build.hpp>

/// Stands before such a template, so that nvcc lets it call a function that exists on one side only.
#ifdef __NVCC__
#define BATCHOL_DETAIL_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define BATCHOL_DETAIL_EITHER_SIDE
#endif
