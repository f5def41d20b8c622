// What NVRTC is given: every method of every collective, with nothing but `device.cuh` included.
#include <batchol/device.cuh>

namespace {

/// The group solves with its matrix of order `N`, twice over, and stores the factor.
template <class Cholesky, int N, batchol::Scalar T>
__device__ void use(T* a, T* b, double* logdet) {
  __shared__ typename Cholesky::TempStorage storage;
  const batchol::Matrix<T> matrix(a, N);
  Cholesky cholesky(storage);
  if (cholesky.potrf(matrix) != 0) return;
  cholesky.store(matrix);
  cholesky.potrs({b, N});
  cholesky.load_factor(matrix);
  cholesky.trsm({b + N, N});
  cholesky.trsm({b + N, N}, 1, /*adjoint=*/true);
  cholesky.update(batchol::device::sized<N, 2>(batchol::Matrix<T>(b, N)));
  cholesky.downdate(batchol::device::sized<N, 2>(batchol::Matrix<T>(b, N)));
  *logdet = cholesky.logdet();
}

using Complex = cuda::std::complex<float>;

}  // namespace

extern "C" __global__ void use_thread(Complex* a, Complex* b, double* logdet) {
  use<batchol::device::ThreadCholesky<Complex, 4>, 4>(a, b, logdet);
}

extern "C" __global__ void use_warp(double* a, double* b, double* logdet) {
  use<batchol::device::WarpCholesky<double, 24>, 24>(a, b, logdet);
}

extern "C" __global__ void use_block(float* a, float* b, double* logdet) {
  use<batchol::device::BlockCholesky<float, 64>, 64>(a, b, logdet);
}

extern "C" __global__ void use_blas(Complex* a) {
  using Blas = batchol::device::WarpBlas<>;
  __shared__ batchol::device::SmallMatrix<Complex, 6> held;
  const auto given = batchol::device::sized<6, 6>(batchol::Matrix<Complex>(a, 6));
  Blas::copy(held, given);
  Blas::multiply<batchol::device::Fill::hermitian>(held, held, batchol::device::adjoint(held));
  Blas::add_product(given, held, held);
  Blas::subtract_product(given, held, held);
}

extern "C" __global__ void use_gram(float* x, float* y, float* w) {
  using Gram = batchol::device::BlockGram<float, 16, 1>;
  __shared__ Gram::TempStorage storage;
  Gram gram(storage);
  gram.add_rows(100, batchol::Matrix<float>(x, 100), batchol::Matrix<float>(y, 100));
  if (gram.potrf() == 0) gram.solve({w, 16});
}
