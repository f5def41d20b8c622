// How well factors reproduce their matrices.
#pragma once

#include <batchol/ops/potrf_residual/spec.hpp>
#include <batchol/ops/reduce/candidates.cuh>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `out[b]` to item b's backward error |L L^H - A|_F / (|A|_F e), where e is half the machine epsilon, from the
/// triangles `options.uplo`. It is worked out in about twice the precision. A healthy factor gives a few, and a failed
/// one NaN.
template <class Policy = Automatic, Element E>
void potrf_residual(Batch<E> a, detail::Input<E> l, detail::RealOutputFor<E> out, const Options& options = {}) {
  detail::call<PotrfResidual, Policy>(options, a, l, out).run();
}

BATCHOL_DETAIL_COMPANIONS(potrf_residual, PotrfResidual, (Element E),
                          (Batch<E> a, detail::Input<E> l, detail::RealOutputFor<E> out, const Options& options = {}),
                          (a, l, out))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
