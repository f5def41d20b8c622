// The gradients of the logarithms of normal densities.
#pragma once

#include <batchol/ops/gaussian_logpdf/candidates.cuh>
#include <batchol/ops/gaussian_logpdf/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `a_bar` and `x_bar` to the gradients of `a` and `x`, where `out_bar` is that of what `gaussian_logpdf` gives
/// for them. All of `a_bar` is written: it is Hermitian, or for a factor zero in the other triangle. A covariance's
/// gradient is summed over all the points that it serves.
///
/// A point whose `out_bar` is 0 has the gradient 0, and adds nothing. The other points of a covariance that fails give
/// NaN.
template <class Policy = Automatic, Scalar T>
void gaussian_logpdf_backward(detail::Input<T> a, detail::Input<T> x, RealInput<Real<T>> out_bar, Batch<T> a_bar,
                              Batch<T> x_bar, const GaussianOptions& options = {}) {
  detail::call<GaussianLogpdfBackward, Policy>(options, a, x, out_bar, a_bar, x_bar).run();
}

BATCHOL_DETAIL_COMPANIONS(gaussian_logpdf_backward, GaussianLogpdfBackward, (Scalar T),
                          (detail::Input<T> a, detail::Input<T> x, RealInput<Real<T>> out_bar, Batch<T> a_bar,
                           Batch<T> x_bar, const GaussianOptions& options = {}),
                          (a, x, out_bar, a_bar, x_bar))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
