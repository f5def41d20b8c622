// The operands to time any operation on: made, restored and checked on the device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <batchol/runtime/launch.cuh>

#include "checking/device_judge.cuh"
#include "checking/last_item.cuh"
#include "common/device_array.hpp"
#include "ops/potrf.cuh"
#include "timing/case.hpp"
#include "timing/covariance.hpp"

namespace batchol::tools {

inline constexpr int workload_threads = 256;

template <Scalar T>
__global__ void fill_covariances(Batch<T> a) {
  const int n = static_cast<int>(a.rows());
  const std::int64_t warps = std::int64_t{gridDim.x} * workload_threads / 32;
  for (std::int64_t line = (blockIdx.x * workload_threads + threadIdx.x) / 32; line < a.count() * n; line += warps) {
    const std::int64_t item = line / n;
    const std::int64_t col = line % n;
    const int order = a.order(item);
    for (std::int64_t row = threadIdx.x % 32; row < order && col < order; row += 32)
      a[item](row, col) = covariance<T>(n, item, row, col);
  }
}

template <Scalar T>
__global__ void fill_rhs(Batch<T> b, bool identity) {
  detail::for_each_in_grid(b.count() * b.rows() * b.cols(), [&](std::int64_t e) {
    const std::int64_t row = e % b.rows();
    const std::int64_t col = e / b.rows() % b.cols();
    T value = noise(2 * e);
    if constexpr (ComplexScalar<T>) value.imag(noise(2 * e + 1));
    b[e / b.rows() / b.cols()](row, col) = identity ? T(row == col ? 1 : 0) : value;
  });
}

template <std::same_as<double> Weight>
__global__ void fill_weights(Weight* weights, Case shape) {
  detail::for_each_in_grid(shape.count * shape.nrhs, [&](std::int64_t e) { weights[e] = weight_of(e % shape.nrhs); });
}

/// Sets `*found` if any `info` is not 0.
template <std::same_as<int> Status>
__global__ void find_failure(const Status* info, std::int64_t count, int* found) {
  detail::for_each_in_grid(count, [&](std::int64_t item) {
    if (info[item] != 0) *found = 1;
  });
}

template <Scalar T>
Operands<T> tridiagonal_operands(const Case& shape, T* d, T* e, T* b, int* info) {
  const Batch<T> diagonal = shape.packing.view(d, shape.n, shape.n, shape.count * shape.blocks);
  return {.a = diagonal,
          .l = diagonal,
          .b = shape.packing.view(b, shape.n, shape.nrhs, diagonal.count()),
          .info = info,
          .reals = nullptr,
          .x = shape.packing.view(e, shape.n, shape.n, diagonal.count() - shape.count),
          .blocks = shape.blocks};
}

/// A case's operands with no memory behind them, for sizing and explaining.
template <Scalar T>
Operands<T> shapes_of(const Case& shape, const Signature& signature = {.b = Use::read}) {
  if (signature.in_blocks()) return tridiagonal_operands<T>(shape, nullptr, nullptr, nullptr, nullptr);
  const Batch<T> square = shape.packing.view<T>(nullptr, shape.n, shape.n, shape.matrices());
  const auto view = [&](std::int64_t rows, std::int64_t cols) {
    return shape.packing.view<T>(nullptr, rows, cols, shape.count);
  };
  return {square,
          square,
          view(shape.rows(), shape.nrhs),
          nullptr,
          nullptr,
          view(shape.rows(), shape.n),
          view(shape.n, signature.b != Use::none ? shape.nrhs : shape.n)};
}

/// Covariance matrices with both triangles filled, their factors, and right-hand sides, as the recipe `R` takes them.
template <Recipe R, Scalar T>
class Workload {
  static_assert(!R::signature.in_blocks(), "include timing/tridiagonal_workload.cuh");

 public:
  void prepare(const Case& shape) {
    const bool alike =
        shape.n == case_.n && shape.packing == case_.packing && (!needs_factors || shape.uplo == case_.uplo);
    const bool filled =
        alike && (shape.packing.interleaved ? shape.matrices() == filled_ : shape.matrices() <= filled_);
    case_ = shape;
    last_item_ = LastItemJudge<R, T>();
    info_.reserve(shape.count);
    reals_.reserve(R::signature.reals != Reals::none ? reals() : 0);
    if (R::signature.weighted) launch<fill_weights<double>>("fill", filling(reals()), reals_.get(), shape);
    b_.reserve(R::signature.b, R::signature.b != Use::none, rhs_elements());
    if (R::signature.b != Use::none)
      launch<fill_rhs<T>>("fill", filling(rhs_elements()), rhs(b_.original), shape.identity);
    x_.reserve(R::signature.x, R::signature.x == Use::read, x_elements());
    if (R::signature.x == Use::read) launch<fill_rhs<T>>("fill", filling(x_elements()), tall(x_.original), false);
    w_.reserve(R::signature.w, false, w_elements());
    pivots_.reserve(R::signature.pivots != Use::none ? shape.n * shape.count : 0);
    if (filled) return;

    filled_ = 0;
    a_.reserve(R::signature.a, true, square_elements());
    l_.reserve(R::signature.l, needs_factors, square_elements());
    launch<fill_covariances<T>>("fill", filling(square_elements()), squares(a_.original));
    if (needs_factors) {
      potrf(squares(a_.original), squares(l_.original), info_,
            {.uplo = shape.uplo, .choice = "native", .zero_other = true});
    }
    filled_ = shape.matrices();
  }

  [[nodiscard]] const Case& shape() const { return case_; }

