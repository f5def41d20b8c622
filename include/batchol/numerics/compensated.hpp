// Sums of products that keep their rounding errors.
#pragma once

#include <cuda/std/cmath>

namespace batchol::detail {

/// A sum of products, with the rounding errors of `double` gathered beside it.
struct CompensatedSum {
  double sum;
  double error = 0;

  __host__ __device__ void add(double x, double y) {
    const double product = cuda::std::fma(x, y, 0.0);  // which no compiler fuses with the next addition
    const double next = sum + product;
    const double added = next - sum;
    error += (sum - (next - added)) + (product - added) + cuda::std::fma(x, y, -product);
    sum = next;
  }
  [[nodiscard]] __host__ __device__ double value() const { return sum + error; }
};

}  // namespace batchol::detail
