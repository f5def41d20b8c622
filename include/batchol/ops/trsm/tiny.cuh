// Solves with small factors: the triangles in shared memory, and a right-hand side in each thread's registers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/packed_triangle.cuh>
#include <batchol/tile/solve/thread_column.cuh>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int tiny_solve_threads = 128;

/// A block takes `cols` right-hand sides of each of its `slots` items, and an item takes `chunks` blocks. To copy an
/// item, there are `groups` of a thread for each row.
struct TinyColumns {
  template <Scalar T>
  explicit TinyColumns(const SolveProblem<T>& problem)
      : chunks(ceil_div(problem.b.cols(), tiny_solve_threads)),
        rows(static_cast<int>(problem.l.rows())),
        cols(static_cast<int>(ceil_div(problem.b.cols(), chunks))),
        slots(tiny_solve_threads / std::max(rows, cols)),
        groups(tiny_solve_threads / slots / rows),
        interleaved(problem.b.step() != 1) {}

  /// An odd pitch keeps the right-hand sides in different banks.
  [[nodiscard]] __host__ __device__ int pitch() const { return rows | 1; }

  /// The thread's slot and its place there, where each slot has `places`. Neighbouring threads meet in memory.
  [[nodiscard]] __device__ __forceinline__ Division place(int places) const {
    const auto [high, low] = divided(thread_index(), interleaved ? slots : places);
    if (!interleaved) return {high, low};
    return {high < places ? low : slots, high};
  }

  std::int64_t chunks;
  int rows, cols, slots, groups;
  bool interleaved;
};

/// A triangle whose diagonal has become `Divisor`s.
template <Scalar T, int Order>
struct TinyFactor {
  PackedTriangle<T, Order> l;
  alignas(16) Real<T> scale[round_up(Order, 8)];

  __device__ __forceinline__ void invert(int k) {
    const auto divisor = Divisor<T>::of(l(k, k));
    l(k, k) = divisor.inverse;
    scale[k] = divisor.scale;
  }

  /// x becomes L^-1 x.
  __device__ __forceinline__ void forward(T (&x)[Order], int n) const {
#pragma unroll
    for (int k = 0; k < Order; ++k) {
      if (k >= n) continue;
#pragma unroll
      for (int j = 0; j < k; ++j) x[k] = minus_product(x[k], x[j], conjugate(l(k, j)));
      x[k] = Divisor<T>{scale[k], l(k, k)}.divide(x[k]);
    }
  }

  /// x becomes L^-H x.
  __device__ __forceinline__ void backward(T (&x)[Order], int n) const {
#pragma unroll
    for (int k = Order - 1; k >= 0; --k) {
      if (k >= n) continue;
      x[k] = Divisor<T>{scale[k], conjugate(l(k, k))}.divide(x[k]);
#pragma unroll
      for (int j = k - 1; j >= 0; --j) x[j] = minus_product(x[j], x[k], l(k, j));
    }
  }
};

