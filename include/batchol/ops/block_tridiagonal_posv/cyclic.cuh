// block_tridiagonal_posv for few systems: cyclic reduction on chip, with a task for each node.
//
// It is left-looking. A task gathers what its children have left, so that no two write the same sum, and the bits do
// not depend on timing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/block_tridiagonal/front.cuh>
#include <batchol/ops/block_tridiagonal_posv/spec.hpp>
#include <batchol/ops/common/cta_launch.cuh>
#include <batchol/ops/common/task_launch.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A system has a flag for each node, which rises to these values, and after those the `info` of each node's subtree.
inline constexpr int node_eliminated = 1, node_solved = 2;

/// Shared memory has the node's front, its vectors, and if it is to be eliminated, the couplings of one child.
template <Scalar T>
__host__ __device__ constexpr std::size_t cyclic_bytes(std::size_t n, std::size_t cols, bool eliminates) {
  const std::size_t width = round_up(n, strip_width);
  return Front<T, 2>::bytes(n) + front_vector_bytes<T>(n, cols) +
         (eliminates ? Panel<T>::strip_bytes(2 * width + 1, width) : 0);
}

/// A block's work on one node. The whole block calls each method.
template <Scalar T>
class CyclicTask {
 public:
  /// Tasks are numbered round by round, or for the way back in reverse. `results` has the three parts of each node's
  /// vectors.
  __device__ __forceinline__ CyclicTask(const Elimination<T>& plan, T* results, TaskGraph graph,
                                        TaskGraph::Ticket ticket, bool eliminates)
      : plan_(plan),
        problem_(plan.problem),
        results_(results),
        system_(ticket.item),
        progress_(graph.progress(ticket.item)),
        statuses_(graph.flags + ticket.item * graph.flags_per_item + problem_.blocks),
        n_(problem_.order()),
        cols_(static_cast<int>(problem_.b.cols())),
        front_(arch::dynamic_shared<T>(), n_),
        vectors_(front_vectors(shared_after(Front<T, 2>::bytes(n_)), n_, cols_)) {
    int index = eliminates ? ticket.task : problem_.blocks - 1 - ticket.task;
    for (; index >= plan.order.nodes_in(round_); ++round_) index -= plan.order.nodes_in(round_);
    node_ = plan.order.node(round_, index);
    clear_shared(arch::dynamic_shared<T>(), cyclic_bytes<T>(n_, cols_, eliminates && round_ > 0));
    __syncthreads();
    front_.pad();
    front_.fetch(problem_.diagonal(system_, node_));
  }

  /// Factors the node's front, and substitutes forwards.
  __device__ __forceinline__ void eliminate() const {
    if (round_ == 0) fetch_given_couplings();
    for_each_element([&](int col, int k) { part(col, 0, k) = maybe_conj(rhs(node_)(k, col)); });
    int status = 0;
#pragma unroll 1
    for (int turn = 0; turn < 2 * round_; ++turn) {
      const int found = gather(turn / 2, turn % 2 == 0 ? Toward::earlier : Toward::later);
      if (status == 0) status = found;
    }
    const int height = (neighbour(Toward::earlier) != 0 ? 3 : 2) * front_.width();
    const int own = problem_.row_in_system(node_, front_.factor(height));
    if (status == 0) status = own;
    __syncthreads();

    const CholeskyBlock top;
    for_each_vector(top, [&](const auto& vector) {
      vector.forward();
      vector.pass_below(height);
    });
    for_each_element([&](int col, int k) {
      for (int index = 0; index < 3; ++index) result(node_, col, index, k) = part(col, index, k);
    });
    front_.store(problem_.diagonal(system_, node_));
    for_each_side([&](Toward side) { front_.store(coupling(node_, side), side); });
    if (thread_index() == 0)
      (plan_.order.has_round(round_ + 1) ? statuses_[node_ - 1] : problem_.info[system_]) = status;
    publish(node_eliminated);
  }

