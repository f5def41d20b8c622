// The library beside whatever else a program does with its GPU.
#include <chrono>
#include <set>
#include <thread>
#include <tuple>
#include <vector>

#include <batchol/batchol.cuh>

#include "gpu/stream_tools.cuh"
#include "support/ragged.hpp"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

__global__ void use_both_kinds_of_shared_memory(int* result) {
  constexpr int count = 8000;
  __shared__ volatile int fixed[count];
  volatile int* const dynamic = detail::arch::dynamic_shared<int>();
  fixed[count - 1 - *result] = 1;
  dynamic[count - 1] = 2;
  *result = fixed[count - 1] + dynamic[count - 1];
}

/// Calls that would use scratch, and can do without.
struct OptionalScratch {
  void run(cudaStream_t stream) const {
    potrf(view, info, {.stream = stream});
    summarize(flags, count, summary, {.stream = stream});
  }

  void check() {
    CHECK(info.values() == std::vector{0, 0});
    check_factors(items[0], {a[0].result().l, {0}});
    CHECK(summary.values()[0] == Summary{count, 0, 3});
  }

  static constexpr int count = 100'000;
  std::vector<Matrices<float>> items = spd_items<float>({300, 4}, 300);
  Ragged<float> a{items, {}};
  Batch<float> view = a.view(300, {300, 4});
  Results<int> info{2, false};
  Results<int> flags{std::vector<int>(count, 3), false};
  Results<Summary> summary{1, false};
};

}  // namespace

TEST_CASE("a launch's static and dynamic shared memory may together exceed 48 KiB") {
  const Results<int> result(std::vector{0}, false);
  launch<use_both_kinds_of_shared_memory>("test", {.blocks = 1, .threads = 1, .shared_bytes = 32'000}, result.get());
  CHECK(result.values()[0] == 3);
}

TEST_CASE("a graph owns its calls' scratch, and can be cloned") {
  OptionalScratch calls;
  REQUIRE(potrf_workspace_size(calls.view, calls.info) > 0);
  const Stream stream;
  cudaGraph_t graph = nullptr;
  cudaGraph_t clone = nullptr;
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "beginning a capture");
  calls.run(stream);
  check_cuda(cudaStreamEndCapture(stream, &graph), "ending a capture");
  check_cuda(cudaGraphClone(&clone, graph), "cloning a graph");
  check_cuda(cudaGraphInstantiate(&instance, clone, 0), "instantiating a graph");
  for (cudaGraph_t each : {graph, clone}) cudaGraphDestroy(each);
  check_cuda(cudaGraphLaunch(instance, stream), "launching a graph");
  stream.wait();
  calls.check();

  // The executable holds the scratch, and a later call frees it.
  cudaMemPool_t pool = nullptr;
  check_cuda(detail::find_scratch_pool(detail::current_device().ordinal, pool), "finding the pool");
  const auto used_after_a_call = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    summarize(calls.flags, OptionalScratch::count, calls.summary);
    check_cuda(cudaDeviceSynchronize(), "waiting");
    std::uint64_t used = 0;
    check_cuda(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used), "asking the pool");
    return used;
  };
  CHECK(used_after_a_call() > 0);
  cudaGraphExecDestroy(instance);
  CHECK(used_after_a_call() == 0);
}

TEST_CASE("huge: calls do without optional scratch when nearly all memory is taken") {
  OptionalScratch calls;
  static_cast<void>(potrf_explain(calls.view, calls.info));  // loads the kernels
  summarize(calls.flags, 1, calls.summary);
  check_cuda(cudaDeviceSynchronize(), "waiting");
  cudaMemPool_t pool = nullptr;
  check_cuda(detail::find_scratch_pool(detail::current_device().ordinal, pool), "finding the pool");
  check_cuda(cudaMemPoolTrimTo(pool, 0), "emptying the pool");
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for the free memory");
  const tools::DeviceArray<std::byte> hog(free - (20 << 20));
  calls.run(nullptr);
  calls.check();
}

TEST_CASE("streams that may run at once get different vendor handles, and an idle one is used again") {
  const Stream one;
  const Stream other;
  const auto handle_for = [](cudaStream_t stream) { return detail::Cublas(stream).handle(); };
  const auto busy_handles = [&] {
    const Gate busy(one);
    const std::pair handles(handle_for(one), handle_for(one));
    return std::tuple(handles.first, handles.second, handle_for(other));
  };
  {
    const detail::Cublas first(one);  // Making a handle may wait for the GPU.
    const detail::Cublas second(other);
  }
  const auto [first, again, beside] = busy_handles();
  CHECK(again == first);
  CHECK(beside != first);

  check_cuda(cudaDeviceSynchronize(), "waiting");
  std::set<cublasHandle_t> handles;
  for (int round = 0; round < 20; ++round) {
    const Stream fresh;
    handles.insert(handle_for(fresh));
    fresh.wait();
  }
  CHECK(handles.size() == 1);
}
