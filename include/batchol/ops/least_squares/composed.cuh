// least_squares for any shape: Gram matrices in scratch, summed from parts of the rows, and a call of posv.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/views.hpp>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/ops/posv/candidates.cuh>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/select/steps.hpp>
#include <batchol/tile/generated_product.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each item's rows are cut into `parts`. For each, `sums` has the n x (n + k) matrix X^H [X Y], as far as it is
/// needed.
template <Scalar T>
struct GramParts {
  explicit GramParts(const LeastSquaresProblem<T>& problem)
      : n(problem.w.rows()),
        cols(n + problem.w.cols()),
        parts(std::clamp<std::int64_t>(std::min(ceil_div(problem.x.rows(), least_rows), most_elements / (n * cols)), 1,
                                       most_parts)) {}

  [[nodiscard]] __host__ __device__ std::int64_t item_elements() const { return parts * n * cols; }
  [[nodiscard]] __host__ __device__ std::int64_t tiles_down() const { return ceil_div(n, GeneratedProduct<T>::size); }
  [[nodiscard]] __host__ __device__ std::int64_t tiles() const {
    return tiles_down() * ceil_div(cols, GeneratedProduct<T>::size);
  }

  std::int64_t n, cols, parts;
  T* sums = nullptr;

 private:
  static constexpr std::int64_t least_rows = 512, most_parts = 1024, most_elements = 1 << 22;
};

template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    multiply_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  constexpr int size = GeneratedProduct<T>::size;
  const std::int64_t part = blockIdx.x / gram.tiles();
  const std::int64_t row = blockIdx.x % gram.tiles() % gram.tiles_down() * size;
  const std::int64_t col = blockIdx.x % gram.tiles() / gram.tiles_down() * size;
  if (col > row && col + size <= gram.n) return;
  const Strided<const T> x = strided(problem.x[part / gram.parts]);
  const Strided<const T> y = strided(problem.y[part / gram.parts]);
  const auto columns_from = [&](std::int64_t first) {
    return [&, first](int j, std::int64_t k) {
      if (first + j >= gram.cols) return T(0);
      return first + j < gram.n ? x(k, first + j) : y(k, first + j - gram.n);
    };
  };
  const std::int64_t rows = ceil_div(problem.x.rows(), gram.parts);
  const std::int64_t begin = part % gram.parts * rows;
  GeneratedProduct<T>::multiply(arch::dynamic_shared<T>(), begin,
                                begin + rows < problem.x.rows() ? begin + rows : problem.x.rows(), columns_from(row),
                                x.down, columns_from(col), col < gram.n ? x.down : y.down, [&](int i, int j, T sum) {
                                  if (row + i < gram.n && col + j < gram.cols)
                                    gram.sums[(part * gram.cols + col + j) * gram.n + row + i] = conjugate(sum);
                                });
}

/// The Gram matrix, with the ridge, goes to the first part, and the right-hand sides to `w`.
template <Scalar T>
__global__ void add_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  const std::int64_t elements = gram.n * gram.cols;
  for_each_in_grid(problem.count() * elements, [&](std::int64_t index) {
    const std::int64_t item = index / elements;
    const std::int64_t row = index % gram.n;
    const std::int64_t col = index % elements / gram.n;
    if (row < col && col < gram.n) return;
    T* const first = gram.sums + item * gram.item_elements() + index % elements;
    T sum = row == col ? problem.ridge : 0;
    for (std::int64_t begin = 0; begin < gram.parts; begin += warp_size) {
      T run = 0;
#pragma unroll 8
      for (std::int64_t part = begin; part < begin + warp_size; ++part)
        run += part < gram.parts ? first[part * elements] : T(0);
      sum += run;
    }
    (col < gram.n ? *first : problem.w[item](row, col - gram.n)) = sum;
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<LeastSquares, Composed, T> : RunsAnything {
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
    gram.sums = detail::aligned_in<T, sizeof(T)>(scratch.data());
    const std::span<std::byte> rest = scratch.subspan(gram_bytes(problem));
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const Problem part = problem.slice(first, std::min(chunk(problem), problem.count() - first));
      batchol::launch<detail::multiply_gram_parts<T>>(
          name, {part.count() * gram.parts * gram.tiles(), Tile::threads, Tile::shared_bytes, part.stream}, part, gram);
      batchol::launch<detail::add_gram_parts<T>>(name, detail::grid_for(part.count() * gram.n * gram.cols, part.stream),
                                                 part, gram);
      solve(part, gram, context, rest.size(), rest).run();
    }
  }

 private:
  using Tile = detail::GeneratedProduct<T>;

  static std::size_t item_bytes(const Problem& problem) {
    return sizeof(T) * detail::GramParts(problem).item_elements();
  }
  static std::size_t gram_bytes(const Problem& problem) { return sizeof(T) + chunk(problem) * item_bytes(problem); }

  static std::int64_t chunk(const Problem& problem) {
    constexpr std::int64_t most = 1 << 16;
    return detail::items_within(problem.scratch_budget, sizeof(T), item_bytes(problem),
                                std::min(problem.count(), most));
  }

  static auto solve(const Problem& part, const detail::GramParts<T>& gram, const detail::Context& context,
                    std::size_t budget, const Scratch& scratch = {}) {
    const Batch<T> a =
        col_major(gram.sums, {.rows = gram.n, .cols = gram.n, .count = part.count(), .stride = gram.item_elements()});
    const PosvProblem<T> posv = {{.l = a, .info = part.info, .stream = part.stream},
                                 {.l = a, .b = part.w, .stream = part.stream, .info = part.info},
                                 budget};
    return detail::step<Posv, T>(posv, {context, context.pinned, /*native_only=*/true}, scratch);
  }
};

}  // namespace batchol
