// potri's declaration. Its kernels are trtri's, told to go on to the product.
#pragma once

#include <string_view>

#include <batchol/ops/trtri/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `potri`.
struct PotriOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Writes the other triangle too, so that each item is the whole inverse.
  bool both_triangles = false;
};

/// The inverse from a Cholesky factor, as the first argument of `Kernel`, `label` and `candidates`.
struct Potri : detail::InverseSpec {
  static constexpr std::string_view name = "potri";

  template <Scalar T>
  static detail::Request<Potri, T> check(Batch<T> l, Pointer<int> info, const PotriOptions& options) {
    return detail::inverse_request<Potri>(l, info.get(), detail::common(options),
                                          detail::inverse_of_product(options.both_triangles));
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
