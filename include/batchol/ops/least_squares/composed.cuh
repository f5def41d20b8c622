// least_squares for any shape: Gram matrices in scratch, summed from parts of the rows, and a call of posv. Items for
// which that is not accurate enough are fitted again by QR, in the same scratch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/core/views.hpp>
#include <batchol/ops/least_squares/gram_check.cuh>
#include <batchol/ops/least_squares/qr_parts.cuh>
#include <batchol/ops/least_squares/spec.hpp>
#include <batchol/ops/posv/candidates.cuh>
#include <batchol/ops/potrf/candidates.cuh>
#include <batchol/select/steps.hpp>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each part of an item's rows has the n x (n + k) matrix X^H [X Y], as far as it is needed. The first part takes the
/// sum of all, and has further columns: the probes, and the lengths of X's columns.
template <Scalar T>
struct GramParts {
  explicit GramParts(const LeastSquaresProblem<T>& problem) : n(problem.w.rows()), cols(n + problem.w.cols()) {
    constexpr std::int64_t least_rows = 512;
    constexpr std::int64_t most_parts = 1024;
    constexpr std::int64_t most_elements = 1 << 22;
    parts.count = std::clamp<std::int64_t>(std::min(ceil_div(problem.x.rows(), least_rows), most_elements / (n * cols)),
                                           1, most_parts);
    parts.rows_each = ceil_div(problem.x.rows(), parts.count);
    parts.bytes = std::max(round_up(sizeof(T) * n * (cols + gram_probes + 1), 16), WarpQr<T>::bytes(problem));
  }

  [[nodiscard]] __host__ __device__ Matrix<T> sums(std::int64_t item, std::int64_t part = 0) const {
    return {reinterpret_cast<T*>(parts.memory(item, part)), n};
  }
  [[nodiscard]] __device__ T& length(std::int64_t item, std::int64_t col) const {
    return sums(item)(col, cols + gram_probes);
  }
  /// The columns of Y, and the probes.
  [[nodiscard]] __host__ __device__ std::int64_t right_hand_sides() const { return cols - n + gram_probes; }

  [[nodiscard]] __host__ __device__ std::int64_t tiles_down() const { return ceil_div(n, GeneratedProduct<T>::size); }
  [[nodiscard]] __host__ __device__ std::int64_t tiles() const {
    return tiles_down() * ceil_div(cols, GeneratedProduct<T>::size);
  }

  std::int64_t n, cols;
  RowParts parts = {};
};

template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    multiply_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  constexpr int size = GeneratedProduct<T>::size;
  const std::int64_t item = blockIdx.x / gram.tiles() / gram.parts.count;
  const std::int64_t part = blockIdx.x / gram.tiles() % gram.parts.count;
  const std::int64_t row = blockIdx.x % gram.tiles() % gram.tiles_down() * size;
  const std::int64_t col = blockIdx.x % gram.tiles() / gram.tiles_down() * size;
  if (col > row && col + size <= gram.n) return;
  const Strided<const T> x = strided(problem.x[item]);
  const Strided<const T> y = strided(problem.y[item]);
  const auto columns_from = [&](std::int64_t first) {
    return [&, first](int j, std::int64_t k) {
      if (first + j >= gram.cols) return T(0);
      return first + j < gram.n ? x(k, first + j) : y(k, first + j - gram.n);
    };
  };
  GeneratedProduct<T>::multiply(arch::dynamic_shared<T>(), gram.parts.begin(part),
                                gram.parts.end(part, problem.x.rows()), columns_from(row), x.down, columns_from(col),
                                col < gram.n ? x.down : y.down, [&](int i, int j, T sum) {
                                  if (row + i < gram.n && col + j < gram.cols)
                                    gram.sums(item, part)(row + i, col + j) = conjugate(sum);
                                });
}

template <Scalar T>
__global__ void add_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  const std::int64_t elements = gram.n * gram.cols;
  for_each_in_grid(problem.count() * elements, [&](std::int64_t index) {
    const std::int64_t item = index / elements;
    const std::int64_t row = index % gram.n;
    const std::int64_t col = index % elements / gram.n;
    if (row < col && col < gram.n) return;
    T sum = row == col ? static_cast<Real<T>>(problem.ridge) : 0;
    for (std::int64_t begin = 0; begin < gram.parts.count; begin += warp_size) {
      T run = 0;
#pragma unroll 8
      for (std::int64_t part = begin; part < begin + warp_size; ++part)
        run += part < gram.parts.count ? gram.sums(item, part)(row, col) : T(0);
      sum += run;
    }
    gram.sums(item)(row, col) = sum;
    if (row != col) return;
    const Real<T> length = GramCheck<T>::length(real_part(sum));
    gram.length(item, row) = length;
    for (int probe = 0; probe < gram_probes; ++probe)
      gram.sums(item)(row, gram.cols + probe) = length * probe_element<Real<T>>(probe, static_cast<int>(row));
  });
}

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
      batchol::launch<detail::multiply_gram_parts<T>>(
          name, {part.count() * gram.parts.count * gram.tiles(), Tile::threads, Tile::shared_bytes, part.stream}, part,
          gram);
      batchol::launch<detail::add_gram_parts<T>>(name, threads_for_each(gram.n * gram.cols), part, gram);
      solve(part, gram, context, rest.size(), rest).run();
      batchol::launch<detail::check_gram_solutions<T>>(
          name, threads_for_each(gram.right_hand_sides() * detail::warp_size), part, gram);
      detail::refit_in_parts(name, part, gram.parts);
    }
  }

 private:
  using Tile = detail::GeneratedProduct<T>;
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
