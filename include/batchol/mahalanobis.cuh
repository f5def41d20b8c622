// Squared Mahalanobis distances from Cholesky factors.
#pragma once

#include <batchol/ops/mahalanobis/candidates.cuh>
#include <batchol/ops/mahalanobis/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `out[b * x.cols() + j]` to x^H A^-1 x, for column j of item b of `x`, where the item of `l` is A's factor in
/// the triangle `options.uplo`. One item of `l` may serve all of `x`, which is not changed; and one
/// vector may serve all of `l`, as a view with a stride of 0.
template <class Policy = Automatic, Element E>
void mahalanobis(Batch<E> l, detail::Input<E> x, detail::RealOutputFor<E> out, const Options& options = {}) {
  detail::call<Mahalanobis, Policy>(options, l, x, out).run();
}

BATCHOL_DETAIL_COMPANIONS(mahalanobis, Mahalanobis, (Element E),
                          (Batch<E> l, detail::Input<E> x, detail::RealOutputFor<E> out, const Options& options = {}),
                          (l, x, out))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
