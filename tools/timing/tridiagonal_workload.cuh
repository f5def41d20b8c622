// Block tridiagonal systems to time calls on: made, restored and checked on the device.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <ranges>
#include <string_view>
#include <vector>

#include "ops/block_tridiagonal.cuh"
#include "ops/logdet.cuh"
#include "timing/workload.cuh"

namespace batchol::tools {

/// A system is a covariance matrix C in space, times a second difference in time, so that every node matters to every
/// other. A sign for each unknown makes its blocks differ, and those beside the diagonal not Hermitian.
template <Scalar T>
__device__ T tridiagonal_element(const Case& shape, std::int64_t system, std::int64_t row, std::int64_t col) {
  const Real<T> weight = row / shape.n == col / shape.n ? 1 : Real<T>(-0.499);
  return covariance<T>(shape.n, system, row % shape.n, col % shape.n) *
         ((noise(row) < 0) == (noise(col) < 0) ? weight : -weight);
}

template <Scalar T>
__device__ T tridiagonal_rhs(const Case& shape, std::int64_t system, std::int64_t row, std::int64_t col) {
  return noise((system * shape.nrhs + col) * shape.blocks * shape.n + row);
}

/// The grid calls `visit(system, row, col)` for each row of the systems, and `cols` columns.
template <detail::Callable<std::int64_t, std::int64_t, std::int64_t> Visit>
__device__ void for_each_in_systems(const Case& shape, std::int64_t cols, Visit visit) {
  detail::for_each_in_grid(shape.count * shape.blocks * shape.n * cols, [&](std::int64_t e) {
    const std::int64_t item = e / shape.n / cols;
    visit(item / shape.blocks, item % shape.blocks * shape.n + e % shape.n, e / shape.n % cols);
  });
}

template <Scalar T>
__global__ void fill_systems(Case shape, Operands<T> x) {
  const std::int64_t n = shape.n;
  for_each_in_systems(shape, n, [&](std::int64_t system, std::int64_t row, std::int64_t col) {
    const std::int64_t node = row / n;
    const std::int64_t item = system * shape.blocks + node;
    x.a[item](row % n, col) = tridiagonal_element<T>(shape, system, row, node * n + col);
    if (node + 1 == shape.blocks) return;
    const bool below = shape.uplo == Uplo::lower;
    x.x[item - system](row % n, col) =
        tridiagonal_element<T>(shape, system, below ? row + n : row, (below ? node : node + 1) * n + col);
  });
  for_each_in_systems(shape, shape.nrhs, [&](std::int64_t system, std::int64_t row, std::int64_t col) {
    x.b[system * shape.blocks + row / n](row % n, col) = tridiagonal_rhs<T>(shape, system, row, col);
  });
}

/// Whether a row of A times the vector `unknown(k)` gives `wanted`, with a residual that is small beside its terms.
template <Scalar T, class Unknown>
__device__ bool row_holds(const Case& shape, std::int64_t system, std::int64_t row, T wanted, double bound,
                          Unknown unknown) {
  const std::int64_t n = shape.n;
  Wide<T> residual = wanted;
  double squares = 1;
  for (std::int64_t k = (row < n ? 0 : row / n - 1) * n; k < (row / n + 2) * n && k < shape.blocks * n; ++k) {
    const Wide<T> element = unknown(k);
    residual -= Wide<T>(tridiagonal_element<T>(shape, system, row, k)) * element;
    squares += squared(element);
  }
  return squared(residual) <= bound * bound * squares && detail::is_finite(squares);
}

/// Sets `*found` if a system failed, or an equation does not hold.
template <Scalar T>
__global__ void find_wrong_equation(Case shape, Operands<T> x, double bound, int* found) {
  for_each_in_systems(shape, shape.nrhs, [&](std::int64_t system, std::int64_t row, std::int64_t col) {
    const auto solution = [&](std::int64_t k) { return x.b[system * shape.blocks + k / shape.n](k % shape.n, col); };
    const T wanted = tridiagonal_rhs<T>(shape, system, row, col);
    if (x.info[system] != 0 || !row_holds(shape, system, row, wanted, bound, solution)) *found = 1;
  });
}

/// The same if a diagonal entry of A times its inverse is far from 1. The blocks are those of the lower triangle.
template <Scalar T>
__global__ void find_wrong_inverse(Case shape, Operands<T> x, double bound, int* found) {
  const std::int64_t n = shape.n;
  for_each_in_systems(shape, 1, [&](std::int64_t system, std::int64_t row, std::int64_t /*col*/) {
    const auto column = [&](std::int64_t k) {
      const std::int64_t i = k < row ? row : k;
      const std::int64_t j = k < row ? k : row;
      const std::int64_t item = system * shape.blocks + j / n;
      return detail::ConjugateIf{k < row}((i / n == j / n ? x.a[item] : x.x[item - system])(i % n, j % n));
    };
    if (x.info[system] != 0 || !row_holds(shape, system, row, T(1), bound, column)) *found = 1;
  });
}

template <Recipe R, Scalar T>
  requires(R::signature.in_blocks())
class Workload<R, T> {
 public:
  void prepare(const Case& shape) {
    case_ = shape;
    for (int k = 0; k < 3; ++k) {
      original_[k].reserve(elements(k));
      working_[k].reserve(elements(k));
    }
    info_.reserve(shape.count);
    reals_.reserve(shape.count);
    launch<fill_systems<T>>("fill", detail::grid_for(elements(0), nullptr), shape, operands_in(original_));
    if constexpr (R::signature.l == Use::read)
      tools::run<TridiagonalPotrfRecipe>(operands_in(original_), {.uplo = shape.uplo});
  }

