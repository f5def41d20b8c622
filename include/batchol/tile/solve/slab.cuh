// The unit of work for matrices that do not fit on chip: a slab of rows of one block column.
#pragma once

#include <algorithm>
#include <cstddef>

#include <batchol/arch/async_copy.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/product/product.cuh>
#include <batchol/tile/solve/panel_solve.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Waits until a column is finished, and returns the first one after it that may not be.
template <class Await>
concept ColumnWait = requires(Await await, int col) {
  { await(col) } -> std::same_as<int>;
};

/// For a slab whose columns are all its own block's work.
struct NoWait {
  __device__ __forceinline__ int operator()(int /*col*/) const { return cuda::std::numeric_limits<int>::max(); }
};

/// `Width` columns in shared memory: a square top, and under it 32 rows for each of a block's `Warps` warps. The top
/// holds a factor's diagonal block, and the rows are solved against it. The whole block calls each method.
template <Scalar T, int Warps, int Width, Units With = Units::tensor_cores>
  requires((Width == 32 || Width == 64 || Width == 128) && Warps * warp_size % Width == 0)
class Slab {
 public:
  using Value = T;
  using Sum = Product<T, warp_size, Width, With>;

  static constexpr Units units = With;
  static constexpr int width = Width;
  /// Two strips at a time take more registers. Complex operands leave none, and small `float` slabs gain more from them
  /// as resident blocks.
  static constexpr bool takes_pairs = std::same_as<T, double> || (std::same_as<T, float> && Warps >= 4 && Width >= 64);
  /// The columns that `multiply` takes between two barriers.
  static constexpr int step = takes_pairs ? 2 * strip_width : strip_width;
  static constexpr int height = Warps * warp_size;
  /// Copies wait for room in the L1 cache, which is what the shared memory leaves. Without the exchange's bytes, two of
  /// the largest slabs leave an H100 60 KB of it, and with them 28 KB.
  static constexpr std::size_t shared_bytes =
      Panel<T>::bytes(Width + height, Width) - sizeof(typename Panel<T>::Exchange);
  /// For `__launch_bounds__`. A thread needs 96 or 136 registers besides those of the product, and may have 255; each
  /// of a multiprocessor's four schedulers has 512 for each lane.
  static constexpr int resident_blocks = std::max<int>(
      1, 4 * (512 / std::min<int>(256, (takes_pairs && Width >= 64 ? 136 : 96) + Width * sizeof(T) / 4)) / Warps);

  /// If the rows `start_on_top`, the first `Width` of them are the top. For `leads`, see `Panel`.
  __device__ __forceinline__ explicit Slab(T* shared, bool start_on_top = false, bool leads = false)
      : panel_(Panel<T>(shared, Width + height, Width, leads).with_exchange_in_last_rows()),
        warp_(warp_index()),
        own_top_(warp_ * warp_size + (start_on_top ? 0 : Width)) {}

  __device__ __forceinline__ Panel<T> panel() const { return panel_; }
  /// This warp's first row, among the slab's rows and in the panel.
  __device__ __forceinline__ int own_row() const { return warp_ * warp_size; }
  __device__ __forceinline__ int own_top() const { return own_top_; }
  __device__ __forceinline__ Strip<T> own_strip(int col) const { return panel_.strip(col).from_row(own_top_); }

  /// Each warp starts to fetch its share of the top's strip at `slot`, from (`row`, `col`) on.
  template <Element E, Part Copied>
  __device__ __forceinline__ void fetch_top(const TileCopy<E, Copied>& matrix, int row, int col, int slot) const {
    if (shares_top()) matrix.template fetch<top_share>(row + warp_ * top_share, col, top_strip(slot));
  }

  /// Returns `fetch(col, slot)`, which does the same for any strip to the left of the diagonal, in fewer instructions.
  template <Element E>
  __device__ __forceinline__ auto top_fetcher(const TileCopy<E>& matrix, int row) const {
    return [this, &matrix, rows = matrix.template band<top_share>(row + warp_ * top_share)](int col, int slot) {
      if (shares_top()) matrix.fetch(rows, col, top_strip(slot));
    };
  }

