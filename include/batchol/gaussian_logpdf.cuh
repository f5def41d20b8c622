// Logarithms of normal densities.
#pragma once

#include <batchol/ops/gaussian_logpdf/candidates.cuh>
#include <batchol/ops/gaussian_logpdf/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `out[b * x.cols() + j]` to log N(x; 0, A), for column j of item b of `x`. The triangle `options.uplo` of the
/// item of `a` holds A, or if `options.factored` its factor. One item of `a` may serve all of `x`. Neither is changed.
/// For complex scalars the normal distribution is the circular one.
///
/// `info` gets what `potrf` gives for each item of `a`, or what `trtri` gives for a factor. Where that is not 0, the
/// results are NaN.
template <class Policy = Automatic, Element E>
void gaussian_logpdf(Batch<E> a, detail::Input<E> x, detail::RealOutputFor<E> out, Pointer<int> info,
                     const GaussianOptions& options = {}) {
  detail::call<GaussianLogpdf, Policy>(options, a, x, out, info).run();
}

BATCHOL_DETAIL_COMPANIONS(gaussian_logpdf, GaussianLogpdf, (Element E),
                          (Batch<E> a, detail::Input<E> x, detail::RealOutputFor<E> out, Pointer<int> info,
                           const GaussianOptions& options = {}),
                          (a, x, out, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
