// Block tridiagonal factors of small blocks: part of a warp walks along each system, with its fronts in registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/block_tridiagonal/factor_walk.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/order_sizes.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/factor/lane_rows.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A lane has a row of a node's diagonal block, one of the coupling below it, and a right-hand side's conjugate. The
/// whole warp calls each method.
template <Scalar T, int Order>
class LaneFront {
 public:
  static constexpr int lanes = Order > 8 ? 16 : 8;
  static_assert(lanes >= most_fused_columns);

  struct alignas(16) Storage {
    ColumnExchange<T, Order> exchange;
    /// The spare row puts neighbouring groups in different banks.
    T coupling[Order + 1][Order];
  };

  /// What a group works on. One that has no system has an `n` of 0.
  struct System {
    const TridiagonalProblem<T>& problem;
    std::int64_t index;
    int n, cols;
  };

  /// Padding, and any node past the last, is the identity's.
  __device__ __forceinline__ LaneFront(const System& system, int node) {
#pragma unroll
    for (int k = 0; k < Order; ++k) rows_[0][k] = T(k == lane() ? 1 : 0);
    if (node <= system.problem.blocks)
      for_each_element(system, node, system.problem.b,
                       [](T& held, const T& stored, ConjugateIf maybe_conj) { held = maybe_conj(stored); });
  }

  __device__ __forceinline__ void store(const System& system, int node) {
    for_each_element(system, node, system.problem.y,
                     [](const T& held, T& stored, ConjugateIf maybe_conj) { stored = maybe_conj(held); });
  }

  /// Factors the diagonal block, solves the other rows with it, and returns its `info`.
  __device__ __forceinline__ int factor(Storage& storage) {
    int good = 0;
    Real<T> root = 0;
    factor_lane_rows<lanes, Order>(rows_, storage.exchange, [&](int k, Pivot<Real<T>> pivot) {
      good += pivot.inverse_root > 0 ? 1 : 0;
      if (k == lane()) root = pivot.root;
    });
#pragma unroll
    for (int k = 0; k < Order; ++k) {
      if (k == lane()) rows_[0][k] = root;
    }
    return good < Order ? good + 1 : 0;
  }

  /// Subtracts the factored front's share from the next one.
  __device__ __forceinline__ void pass_to(LaneFront& next, Storage& storage) const {
#pragma unroll
    for (int k = 0; k < Order; ++k) {
      if (lane() < Order) storage.coupling[lane()][k] = rows_[1][k];
    }
    __syncwarp();
#pragma unroll
    for (int col = 0; col < Order; ++col) {
      subtract_share(next.rows_[0][col], rows_[1], storage.coupling[col]);
      subtract_share(next.rows_[2][col], rows_[2], storage.coupling[col]);
    }
  }

 private:
  __device__ __forceinline__ static int lane() { return lane_index() & (lanes - 1); }

  /// The sums are short, as in `factor_lane_rows`.
  __device__ __forceinline__ static void subtract_share(T& element, const T (&own)[Order], const T (&other)[Order]) {
#pragma unroll
    for (int first = 0; first < Order; first += summed_terms) {
      T sum = 0;
#pragma unroll
      for (int k = min(first + summed_terms, Order) - 1; k >= first; --k) sum = plus_product(sum, own[k], other[k]);
      element -= sum;
    }
  }

  template <Callable<T&, T&, ConjugateIf> Visit>
  __device__ __forceinline__ void for_each_element(const System& system, int node, const Batch<T>& vectors,
                                                   Visit visit) {
    const TridiagonalProblem<T>& problem = system.problem;
    if (lane() < system.n)
      for_each_in_row(rows_[0], strided(problem.diagonal(system.index, node)), lane() + 1, {false}, visit);
    if (lane() < system.n && node < problem.blocks)
      for_each_in_row(rows_[1], strided(problem.below(system.index, node)), system.n, {false}, visit);
    if (lane() < system.cols) {
      for_each_in_row(rows_[2], strided(vectors[problem.item(system.index, node)]).transposed(), system.n,
                      {!problem.conjugate}, visit);
    }
  }

  template <Callable<T&, T&, ConjugateIf> Visit>
  __device__ __forceinline__ static void for_each_in_row(T (&row)[Order], Strided<T> matrix, int length,
                                                         ConjugateIf maybe_conj, Visit visit) {
    T* element = arch::in_global(&matrix(lane(), 0));
#pragma unroll
    for (int k = 0; k < Order; ++k, element += matrix.col_stride) {
      if (k < length) visit(row[k], *element, maybe_conj);
    }
  }

  T rows_[3][Order] = {};
};

/// Blocks of one warp spread a few systems over many multiprocessors.
template <Scalar T, int Order>
__global__ void __launch_bounds__(warp_size, 1) factor_walk_tiny(TridiagonalProblem<T> problem, int cols) {
  using Front = LaneFront<T, Order>;
  const GroupItem<Front::lanes> own(problem.count());
  const typename Front::System system = {problem, own.item, own.present ? problem.order() : 0, cols};
  auto& storage = arch::dynamic_shared<typename Front::Storage>()[own.group];

  int info = 0;
  Front front(system, 1);
#pragma unroll 1
  for (int node = 1; node <= problem.blocks; ++node) {
    Front next(system, node + 1);
    const int status = front.factor(storage);
    if (info == 0) info = problem.row_in_system(node, status);
    front.store(system, node);
    front.pass_to(next, storage);
    front = next;
  }
  if (own.leads()) problem.info[own.item] = info;
}

template <Scalar T>
struct FactorWalk<Tiny, T> {
  static Verdict fits(const TridiagonalProblem<T>& problem, const Device& device, std::int64_t /*cols*/) {
    return Orders::fits(problem.order(), [&]<int Order>() {
      return fits_device<factor_walk_tiny<T, Order>>(device, grid<Order>.shared_bytes);
    });
  }

  static void launch(Label name, const TridiagonalProblem<T>& problem, const Device& /*device*/, int cols) {
    Orders::with_least(problem.order(), [&]<int Order>() {
      launch_items<factor_walk_tiny<T, Order>>(name, problem, grid<Order>, cols);
    });
  }

 private:
  /// Two fronts must fit a lane's registers.
  using Orders = std::conditional_t<sizeof(T) == 4, OrderSizes<8, 12, 16>,
                                    std::conditional_t<sizeof(T) == 8, OrderSizes<8, 12>, OrderSizes<6>>>;

  template <int Order>
  static constexpr ItemGrid grid =
      group_grid<typename LaneFront<T, Order>::Storage>(warp_size, LaneFront<T, Order>::lanes);
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
