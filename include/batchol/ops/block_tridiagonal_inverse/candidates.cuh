// block_tridiagonal_inverse on the GPU: block_tridiagonal_posv's elimination, trsm and potri on all nodes at once, and
// then the way back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include <batchol/ops/block_tridiagonal_inverse/large_blocks.cuh>
#include <batchol/ops/block_tridiagonal_inverse/small_blocks.cuh>
#include <batchol/ops/block_tridiagonal_posv/candidates.cuh>
#include <batchol/ops/potri/candidates.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Lists the diagonal block above each item of `e`.
template <Scalar T>
__global__ void list_diagonals(TridiagonalProblem<T> problem, T** list) {
  for_each_in_grid(problem.e.count(),
                   [&](std::int64_t item) { list[item] = problem.d[item + item / (problem.blocks - 1)].data(); });
}

/// The scratch has, for some systems at a time: any fill, a round's results if the blocks are large, the list of
/// diagonal blocks, and their `info`. The rest is the steps'.
template <Scalar T>
class TridiagonalInversion {
 public:
  TridiagonalInversion(const TridiagonalInverseProblem<T>& problem, const Context& context)
      : problem_(problem),
        context_(context, context.pinned, /*native_only=*/true),
        choice_(step<BlockTridiagonalPosv, T>(problem, context).decide().choice()),
        order_{problem.blocks, choice_ == Cyclic::name || choice_ == ComposedCyclic::name},
        is_small_(problem.order() <= SmallNode<T>::largest_order &&
                  fits_device<invert_small_nodes<T>>(context, small_bytes())),
        chunk_(items_within(
            problem.scratch_budget, 2 * spare_bytes, system_bytes() + least_step_bytes(),
            std::clamp<std::int64_t>(most_blocks / (2 * tiles() * order_.nodes_in(0)), 1, problem.count()))) {}

  [[nodiscard]] std::size_t scratch_bytes() const {
    std::size_t most = spare_bytes + chunk_ * least_step_bytes();
    for_each_step(keeping_fill(problem_.slice(0, chunk_), problem_.scratch_budget), nullptr, nullptr, {},
                  [&](const auto& call) { most = std::max(most, call.scratch_bytes()); });
    return own_bytes() + most;
  }

  void launch(std::span<std::byte> scratch) const {
    T* const fill = aligned_in<T, sizeof(T)>(scratch.data());
    T* const results = fill + chunk_ * fill_elements();
    T** const list = aligned_in<T*>(reinterpret_cast<std::byte*>(results + chunk_ * result_elements()));
    problem_.for_each_chunk(chunk_, [&](const TridiagonalProblem<T>& some) {
      TridiagonalProblem<T> part = keeping_fill(some, scratch.size());
      part.fill = order_.cyclic ? fill : nullptr;
      if (part.blocks > 1) batchol::launch<list_diagonals<T>>(name, grid_for(part.e.count(), part.stream), part, list);
      for_each_step(part, list, reinterpret_cast<int*>(list + chunk_ * part.blocks), scratch.subspan(own_bytes()),
                    [](const auto& call) { call.run(); });
      go_back({{part, order_, fill}, problem_.both_triangles}, results);
    });
  }

 private:
  using Tile = GeneratedProduct<T>;
  static constexpr Label name = label<BlockTridiagonalInverse, Composed>;
  static constexpr std::size_t spare_bytes = 256;
  static constexpr std::int64_t most_blocks = std::numeric_limits<int>::max();

  /// Every part is eliminated by the kernel that the whole batch would be.
  template <class Visit>
  void for_each_step(const TridiagonalProblem<T>& part, T** list, int* statuses, const Scratch& scratch,
                     Visit visit) const {
    Call<BlockTridiagonalPosv, T, Automatic> elimination(
        {part, {}}, {.stream = part.stream, .scratch = scratch, .choice = choice_});
    elimination.prefer_within(part.scratch_budget);
    elimination.choose_for(context_);
    visit(elimination);
    const auto divide = [&](const Batch<T>& l, const Batch<T>& couplings) {
      visit(step<Trsm, T>(division_of_couplings(l, couplings, part), context_, scratch));
    };
    if (part.blocks > 1) divide(listed_like(list, part.e.count(), part.d), part.e);
    if (order_.cyclic)
      divide(part.d, col_major(part.fill, {.rows = part.d.rows(), .cols = part.d.rows(), .count = part.d.count()}));
    const Inverse wanted = inverse_of_product(problem_.both_triangles);
    visit(step<Potri, T>({part.d, statuses, part.stream, wanted, part.scratch_budget}, context_, scratch));
  }

