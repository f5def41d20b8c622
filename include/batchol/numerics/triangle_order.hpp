// Numbers the elements of a triangle.
#pragma once

#include <cmath>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/base/build.hpp>

namespace batchol::detail {

struct RowAndCol {
  std::int64_t row, col;
};

__host__ __device__ constexpr std::int64_t triangle_size(std::int64_t n) { return n * (n + 1) / 2; }

/// Element `index` of a lower triangle of order `n`, counted row by row, or else `down` its columns.
__host__ __device__ inline RowAndCol lower_element(std::int64_t n, std::int64_t index, bool down) {
  // Down the columns is the other order from the far end, mirrored.
  if (down) index = triangle_size(n) - 1 - index;
  auto row = static_cast<std::int64_t>(std::sqrt(2 * static_cast<double>(index)));
  if (triangle_size(row) > index) --row;
  const std::int64_t col = index - triangle_size(row);
  return down ? RowAndCol{n - 1 - col, n - 1 - row} : RowAndCol{row, col};
}

}  // namespace batchol::detail
