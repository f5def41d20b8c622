// The parts of the standard library that `batchol::device` uses. NVRTC has none but CUDA's own.
#pragma once

#include <batchol/base/build.hpp>

// clang-format off
#ifdef __CUDACC_RTC__
#include <cuda/std/concepts>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace std = ::cuda::std;
}
#else
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <cuda_runtime_api.h>
#endif
// clang-format on