  /// Substitutes backwards, once the neighbours have.
  __device__ __forceinline__ void solve() const {
    for_each_side([&](Toward side) { front_.fetch(coupling(node_, side), side); });
    for_each_element([&](int col, int k) { part(col, 0, k) = result(node_, col, 0, k); });
    await_block_copies();
    front_.invert_diagonal();
    __syncthreads();
    for_each_side([&](Toward side) {
      progress_.await_all(neighbour(side) - 1, neighbour(side), node_solved);
      for_each_element([&](int col, int k) {
        vectors_(col, front_.first_row(side) + k) = maybe_conj(rhs(neighbour(side))(k, col));
      });
    });
    const TriangularBlock top({false}, false);
    for_each_vector(top, [&](const auto& vector) {
      vector.take_from_below(3 * front_.width());
      vector.backward();
    });
    for_each_element([&](int col, int k) { rhs(node_)(k, col) = maybe_conj(part(col, 0, k)); });
    publish(node_solved);
  }

 private:
  __device__ __forceinline__ static T* shared_after(std::size_t bytes) {
    return arch::dynamic_shared<T>() + static_cast<unsigned>(bytes / sizeof(T));
  }

  __device__ __forceinline__ int neighbour(Toward side) const { return plan_.order.neighbour(node_, side); }
  __device__ __forceinline__ Strided<T> coupling(int node, Toward side) const {
    return strided(plan_.coupling(system_, node, side));
  }
  __device__ __forceinline__ Matrix<T> rhs(int node) const { return problem_.b[problem_.item(system_, node)]; }
  __device__ __forceinline__ T maybe_conj(T x) const { return problem_.conjugate ? x : conjugate(x); }

  /// A vector's parts are the node's own, and what it takes from the later neighbour's and from the earlier one's.
  __device__ __forceinline__ T& part(int col, int index, int k) const {
    return vectors_(col, index * front_.width() + k);
  }
  __device__ __forceinline__ T& result(int node, int col, int index, int k) const {
    return results_[((problem_.item(system_, node) * cols_ + col) * 3 + index) * n_ + k];
  }

  template <Callable<Toward> Visit>
  __device__ __forceinline__ void for_each_side(Visit visit) const {
#pragma unroll 1
    for (int index = 0; index < 2; ++index) {
      if (const Toward side = index == 0 ? Toward::later : Toward::earlier; neighbour(side) != 0) visit(side);
    }
  }

  /// A warp has each vector.
  template <Callable<int, int> Visit>
  __device__ __forceinline__ void for_each_element(Visit visit) const {
#pragma unroll 1
    for (int col = warp_index(); col < cols_; col += warp_count()) {
#pragma unroll 1
      for (int k = lane_index(); k < n_; k += warp_size) visit(col, k);
    }
    __syncwarp();
  }

  template <OperandRule Top, class Visit>
  __device__ __forceinline__ void for_each_vector(const Top& top, Visit visit) const {
#pragma unroll 1
    for (int col = warp_index(); col < cols_; col += warp_count())
      visit(VectorSolve<T, warp_size, Top>(front_.panel(), top, vectors_, col, front_.width(), front_.width()));
  }

  /// In the first round they are the matrix's own blocks. It ends in a barrier.
  __device__ __forceinline__ void fetch_given_couplings() const {
    for_each_side([&](Toward side) {
      front_.fetch(
          side == Toward::later ? coupling(node_, side) : strided(problem_.below(system_, node_ - 1)).transposed(),
          side);
    });
    await_block_copies();
    if constexpr (ComplexScalar<T>) {
      for (int e = thread_index(); e < n_ * n_; e += thread_count()) {
        T& element = front_.panel()(front_.first_row(Toward::earlier) + e % n_, e / n_);
        element = conjugate(element);
      }
      __syncthreads();
    }
  }

  /// Subtracts a child's share from the front and the vectors, and returns its `info`. It ends in a barrier.
  __device__ __forceinline__ int gather(int generation, Toward side) const {
    const int child = plan_.order.child(node_, generation, side);
    if (child == 0) return 0;
    const int width = front_.width();
    const Panel<T> couplings(shared_after(cyclic_bytes<T>(n_, cols_, false)), 2 * width + 1, width);
    const bool couples = generation == round_ - 1 && neighbour(side) != 0;

    progress_.await_all(child - 1, child, node_eliminated);
    fetch_blocks(coupling(child, opposite(side)), n_, n_, couplings, block_threads());
    if (couples) fetch_blocks(coupling(child, side), n_, n_, couplings.from_row(width), block_threads());
    const int status = statuses_[child - 1];
    for_each_element(
        [&](int col, int k) { part(col, 0, k) += result(child, col, side == Toward::earlier ? 1 : 2, k); });
    await_block_copies();
    add_outer_products<-1>(front_.panel(), width,
                           StripMatrix<Panel<T>>{couplings, couples ? 2 * width : width, width, true},
                           front_.first_row(side) - width);
    __syncthreads();
    return status;
  }