  /// The last round's one node has no neighbour.
  void go_back(const SelectedInverse<T>& inverse, T* results) const {
    cudaStream_t stream = problem_.stream;
    for (int round = order_.rounds() - 2; round >= 0; --round) {
      const std::int64_t nodes = inverse.problem.count() * order_.nodes_in(round);
      if (is_small_) {
        batchol::launch<invert_small_nodes<T>>(
            name, {ceil_div(nodes, groups()), SmallNode<T>::block_threads(lanes()), small_bytes(), stream}, inverse,
            round, lanes());
        if (order_.cyclic) continue;
        return;
      }
      for (const BackStep step : {BackStep::couplings, BackStep::diagonal, BackStep::replace}) {
        const std::int64_t blocks = nodes * tiles() * (step == BackStep::diagonal ? 1 : order_.sides());
        batchol::launch<invert_large_nodes<T>>(name, {blocks, Tile::threads, Tile::shared_bytes, stream}, inverse,
                                               round, step, results);
      }
    }
  }

  [[nodiscard]] TridiagonalProblem<T> keeping_fill(TridiagonalProblem<T> part, std::size_t bytes) const {
    part.scratch_budget = std::max(bytes, own_bytes()) - own_bytes();
    part.keeps_fill = true;
    return part;
  }

  [[nodiscard]] int lanes() const { return SmallNode<T>::lanes_for(problem_.order()); }
  [[nodiscard]] int groups() const {
    return SmallNode<T>::block_threads(lanes()) / SmallNode<T>::group_threads(lanes());
  }
  [[nodiscard]] std::size_t small_bytes() const {
    return sizeof(T) * groups() * SmallNode<T>::elements(lanes(), order_.sides());
  }
  [[nodiscard]] std::int64_t tiles() const {
    return ceil_div(problem_.d.rows(), Tile::size) * ceil_div(problem_.d.rows(), Tile::size);
  }

  /// These four are for one system.
  [[nodiscard]] std::int64_t fill_elements() const {
    return order_.cyclic ? problem_.blocks * problem_.d.rows() * problem_.d.rows() : 0;
  }
  [[nodiscard]] std::int64_t result_elements() const {
    return is_small_ ? 0 : problem_.d.rows() * problem_.d.rows() * order_.nodes_in(0) * order_.sides();
  }
  [[nodiscard]] std::size_t system_bytes() const {
    return sizeof(T) * (fill_elements() + result_elements()) + problem_.blocks * (sizeof(T*) + sizeof(int));
  }
  /// Enough for the lists, the flags or the vectors of any elimination.
  [[nodiscard]] std::size_t least_step_bytes() const { return problem_.blocks * (64 + sizeof(T) * problem_.d.rows()); }

  [[nodiscard]] std::size_t own_bytes() const { return spare_bytes + chunk_ * system_bytes(); }

  const TridiagonalInverseProblem<T>& problem_;
  Context context_;
  std::string_view choice_;
  EliminationOrder order_;
  bool is_small_;
  std::int64_t chunk_;
};

template <Scalar T>
struct Candidates<BlockTridiagonalInverse, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Composed>{}; }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<BlockTridiagonalInverse, Composed, T> : detail::RunsAnything {
  using Problem = detail::TridiagonalInverseProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    return detail::TridiagonalInversion(problem, context).scratch_bytes();
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(label<BlockTridiagonalInverse, Composed>);
    detail::TridiagonalInversion(problem, context).launch(scratch);
  }
};

}  // namespace batchol
