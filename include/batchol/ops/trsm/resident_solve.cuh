// Solves with the factors and the right-hand sides in shared memory: what `Resident` is made of.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/common/resident_items.cuh>
#include <batchol/ops/trsm/problem.hpp>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/solve/vector_solve.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A block takes `cols` right-hand sides of each of its items, and an item takes `chunks` blocks.
template <Scalar T, int Lanes>
struct ResidentColumns {
  ResidentColumns(const SolveProblem<T>& problem, const Device& device)
      : size(round_up(std::clamp<std::int64_t>(problem.l.rows(), 1, largest_size), strip_width)),
        chunks(ceil_div(problem.b.cols(), most_cols(device))),
        cols(static_cast<int>(ceil_div(problem.b.cols(), chunks))),
        items(triangle_bytes<T>(size) + Panel<T>::strip_bytes(cols | 1, size), cols * Lanes, Lanes, 1,
              problem.l.step() != 1, problem.count(), device) {}

  template <auto Function>
  [[nodiscard]] Verdict fits(const Device& device) const {
    constexpr std::int64_t most = std::numeric_limits<int>::max();
    if (chunks > most) return Verdict::no("the most blocks that an item may take are", most);
    return fits_device<Function>(device, grid().shared_bytes);
  }

  [[nodiscard]] ItemGrid grid() const { return items.grid(chunks); }

  std::int64_t size, chunks;
  int cols;
  ResidentItems<T> items;

 private:
  /// No GPU has the shared memory for this order, and the sizes of larger ones could overflow.
  static constexpr std::int64_t largest_size = 4096;

  [[nodiscard]] std::int64_t most_cols(const Device& device) const {
    constexpr std::size_t padding = 128;
    const std::size_t column_bytes = sizeof(T) * size;
    return items_within(device.shared_bytes, triangle_bytes<T>(size) + column_bytes + padding, column_bytes,
                        resident_most_threads / 2 / Lanes);
  }
};

/// The whole block calls each method.
template <Scalar T, int Lanes>
class ResidentSolve {
 public:
  /// The columns [`first`, `first + cols`) of an item. `n` is 0 if there is nothing to solve.
  struct Share {
    std::int64_t item, first;
    int cols, n;
    Panel<T, true> l;
    Panel<T> x;
  };

  __device__ __forceinline__ ResidentSolve(const SolveProblem<T>& problem, const ResidentColumns<T, Lanes>& shape)
      : problem_(problem), shape_(shape), copier_(shape.items.copier()), copied_(share(copier_.slot)) {}

  /// Loads and solves. Each warp that has a column then calls `finish(share, col, vector)`, in which `col` may
  /// be past the share's. The vector is the solution, or its conjugate if the problem's factor is not conjugated.
  template <bool MayGoBack = true, class Finish>
  __device__ __forceinline__ void solve(Finish finish) const {
    if (copied_.n > 0) {
      fetch_blocks(problem_.triangle(copied_.item), copied_.n, copied_.n, copied_.l, copier_.team);
      fetch_blocks(vectors(), copied_.cols, copied_.n, copied_.x, copier_.team);
    }
    arch::commit_copies();
    pad_triangle(copied_.l, copied_.n, copier_.team);
    const auto [slot, col] = divided(threadIdx.x / Lanes, shape_.cols);
    const Share own = share(slot);
    arch::wait_for_copies<0>();
    __syncthreads();
    for (int k = copier_.team.rank; k < round_up(copied_.n, strip_width); k += copier_.team.size)
      TriangularBlock::invert(copied_.l, k, problem_.unit_diagonal);
    __syncthreads();
    if (__ballot_sync(all_lanes, col < own.cols) == 0) return;

    const TriangularBlock top({false}, false);
    const VectorSolve<T, Lanes, TriangularBlock> vector(own.l, top, own.x, col, col < own.cols ? own.n : 0,
                                                        static_cast<int>(problem_.l.rows()));
    if (ComplexScalar<T> && !problem_.conjugate) {
      vector.assign([](int /*k*/, T x) { return conjugate(x); });
    } else {
      vector.pad();
    }
    if (problem_.forward) vector.forward();
    if (MayGoBack && problem_.backward) vector.backward();
    finish(own, col, vector);
  }

  __device__ __forceinline__ void store() const {
    __syncthreads();
    if (copied_.n > 0) store_blocks(vectors(), copied_.cols, copied_.n, copied_.x, copier_.team, {!problem_.conjugate});
  }

 private:
  __device__ __forceinline__ Share share(int slot) const {
    const auto chunks = static_cast<unsigned>(shape_.chunks);
    const unsigned block = chunks == 1 ? blockIdx.x : blockIdx.x / chunks;
    const std::int64_t item = std::int64_t{block} * shape_.items.slots + slot;
    const std::int64_t first = std::int64_t{blockIdx.x - block * chunks} * shape_.cols;
    const std::int64_t left = problem_.b.cols() - first;
    const bool present = slot < shape_.items.slots && item < problem_.count() && left > 0;
    const auto size = static_cast<int>(shape_.size);
    T* const memory = shape_.items.memory(slot);
    const auto cols = static_cast<int>(left < shape_.cols ? left : shape_.cols);
    return {item,
            first,
            present ? cols : 0,
            present ? problem_.order(item) : 0,
            triangle_at(memory, size),
            {after_bytes(memory, triangle_bytes<T>(size)), shape_.cols | 1, size}};
  }

  /// The copied right-hand sides, as rows.
  __device__ __forceinline__ Strided<T> vectors() const {
    return strided(problem_.b[copied_.item]).from_col(copied_.first).transposed();
  }

  const SolveProblem<T>& problem_;
  const ResidentColumns<T, Lanes>& shape_;
  typename ResidentItems<T>::Copier copier_;
  Share copied_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
