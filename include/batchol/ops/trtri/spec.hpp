// trtri's declaration. Its kernels serve potri too.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include <cuda_runtime_api.h>

#include <batchol/checks/checks.hpp>
#include <batchol/core/batch.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `trtri`.
struct TrtriOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// The diagonal counts as ones, and is neither read nor written.
  bool unit_diagonal = false;
};

/// What replaces a triangle L.
enum class Inverse {
  of_triangle,       ///< W = L^-1.
  of_product,        ///< The lower triangle of W^H W.
  of_product_whole,  ///< All of W^H W.
};

/// A checked call of `trtri` or `potri`, on the lower triangle of each item of `l`. As for `potrf`, a call for the
/// upper triangle arrives as the transposed view.
///
/// A kernel works W out by rows, from W L = I: it is that residual which bounds the residual of W^H W.
template <Scalar T>
struct InverseProblem {
  Batch<T> l;
  /// Becomes 0, or the 1-based index of the first diagonal entry that is zero or not finite; that item is not written,
  /// and nor is one whose `order()` is -1, which becomes its `info`.
  int* info;
  cudaStream_t stream;
  Inverse wanted = Inverse::of_triangle;
  /// The scratch that a kernel should keep within, if it can.
  std::size_t scratch_budget = 0;
  /// Whether the diagonal of L counts as ones, and must be neither read nor written. Only for `of_triangle`.
  bool unit_diagonal = false;
  /// Only within `poinv`: if not null, the leading dimensions of the matrices that `l` has the factors of.
  const int* source_lds = nullptr;

  __host__ __device__ int order(std::int64_t item) const {
    const int n = l.order(item);
    return source_lds != nullptr && source_lds[item] < n ? -1 : n;
  }

  __host__ __device__ constexpr std::int64_t count() const { return l.count(); }

  __host__ __device__ detail::Strided<T> triangle(std::int64_t item) const {
    return detail::strided(l[item], unit_diagonal);
  }

  /// The same call for `items` items, from `first` on.
  [[nodiscard]] InverseProblem slice(std::int64_t first, std::int64_t items) const {
    return {l.slice(first, items),
            info + first,
            stream,
            wanted,
            scratch_budget,
            unit_diagonal,
            source_lds != nullptr ? source_lds + first : nullptr};
  }
};

namespace detail {

constexpr Inverse inverse_of_product(bool both_triangles) {
  return both_triangles ? Inverse::of_product_whole : Inverse::of_product;
}

template <Scalar T>
__host__ __device__ bool is_singular(T diagonal) {
  return diagonal == T(0) || !is_finite(diagonal);
}

template <class Op, Scalar T>
Request<Op, T> inverse_request(Batch<T> l, int* info, const Options& options, Inverse wanted) {
  Checks(Op::name).square_output("l", l);
  return {{lower_view(l, options.uplo), info, options.stream, wanted}, {{{"l", l}, {"info", info, l.count()}}}};
}

/// What the specs of `trtri` and `potri` share.
struct InverseSpec {
  template <Scalar T>
  using Problem = InverseProblem<T>;

  static constexpr std::array keys = {order_key(3), batch_key};
  static constexpr std::array last_resort = {Tiny::name, Tiled<>::name};

  template <Scalar T>
  static constexpr Cell cell(const Problem<T>& problem) {
    return {problem.l.rows(), problem.l.count()};
  }

  template <Scalar T>
  static constexpr bool is_empty(const Problem<T>& problem) {
    return BatchAccess::geometry(problem.l).empty();
  }

  template <Scalar T>
  static constexpr std::size_t item_scratch_bytes(const Problem<T>& /*problem*/) {
    return 0;
  }
};

template <class Op>
concept InverseOperation = std::derived_from<Op, InverseSpec>;

}  // namespace detail

/// The inverse of a triangle, as the first argument of `Kernel`, `label` and `candidates`.
struct Trtri : detail::InverseSpec {
  static constexpr std::string_view name = "trtri";

  template <Scalar T>
  static detail::Request<Trtri, T> check(Batch<T> l, Pointer<int> info, const TrtriOptions& options) {
    detail::Request<Trtri, T> request =
        detail::inverse_request<Trtri>(l, info.get(), detail::common(options), Inverse::of_triangle);
    request.problem.unit_diagonal = options.unit_diagonal;
    return request;
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
