// A step of many Kalman filters in one kernel, in covariance form and in square-root form. `Lanes` lanes take each
// filter, whose state has `N` entries and whose measurement has `M`.
#pragma once

#include <batchol/core/batch.hpp>
#include <batchol/device.cuh>

namespace kalman {

using batchol::device::adjoint;
using batchol::device::Fill;
using batchol::device::sized;
using batchol::device::SmallMatrix;

inline constexpr int threads = 64;

/// x' = F x + noise of covariance Q, and z = H x' + noise of covariance R. The state's covariance is P. In square-root
/// form, `q`, `r` and both `p` are lower Cholesky factors, with zeros above. The filters fill whole blocks.
struct Step {
  batchol::Batch<float> f, q, h, r, z, x, p, next_x, next_p;
};

template <int N, int M, int Lanes>
__global__ void __launch_bounds__(threads) covariance_step(Step step) {
  using Blas = batchol::device::WarpBlas<Lanes>;
  using Cholesky = batchol::device::WarpCholesky<float, M, Lanes>;
  __shared__ struct {
    SmallMatrix<float, N> f, p, fp;
    SmallMatrix<float, M, N> h, w;
    SmallMatrix<float, M> s;
    SmallMatrix<float, N, 1> x;
    SmallMatrix<float, M, 1> y;
    typename Cholesky::TempStorage factor;
  } storage[threads / Lanes];
  auto& [f, p, fp, h, w, s, x, y, factor] = storage[threadIdx.x / Lanes];
  const unsigned i = (blockIdx.x * threads + threadIdx.x) / Lanes;

  // x = F x, and P = F P F' + Q.
  Blas::copy(f, sized<N, N>(step.f[i]));
  Blas::copy(p, sized<N, N>(step.p[i]));
  Blas::multiply(x, f, sized<N, 1>(step.x[i]));
  Blas::multiply(fp, f, p);
  Blas::copy(p, sized<N, N>(step.q[i]));
  Blas::template add_product<Fill::hermitian>(p, fp, adjoint(f));

  // y = z - H x, and S = H P H' + R.
  Blas::copy(h, sized<M, N>(step.h[i]));
  Blas::copy(y, sized<M, 1>(step.z[i]));
  Blas::subtract_product(y, h, x);
  Blas::multiply(w, h, p);
  Blas::template multiply<Fill::lower>(s, w, adjoint(h));

  // With S = L L' and W = L^-1 H P: x += W' L^-1 y, and P -= W' W. A failure gives NaN.
  Cholesky cholesky(factor);
  cholesky.potrf([s = s.view(), r = step.r[i]](int row, int col) { return s(row, col) + r(row, col); });
  cholesky.trsm(w.view(), N);
  cholesky.trsm(y.view());
  Blas::add_product(x, adjoint(w), y);
  Blas::template subtract_product<Fill::hermitian>(p, adjoint(w), w);
  Blas::copy(sized<N, 1>(step.next_x[i]), x);
  Blas::copy(sized<N, N>(step.next_p[i]), p);
}

/// A block of a factor, from (`top`, `left`) on, with zeros above the factor's diagonal.
template <int Rows, int Cols, class Cholesky>
__device__ auto block_of(const Cholesky& factor, int top, int left) {
  return sized<Rows, Cols>(
      [=](int row, int col) { return left + col <= top + row ? factor(top + row, left + col) : 0; });
}

/// No covariance is ever formed, so precise sensors cannot make one indefinite.
template <int N, int M, int Lanes>
__global__ void __launch_bounds__(threads) square_root_step(Step step) {
  using Blas = batchol::device::WarpBlas<Lanes>;
  using Prior = batchol::device::WarpCholesky<float, N, Lanes>;
  using Joint = batchol::device::WarpCholesky<float, M + N, Lanes>;
  __shared__ struct {
    SmallMatrix<float, N> f, s;
    SmallMatrix<float, M, N> h;
    SmallMatrix<float, N, 1> x;
    SmallMatrix<float, M, 1> y;
    typename Prior::TempStorage first;
    typename Joint::TempStorage second;
  } storage[threads / Lanes];
  auto& [f, s, h, x, y, first, second] = storage[threadIdx.x / Lanes];
  const unsigned i = (blockIdx.x * threads + threadIdx.x) / Lanes;

  // x = F x, and S S' = Q + (F S)(F S)'.
  Blas::copy(f, sized<N, N>(step.f[i]));
  Blas::copy(s, sized<N, N>(step.p[i]));
  Blas::multiply(x, f, sized<N, 1>(step.x[i]));
  Blas::multiply(s, f, s);
  Prior prior(first);
  prior.load_factor(step.q[i]);
  prior.update(s);
  Blas::copy(s, block_of<N, N>(prior, 0, 0));

  // y = z - H x. The joint covariance of (y, x) is diag(R, 0) + [H S; S] [H S; S]', and its factor is [L 0; K S].
  Blas::copy(h, sized<M, N>(step.h[i]));
  Blas::copy(y, sized<M, 1>(step.z[i]));
  Blas::subtract_product(y, h, x);
  Blas::multiply(h, h, s);
  Joint joint(second);
  joint.load_factor([r = step.r[i]](int row, int col) { return row < M ? r(row, col) : 0; });
  joint.update(sized<M + N, N>(
      [hs = h.view(), s = s.view()](int row, int col) { return row < M ? hs(row, col) : s(row - M, col); }));

  // x += K L^-1 y.
  Prior innovation(first, M);
  innovation.load_factor(block_of<M, M>(joint, 0, 0));
  innovation.trsm(y.view());
  Blas::add_product(x, block_of<N, M>(joint, M, 0), y);
  Blas::copy(sized<N, 1>(step.next_x[i]), x);
  Blas::copy(sized<N, N>(step.next_p[i]), block_of<N, N>(joint, M, M));
}

}  // namespace kalman
