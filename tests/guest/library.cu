// A shared library that factors with the kernel POLICY, through the function NAME.
#include <vector>

#include <batchol/potrf.cuh>

#include "common/device_array.hpp"
#include "common/gpu.hpp"

#ifndef NAME
#define NAME first
#define POLICY Cta
#endif

/// A library may have the plain types in its interface.
struct Holder {  // NOLINT(misc-use-internal-linkage)
  batchol::Batch<float> matrices;
  batchol::Options options;
};

namespace {

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool per_thread = true;
#else
constexpr bool per_thread = false;
#endif

/// Whether a call that names no stream goes to this source file's default one, which only if it is the thread's own
/// can be captured.
bool uses_own_default_stream(const Holder& held, int* info) {
  if (!per_thread) return true;
  cudaGraph_t graph = nullptr;
  std::size_t nodes = 0;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  batchol::potrf<batchol::POLICY>(held.matrices, info);
  return cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaSuccess &&
         cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == 1;
}

}  // namespace

/// Returns an exit status.
extern "C" int NAME() {
  if (!batchol::tools::has_gpu()) return 77;
  const batchol::tools::DeviceArray<float> a(std::vector<float>{4, 2, 0, 5});
  const batchol::tools::DeviceArray<int> info(1);
  const Holder held = {batchol::col_major(a, {.rows = 2, .cols = 2, .count = 1}), {}};
  batchol::potrf<batchol::POLICY>(held.matrices, info, held.options);
  cudaDeviceSynchronize();
  return a.download() == std::vector<float>{2, 1, 0, 2} && uses_own_default_stream(held, info.get()) ? 0 : 1;
}