  [[nodiscard]] const Case& shape() const { return case_; }
  [[nodiscard]] Operands<T> operands() const { return operands_in(working_); }

  void restore() const {
    for (int k = 0; k < 3; ++k)
      check_cuda(
          cudaMemcpyAsync(working_[k].get(), original_[k].get(), sizeof(T) * elements(k), cudaMemcpyDeviceToDevice),
          "restoring input");
    check_cuda(cudaMemsetAsync(info_.get(), R::signature.info ? 0xff : 0, sizeof(int) * case_.count), "spoiling info");
  }

  void run(std::string_view choice = {}) const { tools::run<R>(operands(), {.uplo = case_.uplo, .choice = choice}); }

  [[nodiscard]] std::string_view choice(std::string_view pin = {}) const {
    return explain<R>(operands(), {.uplo = case_.uplo, .choice = pin}).choice;
  }

  /// It checks every system: a factor by solving with it, and a log-determinant against that of the factor.
  [[nodiscard]] bool is_right(std::int64_t /*sample*/ = 0) const {
    if constexpr (R::signature.reals != Reals::none) {
      return has_right_logdets();
    } else if constexpr (R::signature.leaves == tools::Leaves::inverse) {
      return passes<find_wrong_inverse<T>>(30);
    } else {
      if constexpr (R::signature.b == Use::none) tools::run<TridiagonalPotrsRecipe>(operands(), {.uplo = case_.uplo});
      return passes<find_wrong_equation<T>>(1);
    }
  }

 private:
  /// An inverse is not backward stable, so it gets some `slack`.
  template <auto FindWrong>
  [[nodiscard]] bool passes(double slack) const {
    check_cuda(cudaMemsetAsync(found_.get(), 0, sizeof(int)), "clearing a flag");
    launch<FindWrong>("check", detail::grid_for(elements(2), nullptr), case_, operands(),
                      slack * 30 * std::sqrt(3 * case_.n) * std::numeric_limits<Real<T>>::epsilon() / 2, found_.get());
    return found_.download()[0] == 0;
  }

  [[nodiscard]] bool has_right_logdets() const {
    const std::vector<double> found = reals_.download(0, case_.count);
    restore();
    tools::run<TridiagonalPotrfRecipe>(operands(), {.uplo = case_.uplo});
    const DeviceArray<double> of_blocks(case_.count * case_.blocks);
    logdet(operands().a, of_blocks.get());
    const std::vector<double> terms = of_blocks.download();
    const double tolerance =
        1e4 * std::numeric_limits<Real<T>>::epsilon() * static_cast<double>(case_.n * case_.blocks);
    return std::ranges::all_of(std::views::iota(std::int64_t{0}, case_.count), [&](std::int64_t system) {
      const auto first = terms.begin() + system * case_.blocks;
      return std::abs(std::accumulate(first, first + case_.blocks, -static_cast<long double>(found[system]))) <=
             tolerance;
    });
  }

  /// The diagonal blocks, those beside them, and the right-hand sides.
  using Arrays = std::array<DeviceArray<T>, 3>;

  [[nodiscard]] std::int64_t elements(int array) const {
    return case_.packing.elements(case_.n, array == 2 ? case_.nrhs : case_.n, case_.count * case_.blocks);
  }

  [[nodiscard]] Operands<T> operands_in(const Arrays& arrays) const {
    Operands<T> all = tridiagonal_operands(case_, arrays[0].get(), arrays[1].get(), arrays[2].get(), info_.get());
    all.reals = reals_.get();
    return all;
  }

  Case case_;
  Arrays original_, working_;
  DeviceArray<int> info_, found_{1};
  DeviceArray<double> reals_;
};

}  // namespace batchol::tools
