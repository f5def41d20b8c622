// Checks the real results of a batch's last item, on the host.
#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <vector>

#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/warp.cuh>

#include "common/device_array.hpp"
#include "ops/recipe.cuh"

namespace batchol::tools {

/// Copies the last item, column-major; or if `adjoint`, its conjugate transpose.
template <Scalar T>
__global__ void gather_last(Batch<const T> batch, bool adjoint, T* copy) {
  const Matrix<const T> last = batch[batch.count() - 1];
  detail::for_each_in_grid(batch.rows() * batch.cols(), [&](std::int64_t e) {
    const std::int64_t row = e % batch.rows();
    const std::int64_t col = e / batch.rows();
    copy[e] = adjoint ? detail::conjugate(last(col, row)) : last(row, col);
  });
}

/// A judge of the one result of the last item and its last right-hand side. It keeps what it expects, so it serves one
/// input.
template <Recipe R, Scalar T>
class LastItemJudge {
 public:
  bool is_right(const Inputs<T>& in, Operands<T> out, Uplo uplo) {
    const std::int64_t results = R::signature.reals == Reals::per_column ? in.b.count() * in.b.cols() : in.l.count();
    check_cuda(cudaMemcpy(&found_, out.reals + results - 1, sizeof(double), cudaMemcpyDeviceToHost),
               "fetching a result");
    if (tolerance_ == 0) {
      const Batch<const T> column = R::signature.b != Use::none ? in.b.block(0, in.b.cols() - 1, in.b.rows(), 1) : in.b;
      const Copy a(in.a, R::signature.a, uplo);
      const Copy l(in.l, R::signature.l, uplo);
      const Copy b(column, R::signature.b, Uplo::lower);
      R::is_right(*this, Inputs<T>{a.view, l.view, b.view}, out);
    }
    return std::abs(found_ - expected_) <= tolerance_ * (1 + std::abs(expected_));
  }

  template <std::invocable<std::int64_t, std::int64_t> Expected>
  bool expects(const double* /*reals*/, double tolerance, Expected expected) {
    tolerance_ = tolerance;
    expected_ = static_cast<double>(expected(0, 0));
    return true;
  }

 private:
  struct Copy {
    Copy(Batch<const T> batch, Use use, Uplo uplo)
        : elements(use != Use::none ? gathered(batch, uplo) : std::vector<T>()),
          view(col_major(elements.data(), {.rows = batch.rows(), .cols = batch.cols(), .count = 1})) {}

    std::vector<T> elements;
    Batch<const T> view;
  };

  static std::vector<T> gathered(Batch<const T> batch, Uplo uplo) {
    const DeviceArray<T> copy(batch.rows() * batch.cols());
    launch<gather_last<T>>("check", detail::grid_for(batch.rows() * batch.cols(), nullptr), batch, uplo == Uplo::upper,
                           copy.get());
    return copy.download();
  }

  double found_ = 0, expected_ = 0;
  /// 0 until the result has been worked out.
  double tolerance_ = 0;
};

}  // namespace batchol::tools
