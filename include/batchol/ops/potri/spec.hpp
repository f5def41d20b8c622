// potri as selection sees it. Its kernels are trtri's, told to go on to the product.
#pragma once

#include <string_view>

#include <batchol/ops/trtri/spec.hpp>

namespace batchol {

/// The inverse from a Cholesky factor, as the first argument of `Kernel`, `label` and `candidates`.
struct Potri : detail::InverseSpec {
  static constexpr std::string_view name = "potri";
};

}  // namespace batchol
