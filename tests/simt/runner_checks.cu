// The runner must show the faults that it is there to show.
#include <vector>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/shared_memory.cuh>
#include <batchol/runtime/launch.cuh>

#include "support/testing.hpp"

using namespace batchol;
namespace arch = batchol::detail::arch;

namespace {

enum class Fault { none, no_block_barrier, no_warp_barrier, no_wait };

/// Each thread passes a value to a thread of the other warp, which passes it on to its neighbour.
__global__ void relay(float* values, Fault fault) {
  auto* first = arch::dynamic_shared<float>();
  float* second = first + 64;
  float* own = values + std::size_t{blockIdx.x} * 64 + threadIdx.x;
  arch::copy_async(first + threadIdx.x, own);
  arch::commit_copies();
  if (fault != Fault::no_wait) arch::wait_for_copies<0>();
  if (fault != Fault::no_block_barrier) __syncthreads();
  second[threadIdx.x] = first[threadIdx.x ^ 32];
  if (fault != Fault::no_warp_barrier) __syncwarp();
  *own = second[threadIdx.x ^ 1];
  arch::wait_for_copies<0>();
}

bool survives(Fault fault) {
  std::vector<float> values(64, 1);
  launch<relay>("relay", {.blocks = 1, .threads = 64, .shared_bytes = 128 * sizeof(float)}, values.data(), fault);
  return values == std::vector<float>(64, 1);
}

}  // namespace

TEST_CASE("the runner shows a missing barrier or wait") {
  CHECK(survives(Fault::none));
  CHECK(!survives(Fault::no_block_barrier));
  CHECK(!survives(Fault::no_warp_barrier));
  CHECK(!survives(Fault::no_wait));
}

TEST_CASE("a launch that the GPU refuses throws CudaError") {
  const LaunchConfig too_much = {.blocks = 1, .threads = 64, .shared_bytes = 1 << 20};
  CHECK_THROWS_AS(launch<relay>("relay", too_much, nullptr, Fault::none), CudaError);
}
