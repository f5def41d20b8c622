// The stream that a null handle means, which depends on how the caller's source file is compiled.
#pragma once

#include <cuda_runtime_api.h>

#include <batchol/base/build.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_CALLER {

/// A handle that means the same to code with other flags, and to the vendor's libraries.
inline cudaStream_t explicit_stream(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  return stream != nullptr ? stream : cudaStreamPerThread;
#else
  return stream != nullptr ? stream : cudaStreamLegacy;
#endif
}

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::detail