  /// Streams `depth` columns through the panel as through a ring, and sums the warp's rows times the top's adjoint over
  /// the `terms` among them. All those are multiples of `step`. `fetch_terms(position, slot)` starts to bring one
  /// strip, once each warp has called `await` for that position. For `last_leads`, see `Product::add`.
  ///
  /// If `depth` is a multiple of `Width`, `fetch_panel(slot)` can start to fill the panel's strips as they become free.
  /// Each warp's own rows are then there for that warp, and the rest after a barrier.
  template <ColumnWait Await, Callable<int, int> FetchTerms, Callable<int> FetchPanel,
            OperandRule Rule = FactorOperands>
  __device__ __forceinline__ Sum multiply(int depth, ColumnRange terms, Await await, FetchTerms fetch_terms,
                                          FetchPanel fetch_panel, const Rule& rule = {},
                                          bool last_leads = false) const {
    constexpr int ahead = Width - step;
    Sum sum;
    const auto advance = [&](int position, bool leads, auto fetch) {
      if (position >= 0 && position < depth) arch::wait_for_copies<ahead / step - 1>();
      if (position >= 0) __syncthreads();  // these strips have arrived, and those before them are free
#pragma unroll
      for (int strip = 0; strip < step; strip += strip_width) fetch(position + ahead + strip);
      arch::commit_copies();
      if (position < terms.begin || position >= terms.end) return;
      const Strip<T> first = panel_.strip(position & (Width - 1));
      sum.template add<step / strip_width>(rows_of(first.from_row(own_top_).opaque(), Width + height),
                                           rows_of(first.opaque(), Width + height), rule, leads);
    };
    // The innermost loop keeps no registers for what only the others use. A spilled one would miss the cache, which the
    // copies sweep.
#pragma unroll 1
    for (int position = -ahead; position < depth - ahead;) {
      const int ready = min(await(position + ahead), depth);
#pragma unroll 1
      do {
        advance(position, false, [&](int next) { fetch_terms(next, next & (Width - 1)); });
        position += step;
      } while (position < ready - ahead);
    }
#pragma unroll 1
    for (int position = depth - ahead; position <= depth; position += step) {
      advance(position, last_leads && position + step == depth, [&](int next) { fetch_panel(next - depth); });
    }
    arch::wait_for_copies<0>();
    __syncwarp();
    return sum;
  }

  /// A warp subtracts `sum` from its rows.
  __device__ __forceinline__ void subtract(const Sum& sum) const {
#pragma unroll
    for (int col = 0; col < Width; col += strip_width) sum.subtract_from(own_strip(col), col);
  }

  /// A warp sets its rows to `change(row, col, element)` of `sum`.
  template <Callable<int, int, T> Change>
  __device__ __forceinline__ void assign(const Sum& sum, Change change) const {
#pragma unroll
    for (int col = 0; col < Width; col += strip_width) sum.write_to(own_strip(col), col, change);
  }

  /// Solves the first `columns` columns, or all, against a top that has been fetched; each warp if it `has_rows`.
  __device__ __forceinline__ void solve(bool has_rows, int columns, TriangularBlock& top) const {
    __syncthreads();
    if (thread_index() < Width) TriangularBlock::invert(panel_, thread_index());
    __syncthreads();
    if (has_rows) solve_rows<With>(panel_, own_top_, min(columns, Width), top);
  }

  /// A warp stores the first `columns` columns of its rows, or all, from (`row`, `col`) on.
  template <Part Copied>
  __device__ __forceinline__ void store(const TileCopy<T, Copied>& matrix, int row, int col,
                                        int columns = Width) const {
#pragma unroll 1
    for (int slot = 0; slot < min(columns, Width); slot += strip_width) {
      matrix.template store<warp_size>(row, col + slot, own_strip(slot));
    }
  }

 private:
  static constexpr int top_share = Width / Warps > tile_height ? warp_size : tile_height;

  __device__ __forceinline__ bool shares_top() const { return Warps * top_share == Width || warp_ * top_share < Width; }
  __device__ __forceinline__ Strip<T> top_strip(int slot) const {
    return panel_.strip(slot).from_row(warp_ * top_share);
  }

  Panel<T> panel_;
  int warp_;
  int own_top_;
};

template <class S>
concept SlabShape = std::same_as<S, Slab<typename S::Value, S::height / warp_size, S::width, S::units>>;

}  // namespace batchol::detail
