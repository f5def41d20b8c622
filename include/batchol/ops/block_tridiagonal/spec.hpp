// The declarations of block_tridiagonal_potrf and block_tridiagonal_potrs, and what block_tridiagonal_posv shares with
// them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include <batchol/checks/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/ops/block_tridiagonal/problem.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

namespace detail {

struct TridiagonalSpec {
  template <Scalar T>
  using Problem = TridiagonalProblem<T>;

  static constexpr std::array keys = {order_key(3), Key{.name = "blocks"}, Key{.name = "nrhs"}, batch_key};

  template <Scalar T>
  static constexpr Cell cell(const Problem<T>& problem) {
    return {problem.d.rows(), problem.blocks, std::max<std::int64_t>(problem.b.cols(), 1), problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return BatchAccess::geometry(problem.d).empty();
  }

  /// Enough to work in parallel along one system, however long.
  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& problem) {
    constexpr std::size_t for_lists = 64;
    return problem.blocks * 2 * (for_lists + sizeof(T) * problem.d.rows() * (problem.d.rows() + 3 * problem.b.cols()));
  }

 protected:
  /// Checks the shapes of the matrix. The problem has no right-hand sides yet.
  template <Scalar T>
  static Problem<T> matrix_of(std::string_view call, Batch<T> d, Batch<T> e, std::int64_t blocks, int* info,
                              const Options& options) {
    const Checks check(call);
    check.square("d", d);
    if (is_mixed(d) || is_mixed(e))
      reject(call, is_mixed(d) ? "d" : "e", " has mixed sizes; expected blocks of one order and one ld");
    const std::int64_t most = std::numeric_limits<int>::max() / std::max<std::int64_t>(d.rows(), 2);
    if (blocks < 1 || blocks > most)
      reject(call, "blocks is ", blocks, "; expected 1 to ", most, ", so that an int counts a system's rows");
    if (d.count() % blocks != 0) reject(call, "d has ", d.count(), " items; expected a multiple of blocks, ", blocks);
    check.extent("e", e.count(), "items", d.count() / blocks * (blocks - 1), "one fewer than d has for each system");
    if (e.count() > 0) {
      check.extent("e", e.rows(), "rows", d.rows(), "as d has");
      check.extent("e", e.cols(), "cols", d.cols(), "as d has");
    }
    check.numbered_alike("d", d, "e", e);
    return {lower_view(d, options.uplo),
            lower_view(e, options.uplo),
            d.block(0, 0, d.rows(), 0),
            static_cast<int>(blocks),
            info,
            options.stream,
            options.uplo == Uplo::upper};
  }

  /// The same for a call that overwrites it.
  template <Scalar T>
  static Problem<T> written_matrix_of(std::string_view call, Batch<T> d, Batch<T> e, std::int64_t blocks, int* info,
                                      const Options& options) {
    const Problem<T> problem = matrix_of(call, d, e, blocks, info, options);
    Checks(call).writable("d", d);
    Checks(call).writable("e", e);
    return problem;
  }

  template <Scalar T>
  static Problem<T> with_rhs(std::string_view call, Problem<T> problem, Batch<T> b) {
    const Checks check(call);
    check.extent("b", b.rows(), "rows", problem.d.rows(), "the order of the blocks");
    check.extent("b", b.count(), "items", problem.d.count(), "as d has");
    if (is_mixed(b)) reject(call, "b has mixed sizes; expected items of one shape and one ld");
    check.numbered_alike("d", problem.d, "b", b);
    check.writable("b", b);
    problem.y = problem.b = b;
    return problem;
  }
};

}  // namespace detail

/// The factorization of block tridiagonal matrices, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct BlockTridiagonalPotrf : detail::TridiagonalSpec {
  static constexpr std::string_view name = "block_tridiagonal_potrf";
  static constexpr std::array last_resort = {Tiny::name, Cta::name, Composed::name};

  template <Scalar T>
  static detail::Request<BlockTridiagonalPotrf, T> check(Batch<T> d, Batch<T> e, std::int64_t blocks, Pointer<int> info,
                                                         const Options& options) {
    const Problem<T> problem = written_matrix_of(name, d, e, blocks, info.get(), options);
    return {problem, {{{"d", d}, {"e", e}, {"info", info.get(), problem.count()}}}};
  }
};

/// The solve with such a factor, likewise.
struct BlockTridiagonalPotrs : detail::TridiagonalSpec {
  static constexpr std::string_view name = "block_tridiagonal_potrs";
  static constexpr std::array last_resort = {Cta::name, Composed::name};

  template <Scalar T>
  static detail::Request<BlockTridiagonalPotrs, T> check(detail::Input<T> d, detail::Input<T> e, Batch<T> b,
                                                         std::int64_t blocks, const Options& options) {
    using detail::BatchAccess;
    return {
        with_rhs(name,
                 matrix_of(name, BatchAccess::as_mutable(d), BatchAccess::as_mutable(e), blocks, nullptr, options), b),
        {{{"d", d}, {"e", e}, {"b", b}}}};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return detail::BatchAccess::geometry(problem.b).empty();
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
