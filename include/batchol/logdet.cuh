// Log-determinants from Cholesky factors.
#pragma once

#include <batchol/ops/logdet/spec.hpp>
#include <batchol/ops/reduce/candidates.cuh>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `out[b]` to log det A, where item b of `l` is A's factor: twice the sum, in `double`, of the logarithms of its
/// diagonal. A failed factor gives NaN, and one of order 0 gives 0.
template <class Policy = Automatic, Element E>
void logdet(Batch<E> l, detail::RealOutputFor<E> out, const Options& options = {}) {
  detail::call<Logdet, Policy>(options, l, out).run();
}

BATCHOL_DETAIL_COMPANIONS(logdet, Logdet, (Element E),
                          (Batch<E> l, detail::RealOutputFor<E> out, const Options& options = {}), (l, out))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
