// logdet as a reduction.
#pragma once

#include <cmath>
#include <cstdint>

#include <batchol/core/real_output.hpp>
#include <batchol/ops/reduce/spec.hpp>

namespace batchol::detail {

template <Scalar T>
struct LogdetJob : SumOfEachItem<double> {
  Batch<const T> l;
  RealOutput<Real<T>> out;

  __host__ __device__ std::int64_t segments() const { return l.count(); }
  __host__ __device__ std::int64_t length(std::int64_t item) const { return l.order(item); }
  [[nodiscard]] std::int64_t longest() const { return l.rows(); }
  __host__ __device__ double term(std::int64_t item, std::int64_t k) const {
    return std::log(wide_magnitude(l[item](k, k)));
  }
  __host__ __device__ void finish(std::int64_t item, double sum) const {
    out.set(item, l.order(item) < 0 ? quiet_nan : 2 * sum);
  }
};

}  // namespace batchol::detail
