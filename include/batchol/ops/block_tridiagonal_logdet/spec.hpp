// block_tridiagonal_logdet's declaration.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/core/real_output.hpp>
#include <batchol/ops/block_tridiagonal_posv/spec.hpp>
#include <batchol/ops/reduce/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

template <Scalar T>
struct TridiagonalLogdetProblem : TridiagonalProblem<T> {
  RealOutput<Real<T>> out;
};

/// Any order of elimination leaves a factor's diagonal blocks in `d`. This reduces their diagonals.
template <Scalar T>
struct TridiagonalLogdetJob : SumOfEachItem<double> {
  TridiagonalLogdetProblem<T> problem;

  __host__ __device__ std::int64_t segments() const { return problem.count(); }
  __host__ __device__ std::int64_t length(std::int64_t /*system*/) const { return longest(); }
  __host__ __device__ std::int64_t longest() const { return problem.blocks * problem.order(); }
  __host__ __device__ double term(std::int64_t system, std::int64_t row) const {
    const auto [before, k] = divided(static_cast<unsigned>(row), problem.order());
    return std::log(wide_magnitude(problem.diagonal(system, before + 1)(k, k)));
  }
  __host__ __device__ void finish(std::int64_t system, double sum) const {
    problem.out.set(system, problem.has_failed(system) ? quiet_nan : 2 * sum);
  }
};

}  // namespace detail

/// Log-determinants of block tridiagonal matrices, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct BlockTridiagonalLogdet : detail::TridiagonalSpec {
  static constexpr std::string_view name = "block_tridiagonal_logdet";
  static constexpr std::array last_resort = {Composed::name};

  template <Scalar T>
  using Problem = detail::TridiagonalLogdetProblem<T>;

  template <Scalar T>
  static detail::Request<BlockTridiagonalLogdet, T> check(Batch<T> d, Batch<T> e, std::int64_t blocks,
                                                          RealOutput<Real<T>> out, Pointer<int> info,
                                                          const Options& options) {
    const Problem<T> problem = {written_matrix_of(name, d, e, blocks, info.get(), options), out};
    return {problem, {{{"d", d}, {"e", e}, {"out", out, problem.count()}, {"info", info.get(), problem.count()}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
