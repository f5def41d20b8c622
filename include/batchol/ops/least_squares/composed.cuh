// least_squares for any shape: Gram matrices in scratch, summed from parts of the rows, and a call of posv. Items for
// which that is not accurate enough are fitted again by QR, in the same scratch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/views.hpp>
#include <batchol/ops/least_squares/gram_parts.cuh>
#include <batchol/ops/least_squares/qr_parts.cuh>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/ops/posv/candidates.cuh>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/select/steps.hpp>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A warp checks each solution, and copies it to W. One that fails leaves a 1 in `info`.
template <Scalar T>
__global__ void check_gram_solutions(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  for_each_in_grid(problem.count() * gram.right_hand_sides() * warp_size, [&](std::int64_t thread) {
    const std::int64_t item = thread / warp_size / gram.right_hand_sides();
    const std::int64_t col = thread / warp_size % gram.right_hand_sides();
    GramCheck<T> check(col - problem.w.cols());
    for (int row = lane_index(); row < gram.n; row += warp_size) {
      const T element = gram.sums(item)(row, gram.n + col);
      check.add(row, element, real_part(gram.length(item, row)));
      if (col < problem.w.cols()) problem.w[item](row, col) = element;
    }
    if (!check.template passes<warp_size>(static_cast<int>(gram.n))) problem.info[item] = 1;
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<LeastSquares, Composed, T> : detail::RunsAnything {
  using Problem = detail::LeastSquaresProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    const std::size_t left = std::max(problem.scratch_budget, gram_bytes(problem)) - gram_bytes(problem);
    return gram_bytes(problem) +
           solve(problem.slice(0, chunk(problem)), detail::GramParts(problem), context, left).scratch_bytes();
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<LeastSquares, Composed>;
    const detail::ProfilerRange range(name);
    detail::GramParts<T> gram(problem);
    gram.parts.scratch = detail::aligned_in<std::byte, alignment>(scratch.data());
    const std::span<std::byte> rest = scratch.subspan(gram_bytes(problem));
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const Problem part = problem.slice(first, std::min(chunk(problem), problem.count() - first));
      const auto threads_for_each = [&](std::int64_t threads) {
        return detail::grid_for(part.count() * threads, part.stream);
      };
      detail::sum_parts(name, part, gram, context);
      for (std::int64_t spacing = 1, groups = 0; groups != 1; spacing *= detail::gram_fan_in) {
        groups = detail::ceil_div(gram.parts.count, spacing * detail::gram_fan_in);
        batchol::launch<detail::add_gram_parts<T>>(name, threads_for_each(groups * gram.n * gram.cols), part, gram,
                                                   spacing, groups);
      }
      solve(part, gram, context, rest.size(), rest).run();
      batchol::launch<detail::check_gram_solutions<T>>(
          name, threads_for_each(gram.right_hand_sides() * detail::warp_size), part, gram);
      detail::refit_in_parts(name, part, gram.parts);
    }
  }

 private:
  static constexpr std::size_t alignment = 16;

  static std::size_t item_bytes(const Problem& problem) {
    const detail::RowParts parts = detail::GramParts(problem).parts;
    return parts.count * parts.bytes;
  }
  static std::size_t gram_bytes(const Problem& problem) { return alignment + chunk(problem) * item_bytes(problem); }

  static std::int64_t chunk(const Problem& problem) {
    constexpr std::int64_t most = 1 << 16;
    return detail::items_within(problem.scratch_budget, alignment, item_bytes(problem),
                                std::min(problem.count(), most));
  }

  static auto solve(const Problem& part, const detail::GramParts<T>& gram, const detail::Context& context,
                    std::size_t budget, const Scratch& scratch = {}) {
    const Batch<T> all =
        col_major(gram.sums(0).data(), {.rows = gram.n,
                                        .cols = gram.n + gram.right_hand_sides(),
                                        .count = part.count(),
                                        .stride = static_cast<std::int64_t>(item_bytes(part) / sizeof(T))});
    const Batch<T> a = all.block(0, 0, gram.n, gram.n);
    const Batch<T> b = all.block(0, gram.n, gram.n, gram.right_hand_sides());
    const PosvProblem<T> posv = {{.l = a, .info = part.info, .stream = part.stream},
                                 {.l = a, .b = b, .stream = part.stream, .info = part.info},
                                 budget};
    return detail::step<Posv, T>(posv, {context, context.pinned, /*native_only=*/true}, scratch);
  }
};

}  // namespace batchol
