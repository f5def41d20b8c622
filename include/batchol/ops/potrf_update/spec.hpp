// potrf_update's declaration.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <batchol/checks/checks.hpp>
#include <batchol/core/options.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `potrf_update`.
struct UpdateOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Takes X X^H away, in place of adding it.
  bool downdate = false;
};

namespace detail {

/// The lower triangle of each item of `l` takes in the columns of the item of `x`, or their conjugates.
template <Scalar T>
struct UpdateProblem {
  Batch<T> l;
  Batch<const T> x;
  int* info;
  cudaStream_t stream;
  bool downdate;
  ConjugateIf maybe_conj;
  std::size_t scratch_budget = 0;

  __host__ __device__ constexpr std::int64_t count() const { return l.count(); }

  /// -1 if the order or an `ld` is out of range.
  __host__ __device__ int order(std::int64_t item) const {
    const int n = l.order(item);
    return x.holds(item, n, x.cols()) ? n : -1;
  }

  /// An item's vectors from column `first` on and row `top` down, as a function of their row and column.
  __host__ __device__ auto vectors(std::int64_t item, int top, std::int64_t first) const {
    return [stored = x[item], as_taken = maybe_conj, top, first](int row, int col) {
      return as_taken(stored(top + row, first + col));
    };
  }

  [[nodiscard]] UpdateProblem slice(std::int64_t first, std::int64_t items) const {
    return {l.slice(first, items), x.slice(first, items), info + first, stream, downdate, maybe_conj, scratch_budget};
  }
};

}  // namespace detail

/// The update of a factor, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct PotrfUpdate {
  static constexpr std::string_view name = "potrf_update";

  template <Scalar T>
  using Problem = detail::UpdateProblem<T>;

  static constexpr std::array keys = {detail::order_key(2), detail::Key{.name = "nrhs"}, detail::batch_key};
  static constexpr std::array last_resort = {Tiny::name, Wavefront<>::name, Sweep<>::name};

  template <Scalar T>
  static detail::Request<PotrfUpdate, T> check(Batch<T> l, detail::Input<T> x, Pointer<int> info,
                                               const UpdateOptions& options) {
    constexpr detail::Checks check(name);
    check.solvable("l", l, "x", x);
    check.extent("x", x.count(), "items", l.count(), "as l has");
    check.writable("l", l);
    return {{detail::lower_view(l, options.uplo),
             x,
             info.get(),
             options.stream,
             options.downdate,
             {options.uplo == Uplo::upper}},
            {{{"l", l}, {"x", x}, {"info", info.get(), l.count()}}}};
  }

  template <Scalar T>
  static constexpr detail::Cell cell(const Problem<T>& problem) {
    return {problem.l.rows(), problem.x.cols() > 0 ? problem.x.cols() : 1, problem.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return problem.l.rows() == 0 || problem.count() == 0;
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
