// Streams, graphs, and a way to hold a stream up.
#pragma once

#include <cstring>
#include <memory>

#include <batchol/runtime/launch.cuh>

#include "common/device_array.hpp"

namespace batchol::test {

using tools::check_cuda;

class Stream {
 public:
  Stream() { check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream"); }
  ~Stream() { cudaStreamDestroy(stream_); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  operator cudaStream_t() const { return stream_; }
  void wait() const { check_cuda(cudaStreamSynchronize(stream_), "waiting for a stream"); }

 private:
  cudaStream_t stream_ = nullptr;
};

template <std::integral Flag>
__global__ void spin(volatile Flag* state, long long most_cycles) {
  const long long start = clock64();
  while (state[0] == 0 && clock64() - start < most_cycles) continue;
  state[1] = 1;
}

/// Keeps a stream busy until it is opened, or for some seconds if something waits for it by mistake.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    check_cuda(cudaMallocHost(&memory_, 2 * sizeof(int)), "allocating a flag");
    std::memset(memory_, 0, 2 * sizeof(int));
    launch<spin<int>>("spin", {.blocks = 1, .threads = 1, .stream = stream}, state(), 4'000'000'000LL);
  }
  ~Gate() {
    state()[0] = 1;
    cudaStreamSynchronize(stream_);
    cudaFreeHost(memory_);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  [[nodiscard]] bool closed() const { return state()[1] == 0; }

 private:
  [[nodiscard]] volatile int* state() const { return static_cast<int*>(memory_); }

  cudaStream_t stream_;
  void* memory_ = nullptr;
};

template <class Work>
auto capture(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "beginning a capture");
  work();
  check_cuda(cudaStreamEndCapture(stream, &graph), "ending a capture");
  check_cuda(cudaGraphInstantiate(&instance, graph, 0), "instantiating a graph");
  cudaGraphDestroy(graph);
  return std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)>(instance, cudaGraphExecDestroy);
}

}  // namespace batchol::test