template <Scalar T, int Order>
__global__ void __launch_bounds__(tiny_solve_threads) solve_tiny(SolveProblem<T> problem, TinyColumns shape) {
  const auto chunks = static_cast<unsigned>(shape.chunks);
  const unsigned block = chunks == 1 ? blockIdx.x : blockIdx.x / chunks;
  const std::int64_t first_item = std::int64_t{block} * shape.slots;
  const std::int64_t first_col = std::int64_t{blockIdx.x - block * chunks} * shape.cols;
  const int cols =
      problem.b.cols() - first_col < shape.cols ? static_cast<int>(problem.b.cols() - first_col) : shape.cols;
  const auto order = [&](int slot) {
    return slot < shape.slots && first_item + slot < problem.count() ? problem.order(first_item + slot) : 0;
  };
  auto* const factors = arch::dynamic_shared<TinyFactor<T, Order>>();
  T* const vectors = reinterpret_cast<T*>(factors + shape.slots);

  const Division copier = shape.place(shape.groups * shape.rows);
  const Division in_item = shape.groups == 1 ? Division{0, copier.remainder} : divided(copier.remainder, shape.rows);
  const Division solver = shape.place(shape.cols);
  const int copied_order = order(copier.quotient);
  const int n = solver.remainder < cols ? order(solver.quotient) : 0;

  // Along memory: the copiers take a row each, or else the solvers their own columns.
  const bool down = problem.b.layout() == Layout::col_major;
  const int slot = down ? copier.quotient : solver.quotient;
  const int row = down ? in_item.remainder : 0;
  const int col = down ? in_item.quotient : solver.remainder;
  const int along_row = row < copied_order ? cols - col : 0;
  const int elements = down ? along_row : n;
  const Strided<T> b = strided(problem.b[elements > 0 ? first_item + slot : 0]);
  const auto for_each_element = [&](auto visit) {
    const int step = down ? shape.groups : 1;
    T* held = vectors + (slot * shape.cols + col) * shape.pitch() + row;
    T* stored = arch::in_global(b.data) + row * b.row_stride + (first_col + col) * b.col_stride;
#pragma unroll 4
    for (int e = 0; e < elements;
         e += step, held += down ? step * shape.pitch() : 1, stored += step * b.as_lines().col_stride)
      visit(held, stored);
  };

  if (copied_order > 0)
    factors[copier.quotient].l.fetch(problem.triangle(first_item + copier.quotient), copied_order, in_item.remainder,
                                     {in_item.quotient, shape.groups});
  for_each_element([](T* held, const T* stored) { arch::copy_async(held, stored); });
  arch::commit_copies();
  arch::wait_for_copies<0>();
  // Each diagonal entry is inverted by the thread that has fetched it.
  if (in_item.remainder < copied_order &&
      (shape.groups == 1 || divided(in_item.remainder, shape.groups).remainder == in_item.quotient)) {
    factors[copier.quotient].invert(in_item.remainder);
  }
  __syncthreads();

  if (n > 0) {
    const ConjugateIf maybe_conj = {problem.conjugate};
    const Strided<T> own = {vectors + (solver.quotient * shape.cols + solver.remainder) * shape.pitch(), 1, 0, true};
    ThreadColumn<T, Order> column;
    column.load(own, n, maybe_conj);
    if (problem.forward) factors[solver.quotient].forward(column.x, n);
    if (problem.backward) factors[solver.quotient].backward(column.x, n);
    column.store(own, n, maybe_conj);
  }
  __syncthreads();
  for_each_element([](const T* held, T* stored) { *stored = *held; });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Tiny, T> : NoScratch {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    constexpr std::int64_t most = std::int64_t{std::numeric_limits<int>::max()} * detail::tiny_solve_threads;
    if (problem.b.cols() > most) return Verdict::no("its most right-hand sides are", most);
    return detail::RowOrders::fits(problem.l.rows(), [&]<int Order>() {
      return detail::fits_device<detail::solve_tiny<T, Order>>(device,
                                                               grid<Order>(detail::TinyColumns(problem)).shared_bytes);
    });
  }

  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    const detail::TinyColumns shape(problem);
    detail::RowOrders::with_least(problem.l.rows(), [&]<int Order>() {
      detail::launch_items<detail::solve_tiny<T, Order>>(label<Op, Tiny>, problem, grid<Order>(shape), shape);
    });
  }

 private:
  template <int Order>
  static detail::ItemGrid grid(const detail::TinyColumns& shape) {
    return {
        .threads = detail::tiny_solve_threads,
        .shared_bytes = shape.slots * (sizeof(detail::TinyFactor<T, Order>) + sizeof(T) * shape.cols * shape.pitch()),
        .items_per_block = shape.slots,
        .blocks_per_item = shape.chunks};
  }
};

}  // namespace BATCHOL_DETAIL_BUILD

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
