// Device memory that belongs to a graph.
//
// A graph with nodes that allocate cannot be cloned or nested, and has one executable at a time. So scratch for a
// captured call is allocated at once, and kept until the graph and all that was made from it are gone.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include <cuda_runtime_api.h>

#include <batchol/base/build.hpp>

namespace batchol::detail {

struct GraphBlock {
  void* data;
  int ordinal;
};

inline namespace BATCHOL_DETAIL_BUILD {

class GraphMemory {
 public:
  /// Gives `bytes` of `pool`, on the current GPU, to the graph that `stream` is captured into. The calling thread's
  /// capture mode must be relaxed.
  static cudaError_t allocate(void** data, std::size_t bytes, int ordinal, cudaMemPool_t pool, cudaStream_t stream) {
    cudaStreamCaptureStatus capture{};
    cudaGraph_t graph = nullptr;
    cudaStream_t idle = nullptr;
    cudaError_t status = cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph);
    if (status == cudaSuccess) status = cudaStreamCreateWithFlags(&idle, cudaStreamNonBlocking);
    if (status != cudaSuccess) return status;

    free_released(ordinal, idle);
    status = cudaMallocFromPoolAsync(data, bytes, pool, idle);
    if (status == cudaSuccess) status = cudaStreamSynchronize(idle);  // which has nothing else to wait for
    cudaStreamDestroy(idle);
    if (status != cudaSuccess) return status;

    cudaUserObject_t owner = nullptr;
    status = cudaUserObjectCreate(&owner, new GraphBlock{*data, ordinal}, release, 1, cudaUserObjectNoDestructorSync);
    return status == cudaSuccess ? cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove) : status;
  }

  /// Returns to its pool the memory of the graphs that are gone. `stream` is not being captured.
  static void free_released(int ordinal, cudaStream_t stream) {
    std::vector<GraphBlock> blocks;
    {
      const std::scoped_lock lock(released().mutex);
      for (const GraphBlock block : released().blocks) {
        if (block.ordinal == ordinal) blocks.push_back(block);
      }
      std::erase_if(released().blocks, [&](GraphBlock block) { return block.ordinal == ordinal; });
    }
    for (const GraphBlock block : blocks) cudaFreeAsync(block.data, stream);
  }

 private:
  struct Released {
    std::mutex mutex;
    std::vector<GraphBlock> blocks;
  };

  static Released& released() {
    static Released& shared = *new Released;
    return shared;
  }

  /// CUDA calls it from a thread of its own, which may not call CUDA.
  static void release(void* block) {
    const std::unique_ptr<GraphBlock> owned(static_cast<GraphBlock*>(block));
    const std::scoped_lock lock(released().mutex);
    released().blocks.push_back(*owned);
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
