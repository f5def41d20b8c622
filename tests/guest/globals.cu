// Calls from the constructor and the destructor of a global, which outlives whatever the first call sets up.
#include <cstdlib>
#include <string>
#include <vector>

#include <batchol/logdet.cuh>
#include <batchol/trtri.cuh>

#include "common/device_array.hpp"
#include "common/gpu.hpp"

namespace {

using namespace batchol;

constexpr Shape scalar = {.rows = 1, .cols = 1, .count = 1};

/// With the tables, on the GPU if there is one.
bool inverts() {
  if (!tools::has_gpu()) {
    auto call = detail::call<Trtri, Automatic>(Options(), col_major(static_cast<float*>(nullptr), scalar), nullptr);
    call.choose_for({.arch = 900, .shared_bytes = 64 << 10});
    return call.explain().reason.find("shipped trtri.f32.sm_90.table, row n = ") != std::string::npos;
  }
  const tools::DeviceArray<float> l(std::vector<float>{4});
  const tools::DeviceArray<int> info(1);
  trtri(col_major(l, scalar), info);
  return l.download()[0] == 0.25F;
}

// NOLINTBEGIN(bugprone-exception-escape): which fails the test
const struct Global {
  Global() {
    if (!tools::has_gpu()) return;
    const tools::DeviceArray<double> one(std::vector<double>{1, 7});
    logdet(col_major(one, scalar), one.get() + 1);
    if (one.download()[1] != 0) std::_Exit(2);
  }
  ~Global() {
    const std::vector<std::vector<int>> over_freed_memory(1000, std::vector<int>(50, -1));
    if (!inverts()) std::_Exit(3);
  }
} global;

}  // namespace

int main() { return inverts() ? 0 : 1; }
// NOLINTEND(bugprone-exception-escape)
