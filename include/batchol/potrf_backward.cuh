// Batched gradients of the Cholesky factorization.
#pragma once

#include <batchol/ops/potrf_backward/candidates.cuh>
#include <batchol/ops/potrf_backward/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets both triangles of each item of `a_bar` to the gradient of A, where `l` holds A's factor and `l_bar` the
/// factor's gradient, each in the triangle `options.uplo`. For a lower factor that is the Hermitian part of L^-H
/// Phi(L^H L_bar) L^-1, where Phi keeps the lower triangle and halves the diagonal.
template <class Policy = Automatic, Scalar T>
void potrf_backward(detail::Input<T> l, detail::Input<T> l_bar, Batch<T> a_bar, const Options& options = {}) {
  detail::call<PotrfBackward, Policy>(options, l, l_bar, a_bar).run();
}

BATCHOL_DETAIL_COMPANIONS(potrf_backward, PotrfBackward, (Scalar T),
                          (detail::Input<T> l, detail::Input<T> l_bar, Batch<T> a_bar, const Options& options = {}),
                          (l, l_bar, a_bar))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