  __device__ __forceinline__ void publish(int value) const {
    __syncthreads();
    if (warp_index() == 0) progress_.publish(node_ - 1, value);
  }

  const Elimination<T>& plan_;
  const TridiagonalProblem<T>& problem_;
  T* results_;
  int system_;
  Progress progress_;
  int* statuses_;
  int n_, cols_;
  Front<T, 2> front_;
  Panel<T> vectors_;
  int round_ = 0, node_ = 0;
};

template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1)
    eliminate_cyclic(Elimination<T> plan, T* results, TaskGraph graph) {
  CyclicTask<T>(plan, results, graph, graph.draw(arch::dynamic_shared<T>()), true).eliminate();
}

inline constexpr int solve_cyclic_warps = 4;

template <Scalar T>
__global__ void __launch_bounds__(solve_cyclic_warps* warp_size)
    solve_cyclic(Elimination<T> plan, T* results, TaskGraph graph) {
  const TaskGraph::Ticket ticket = graph.draw(arch::dynamic_shared<T>());
  if (!plan.problem.has_failed(ticket.item)) CyclicTask<T>(plan, results, graph, ticket, false).solve();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalPosv, Cyclic, T> {
  using Problem = detail::TridiagonalProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (problem.b.cols() > detail::most_fused_columns)
      return Verdict::no("the most right-hand sides that it takes are", detail::most_fused_columns);
    return detail::fits_device<detail::eliminate_cyclic<T>>(device, shared_bytes(problem, true));
  }

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return tasks(problem).scratch_bytes(chunk(problem)) + sizeof(T) + chunk(problem) * system_bytes(problem);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    constexpr Label name = label<BlockTridiagonalPosv, Cyclic>;
    const detail::TaskShape shape = tasks(problem);
    int* const counter = detail::aligned_in<int>(scratch.data());
    T* const fill = detail::aligned_in<T, sizeof(T)>(scratch.data() + shape.scratch_bytes(chunk(problem)));
    const std::size_t fill_elements = detail::Elimination<T>::fill_bytes(problem) / sizeof(T);
    T* const results = fill + chunk(problem) * fill_elements;

    problem.for_each_chunk(chunk(problem), [&](const Problem& part) {
      const detail::Elimination<T> plan = {part, {part.blocks, true}, part.keeps_fill ? part.fill : fill};
      const std::int64_t nodes = part.d.count();
      detail::TaskGraph graph = {counter, counter + detail::TaskShape::counter_ints, shape.flags,
                                 static_cast<int>(part.count())};
      const int threads =
          detail::cta_grid<T>(3 * part.d.rows(), shape.shared_bytes, detail::ceil_div(nodes, 2), device).threads;
      detail::clear_async(counter, shape.used_bytes(part.count()), part.stream);
      batchol::launch<detail::eliminate_cyclic<T>>(name, {nodes, threads, shape.shared_bytes, part.stream}, plan,
                                                   results, graph);
      if (part.b.cols() == 0) return;
      ++graph.counter;
      batchol::launch<detail::solve_cyclic<T>>(
          name,
          {nodes, std::min(threads, detail::solve_cyclic_warps * detail::warp_size), shared_bytes(part, false),
           part.stream},
          plan, results, graph);
    });
  }

 private:
  /// No GPU has the shared memory for large orders, whose sizes could overflow.
  static std::size_t shared_bytes(const Problem& problem, bool eliminates) {
    return detail::cyclic_bytes<T>(std::min(problem.order(), 4096), problem.b.cols(), eliminates);
  }

  static detail::TaskShape tasks(const Problem& problem) {
    return {problem.blocks, std::int64_t{2} * problem.blocks, 0, shared_bytes(problem, true)};
  }

  static std::size_t system_bytes(const Problem& problem) {
    return detail::Elimination<T>::fill_bytes(problem) +
           sizeof(T) * problem.blocks * 3 * problem.b.rows() * problem.b.cols();
  }

  static std::int64_t chunk(const Problem& problem) {
    const detail::TaskShape shape = tasks(problem);
    return detail::items_within(problem.scratch_budget, shape.scratch_bytes(0) + sizeof(T),
                                system_bytes(problem) + sizeof(int) * shape.flags, shape.at_once(problem.count()));
  }
};

}  // namespace batchol
