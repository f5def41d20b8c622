// Interleaved batches beside plain ones, and their checks.
#include <vector>

#include <batchol/batchol.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE("potrf goes between interleaved and plain storage") {
  const tools::DeviceArray<float> batch_fastest(std::vector<float>{4, 16, 2, 4, -1, -1, 5, 2});
  const tools::DeviceArray<float> plain(8);
  const tools::DeviceArray<int> info(2);
  const Shape shape = {.rows = 2, .cols = 2, .count = 2};
  potrf(interleaved(batch_fastest, shape), row_major(plain, shape), info, {.zero_other = true});
  CHECK(plain.download() == std::vector<float>{2, 0, 1, 2, 4, 0, 1, 1});
  potrf(row_major(plain, shape).slice(1, 1), interleaved(batch_fastest, shape).slice(0, 1), info,
        {.uplo = Uplo::upper, .zero_other = true});
  CHECK(batch_fastest.download() == std::vector<float>{2, 16, 0, 4, 0, -1, 1, 2});
}

TEST_CASE("an interleaved shape is checked, and its slices may be used side by side") {
  const tools::DeviceArray<float> memory(std::vector<float>{4, 9, 8, 27});
  const tools::DeviceArray<int> info(2);
  check_rejected("stride is 1; expected at least the count, 2",
                 [&] { return interleaved(memory, {.rows = 1, .cols = 1, .count = 2, .stride = 1}); });
  check_rejected("an interleaved batch takes none",
                 [&] { return interleaved(memory, {.rows = 1, .cols = 1, .count = 2, .ld = 1}); });
  check_rejected("overflow", [&] { return interleaved(memory, {.rows = 1 << 30, .cols = 1 << 30, .count = 64}); });
  const auto all = interleaved(memory, {.rows = 1, .cols = 1, .count = 4});
  check_rejected("overlaps a", [&] { posv(all.slice(0, 2), all.slice(1, 2), info); });
  posv(all.slice(0, 2), all.slice(2, 2), info);
  CHECK(memory.download()[2] == 2);
  CHECK(memory.download()[3] == doctest::Approx(3));
}
