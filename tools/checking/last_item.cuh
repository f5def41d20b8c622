// Checks the results of a batch's last item, on the host.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <list>
#include <vector>

#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/warp.cuh>

#include "common/device_array.hpp"
#include "ops/recipe.cuh"

namespace batchol::tools {

/// Copies the last item, column-major; or if `adjoint`, its conjugate transpose.
template <Scalar T>
__global__ void gather_last(Batch<const T> batch, bool adjoint, T* copy) {
  const Matrix<const T> last = batch[batch.count() - 1];
  detail::for_each_in_grid(batch.rows() * batch.cols(), [&](std::int64_t e) {
    const std::int64_t row = e % batch.rows();
    const std::int64_t col = e / batch.rows();
    copy[e] = adjoint ? detail::conjugate(last(col, row)) : last(row, col);
  });
}

/// Whether an operation's recipe asks what `DeviceJudge` cannot answer.
constexpr bool is_judged_on_host(const Signature& takes) {
  return (takes.reals != Reals::none && takes.l != Use::written) || takes.pivots != Use::none || takes.w != Use::none ||
         (takes.l == Use::updated && takes.b != Use::none);
}

/// Whether a call takes factors, or its results are judged by them.
constexpr bool has_factors(const Signature& takes) {
  return takes.l == Use::read || takes.l == Use::updated || takes.reals == Reals::per_column;
}

/// Of real results it checks the last, and keeps what it expects, so it serves one input.
template <Recipe R, Scalar T>
class LastItemJudge {
 public:
  bool is_right(Inputs<T> in, const Operands<T>& out, Uplo uplo) {
    constexpr Signature takes = R::signature;
    if constexpr (takes.reals != Reals::none && !takes.weighted) {
      found_ =
          fetched(out.reals + (takes.reals == Reals::per_column ? in.b.count() * in.b.cols() : in.l.count()), 1)[0];
      if (tolerance_ > 0) return is_expected();
      if (takes.b != Use::none) in.b = in.b.block(0, in.b.cols() - 1, in.b.rows(), 1);
    }
    std::list<std::vector<T>> copies;
    const auto last = [&](Batch<const T> batch, bool wanted, Uplo triangle = Uplo::lower) {
      std::vector<T>& copy = copies.emplace_back(wanted ? gathered(batch, triangle) : std::vector<T>());
      return col_major(copy.data(), {.rows = batch.rows(), .cols = batch.cols(), .count = 1});
    };
    std::vector<int> pivots = fetched(out.pivots + (takes.pivots != Use::none ? in.a.count() * in.a.rows() : 0),
                                      takes.pivots != Use::none ? in.a.rows() : 0);
    std::vector<int> rank = fetched(out.rank + in.a.count(), takes.rank != Use::none ? 1 : 0);
    const Inputs<T> given = {last(in.a, takes.a != Use::none, uplo), last(in.l, has_factors(takes), uplo),
                             last(in.b, takes.b != Use::none),
                             last(in.x, takes.x == Use::read, takes.b == Use::none ? uplo : Uplo::lower)};
    return R::is_right(
        *this, given,
        Operands<T>{last(out.a, takes.a == Use::updated, uplo), last(out.l, takes.l == Use::updated, uplo),
                    last(out.b, false), nullptr, &found_, last(out.x, takes.x == Use::written),
                    last(out.w, takes.w != Use::none), pivots.data(), rank.data()});
  }

  template <std::invocable<std::int64_t> Ratio>
  static bool is_small(Ratio ratio) {
    return ratio(0) < 30;
  }

  template <std::invocable<std::int64_t, std::int64_t> Expected>
  bool expects(const double* /*reals*/, double tolerance, Expected expected) {
    tolerance_ = tolerance;
    expected_ = static_cast<double>(expected(0, 0));
    return is_expected();
  }

 private:
  [[nodiscard]] bool is_expected() const {
    return std::abs(found_ - expected_) <= tolerance_ * (1 + std::abs(expected_));
  }

  /// The `count` values before `end`.
  template <class Value>
  static std::vector<Value> fetched(const Value* end, std::int64_t count) {
    std::vector<Value> values(count);
    if (count > 0)
      check_cuda(cudaMemcpy(values.data(), end - count, sizeof(Value) * count, cudaMemcpyDeviceToHost),
                 "fetching a result");
    return values;
  }

  static std::vector<T> gathered(Batch<const T> batch, Uplo uplo) {
    const DeviceArray<T> copy(batch.rows() * batch.cols());
    launch<gather_last<T>>("check", detail::grid_for(batch.rows() * batch.cols(), nullptr), batch, uplo == Uplo::upper,
                           copy.get());
    return copy.download();
  }

  double found_ = 0, expected_ = 0;
  /// 0 until the result has been worked out.
  double tolerance_ = 0;
};

}  // namespace batchol::tools