  [[nodiscard]] Inputs<T> inputs() const {
    return {squares(a_.original), squares(l_.original), rhs(b_.original), tall(x_.original)};
  }

  [[nodiscard]] Operands<T> operands() const {
    return {squares(a_.given(R::signature.a)),
            squares(l_.given(R::signature.l)),
            rhs(b_.given(R::signature.b)),
            info_.get(),
            reals_.get(),
            tall(x_.given(R::signature.x)),
            case_.packing.view(w_.working.get(), case_.n, w_cols(), case_.count),
            pivots_.get()};
  }

  /// Puts back what the call updates, and spoils what it only writes.
  void restore() const {
    a_.restore(R::signature.a, square_elements());
    l_.restore(R::signature.l, square_elements());
    b_.restore(R::signature.b, rhs_elements());
    x_.restore(R::signature.x, x_elements());
    w_.restore(R::signature.w, w_elements());
    if (reals_.size() > 0 && !R::signature.weighted)
      check_cuda(cudaMemsetAsync(reals_.get(), 0xff, sizeof(double) * reals()), "spoiling results");
    if (R::signature.info)
      check_cuda(cudaMemsetAsync(info_.get(), 0xff, sizeof(int) * case_.matrices()), "spoiling info");
  }

  void run(std::string_view choice = {}) const { tools::run<R>(operands(), {.uplo = case_.uplo, .choice = choice}); }

  [[nodiscard]] std::string_view choice(std::string_view pin = {}) const {
    return explain<R>(operands(), {.uplo = case_.uplo, .choice = pin}).choice;
  }

  /// Whether every `info` is 0, and the results are right: all, or about `sample` of them. Some operations have only
  /// the last checked.
  [[nodiscard]] bool is_right(std::int64_t sample = std::numeric_limits<std::int64_t>::max()) const {
    judge_.uplo = case_.uplo;
    judge_.sample = sample;
    if (R::signature.info && !none_failed()) return false;
    if constexpr (is_judged_on_host(R::signature)) {
      return last_item_.is_right(inputs(), operands(), case_.uplo);
    } else {
      return R::is_right(judge_, inputs(), operands());
    }
  }

 private:
  static constexpr bool needs_factors = has_factors(R::signature);

  static LaunchConfig filling(std::size_t elements) {
    return {.blocks = static_cast<std::int64_t>(std::min<std::size_t>(elements / workload_threads + 1, 2048)),
            .threads = workload_threads};
  }

  /// An operand, and the copy that a call which writes it is given.
  struct Copies {
    DeviceArray<T> original, working;

    static bool writes(Use use) { return use == Use::updated || use == Use::written; }

    void reserve(Use use, bool has_original, std::size_t elements) {
      if (has_original) original.reserve(elements);
      if (writes(use)) working.reserve(elements);
    }
    [[nodiscard]] const DeviceArray<T>& given(Use use) const { return writes(use) ? working : original; }
    void restore(Use use, std::size_t elements) const {
      const std::size_t bytes = sizeof(T) * elements;
      if (use == Use::written) check_cuda(cudaMemsetAsync(working.get(), 0xff, bytes), "spoiling a result");
      if (use != Use::updated) return;
      check_cuda(cudaMemcpyAsync(working.get(), original.get(), bytes, cudaMemcpyDeviceToDevice), "restoring input");
    }
  };

  [[nodiscard]] std::size_t reals() const { return case_.count * std::max<std::int64_t>(case_.nrhs, 1); }
  [[nodiscard]] std::size_t square_elements() const {
    return case_.packing.elements(case_.n, case_.n, case_.matrices());
  }
  [[nodiscard]] std::size_t rhs_elements() const {
    return case_.packing.elements(case_.rows(), case_.nrhs, case_.count);
  }
  [[nodiscard]] std::size_t x_elements() const { return case_.packing.elements(case_.rows(), case_.n, case_.count); }
  [[nodiscard]] std::int64_t w_cols() const { return R::signature.b != Use::none ? case_.nrhs : case_.n; }
  [[nodiscard]] std::size_t w_elements() const { return case_.packing.elements(case_.n, w_cols(), case_.count); }
  [[nodiscard]] Batch<T> tall(const DeviceArray<T>& array) const {
    return case_.packing.view(array.get(), case_.rows(), case_.n, case_.count);
  }
  [[nodiscard]] Batch<T> squares(const DeviceArray<T>& array) const {
    return case_.packing.view(array.get(), case_.n, case_.n, case_.matrices());
  }
  [[nodiscard]] Batch<T> rhs(const DeviceArray<T>& array) const {
    return case_.packing.view(array.get(), case_.rows(), case_.nrhs, case_.count);
  }

  [[nodiscard]] bool none_failed() const {
    check_cuda(cudaMemsetAsync(found_.get(), 0, sizeof(int)), "clearing a flag");
    launch<find_failure<int>>("check", detail::grid_for(case_.matrices(), nullptr), info_.get(), case_.matrices(),
                              found_.get());
    return found_.download()[0] == 0;
  }

  Case case_;
  /// The matrices that are ready.
  std::int64_t filled_ = 0;
  Copies a_, l_, b_, x_, w_;
  DeviceArray<int> info_, pivots_, found_{1};
  DeviceArray<double> reals_;
  mutable DeviceJudge<T> judge_;
  mutable LastItemJudge<R, T> last_item_;
};

template <Scalar T, Recipe... R>
using Workloads = std::tuple<Workload<R, T>...>;

}  // namespace batchol::tools
