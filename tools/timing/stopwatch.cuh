// Times work on the default stream, from a cold cache.
#pragma once

#include <concepts>
#include <cstddef>

#include <batchol/runtime/launch.cuh>

#include "common/device_array.hpp"

namespace batchol::tools {

/// Reading, where writing would do as well, leaves no dirty lines for the timed work to write back.
template <class Word>
__global__ void read_through(const Word* words, std::size_t count, int* never_written) {
  int seen = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += std::size_t{gridDim.x} * blockDim.x) {
    seen |= words[i].x;
  }
  if (seen != 0) *never_written = seen;
}

class Stopwatch {
 public:
  Stopwatch() : zeros_((std::size_t{192} << 20) / sizeof(int4)) {
    check_cuda(cudaMemset(zeros_.get(), 0, zeros_.size() * sizeof(int4)), "clearing memory");
    check_cuda(cudaEventCreate(&start_), "creating an event");
    check_cuda(cudaEventCreate(&stop_), "creating an event");
  }
  ~Stopwatch() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  /// The microseconds between events around `work()`, after L2 has been flushed by reading 192 MB.
  template <std::invocable Work>
  double time(Work work) const {
    launch<read_through<int4>>("flush L2", {.blocks = 2048, .threads = 256}, zeros_.get(), zeros_.size(),
                               &zeros_.get()->x);
    check_cuda(cudaEventRecord(start_), "recording an event");
    work();
    check_cuda(cudaEventRecord(stop_), "recording an event");
    check_cuda(cudaEventSynchronize(stop_), "running the timed work");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_, stop_), "reading the time");
    return 1000.0 * milliseconds;
  }

 private:
  DeviceArray<int4> zeros_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

}  // namespace batchol::tools
