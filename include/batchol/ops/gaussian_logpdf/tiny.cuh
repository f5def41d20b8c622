// A density or its gradients in one kernel: potrf's `Tiny`, whose lanes go on to take one point after another.
#pragma once

#include <concepts>
#include <cstddef>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/gaussian_logpdf/on_chip.cuh>
#include <batchol/ops/potrf/tiny.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/solve/lane_columns.cuh>
#include <batchol/tile/solve/small_inverse.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A group of lanes with its covariance's factor in shared memory, and its first point in registers.
template <Scalar T, int Order>
struct TinyGaussian {
  using Shape = TinyShape<T, Order>;

  __host__ __device__ static constexpr int exchanged(const Gaussians<T>& problem) {
    return Shape::Triangle::shared_elements(problem.a.layout() == Layout::row_major);
  }

  /// Each group has that many `more` elements of shared memory.
  static ItemGrid grid(const Gaussians<T>& problem, unsigned more) {
    return {.threads = Shape::threads,
            .shared_bytes = Shape::groups * (sizeof(l) + sizeof(T) * (exchanged(problem) + more)),
            .items_per_block = Shape::groups};
  }

  template <GaussianProblem Problem>
  __device__ __forceinline__ TinyGaussian(const Problem& problem, unsigned more)
      : place(problem.count()),
        n(place.present ? problem.order(place.item) : 0),
        l(arch::dynamic_shared<PackedTriangle<T, Order>>()[place.group]),
        spare(reinterpret_cast<T*>(&l - place.group + Shape::groups) + place.group * (exchanged(problem) + more)),
        point(n) {
    typename Shape::Triangle triangle(n, spare + more);
    triangle.load(problem.a[place.item]);
    load(problem, 0);
    if (!problem.factored) triangle.factor();
    triangle.copy_to(l);
  }

  __device__ __forceinline__ void load(const Gaussians<T>& problem, int col) {
    point.load(strided(problem.x[place.item]).from_col(col), problem.x.cols() - col, {problem.conjugate});
  }

  GroupItem<Shape::lanes> place;
  int n;
  PackedTriangle<T, Order>& l;
  T* spare;
  LaneColumns<T, Shape::lanes, Order, 1> point;
};

template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads, TinyShape<T, Order>::resident_blocks)
    logpdf_tiny(LogpdfProblem<T> problem) {
  constexpr int lanes = TinyShape<T, Order>::lanes;
  TinyGaussian<T, Order> own(problem, 0);
  const Normalizer<T> normalizer = normalizer_in_lanes<lanes, T>(own.n, [&](int k) { return own.l(k, k); });
  if (own.place.leads()) problem.info[own.place.item] = normalizer.info;
#pragma unroll 1
  for (int col = 0; col < problem.x.cols(); ++col) {
    if (col > 0) own.load(problem, col);
    own.point.solve(own.l, true, false);
    double sum = 0;
    own.point.for_each([&](int /*row*/, T y) { sum += squared_magnitude(y); });
    sum = sum_in_lanes<lanes>(sum);
    if (own.place.leads()) problem.out.set(own.place.item * problem.x.cols() + col, normalizer.logpdf(sum));
  }
}

template <Scalar T, int Order>
__global__ void __launch_bounds__(TinyShape<T, Order>::threads, TinyShape<T, Order>::resident_blocks)
    logpdf_backward_tiny(LogpdfBackwardProblem<T> problem) {
  constexpr int lanes = TinyShape<T, Order>::lanes;
  TinyGaussian<T, Order> own(problem, GradientTerms<T>::elements(problem.x.cols(), Order));
  const GradientTerms<T> terms(problem, own.place.item, own.spare, Order);
  const Strided<T> x_bar = strided(problem.x_bar[own.place.item]);
#pragma unroll 1
  for (int col = 0; col < problem.x.cols(); ++col) {
    if (col > 0) own.load(problem, col);
    own.point.solve(own.l, true, false);
    own.point.for_each([&](int row, T y) { terms.whitened(col, row, y); });
    own.point.solve(own.l, false, true);
    own.point.for_each([&](int row, T z) { x_bar(row, col) = terms.solved(col, row, z); });
  }
  __syncwarp();

  InverseRows<T, Order, lanes> rows(own.n, own.place.lane);
  const auto replace = [&] {
    __syncwarp();
    rows.copy_to(own.l);
    __syncwarp();
  };
  rows.invert_diagonal(own.l);
  __syncwarp();
  if (problem.factored) {
    rows.for_each([&](int row, int col, T& x) { x = row == col ? conjugate(own.l(col, col)) : T(0); });
  } else {
    rows.invert(own.l);
    replace();
    rows.multiply(own.l);
  }
  terms.apply([&](auto visit) { rows.for_each(visit); });
  replace();
  const Matrix<T> a_bar = problem.a_bar[own.place.item];
  own.l.template store<lanes>(strided(a_bar), own.n, own.place.lane, !problem.factored);
  if (problem.factored) clear_above_diagonal<lanes>(a_bar, own.n, {own.place.lane, lanes});
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <std::derived_from<detail::GaussianSpec> Op, Scalar T>
struct Kernel<Op, Tiny, T> : NoScratch {
  using Problem = typename Op::template Problem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (const Verdict verdict = detail::has_few_points(problem); !verdict) return verdict;
    if (problem.a.step() != 1) return Verdict::no("it does not take interleaved items");
    return Orders::fits(problem.a.rows(), [&]<int Order>() {
      return detail::fits_device<kernel<Order>()>(device, grid<Order>(problem).shared_bytes);
    });
  }

  static void launch(const Problem& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    Orders::with_least(problem.a.rows(), [&]<int Order>() {
      detail::launch_items<kernel<Order>()>(label<Op, Tiny>, problem, grid<Order>(problem));
    });
  }

 private:
  static constexpr bool backward = std::same_as<Op, GaussianLogpdfBackward>;
  using Orders = detail::InvertedOrders<T>;

  template <int Order>
  static constexpr auto kernel() {
    if constexpr (backward) {
      return detail::logpdf_backward_tiny<T, Order>;
    } else {
      return detail::logpdf_tiny<T, Order>;
    }
  }

  template <int Order>
  static detail::ItemGrid grid(const Problem& problem) {
    return detail::TinyGaussian<T, Order>::grid(
        problem, backward ? detail::GradientTerms<T>::elements(problem.x.cols(), Order) : 0);
  }
};

}  // namespace batchol
