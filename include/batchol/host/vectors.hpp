// Copies of a matrix's rows or columns, for the host's kernels that work with whole vectors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include <batchol/base/integer.hpp>
#include <batchol/host/arithmetic.hpp>
#include <batchol/host/lanes.hpp>

namespace batchol::detail {

/// Vectors of one length, whose elements start as zeros. Each group of neighbouring elements is one `HostLanes`.
template <Scalar T>
class HostVectors {
  using Lanes = HostLanes<T>;
  using R = Real<T>;

 public:
  HostVectors(std::int64_t count, std::int64_t length) : groups_(groups_of(length)), reals_(start(count, 0)) {}

  void set(std::int64_t x, std::int64_t k, T value) {
    R* const lane = &reals_[start(x, k / Lanes::count) + k % Lanes::count];
    lane[0] = real_part(value);
    if constexpr (ComplexScalar<T>) lane[Lanes::count] = value.imag();
  }

  /// The sum of x[k] conj(y[k]). From `length` on, the elements of both must be zeros.
  [[nodiscard]] T dot(std::int64_t x, std::int64_t y, std::int64_t length) const {
    const Lanes sums = pairwise_sum(0, groups_of(length),
                                    [&](std::int64_t group) { return load(x, group).times_conjugate(load(y, group)); });
    T sum = 0;
    for (int lane = 0; lane < Lanes::count; lane += 2) sum += sums[lane] + sums[lane + 1];
    return sum;
  }

  /// x becomes x - `factor` y.
  void subtract(std::int64_t x, T factor, std::int64_t y) {
    const Lanes conjugates = Lanes::all(conjugate(factor));
    for (std::int64_t group = 0; group < groups_; ++group) {
      const Lanes rest = load(x, group) - load(y, group).times_conjugate(conjugates);
      std::memcpy(&reals_[start(x, group)], &rest, sizeof(Lanes));
    }
  }

  void swap(std::int64_t x, std::int64_t y) {
    R* const reals = reals_.data();
    if (x != y) std::swap_ranges(reals + start(x, 0), reals + start(x + 1, 0), reals + start(y, 0));
  }

 private:
  static std::int64_t groups_of(std::int64_t length) { return ceil_div(length, Lanes::count); }

  [[nodiscard]] std::int64_t start(std::int64_t x, std::int64_t group) const {
    return (x * groups_ + group) * std::int64_t{sizeof(Lanes) / sizeof(R)};
  }

  [[nodiscard]] Lanes load(std::int64_t x, std::int64_t group) const {
    Lanes lanes = {};
    std::memcpy(&lanes, &reals_[start(x, group)], sizeof(Lanes));
    return lanes;
  }

  std::int64_t groups_;
  /// nvcc refuses a `std::vector` of the compiler's vector types.
  std::vector<R> reals_;
};

}  // namespace batchol::detail
