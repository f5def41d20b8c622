// Batched least squares.
#pragma once

#include <batchol/ops/least_squares/candidates.cuh>
#include <batchol/ops/least_squares/host.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets each n x k item of `w` to (X^H X + `options.ridge` I)^-1 X^H Y, for the m x n item of `x` and the m x k item of
/// `y`, which are not changed. The result is as accurate as that of a QR factorization.
///
/// `info[b]` is 0, or the 1-based index of a column of X that is not finite or, with no ridge, depends on those before
/// it to working precision. That item of `w` is then NaN.
template <class Policy = Automatic, Scalar T>
void least_squares(detail::Input<T> x, detail::Input<T> y, Batch<T> w, Pointer<int> info,
                   const LeastSquaresOptions& options = {}) {
  detail::call<LeastSquares, Policy>(options, x, y, w, info).run();
}

BATCHOL_DETAIL_COMPANIONS(least_squares, LeastSquares, (Scalar T),
                          (detail::Input<T> x, detail::Input<T> y, Batch<T> w, Pointer<int> info,
                           const LeastSquaresOptions& options = {}),
                          (x, y, w, info))

/// The same, where item b's ridge is `options.ridge` + `ridges[b]`. If `ridges[b]` is negative or not finite, `info[b]`
/// is 1.
template <class Policy = Automatic, Scalar T>
void least_squares(detail::Input<T> x, detail::Input<T> y, RealInput<Real<T>> ridges, Batch<T> w, Pointer<int> info,
                   const LeastSquaresOptions& options = {}) {
  detail::call<LeastSquares, Policy>(options, x, y, ridges, w, info).run();
}

BATCHOL_DETAIL_QUERIES(least_squares, LeastSquares, (Scalar T),
                       (detail::Input<T> x, detail::Input<T> y, RealInput<Real<T>> ridges, Batch<T> w,
                        Pointer<int> info, const LeastSquaresOptions& options = {}),
                       (x, y, ridges, w, info))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
