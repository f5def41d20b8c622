// The unit of work for matrices that do not fit on chip: a slab of rows of one block column.
#pragma once

#include <algorithm>
#include <cstddef>

#include <batchol/arch/async_copy.cuh>
#include <batchol/core/callable.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/panel_solve.cuh>
#include <batchol/tile/product.cuh>
#include <batchol/tile/strip.cuh>
#include <batchol/tile/tile_copy.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

struct ColumnRange {
  int begin, end;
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
  static constexpr int height = Warps * warp_size;
  static constexpr std::size_t shared_bytes = Panel<T>::bytes(Width + height, Width);
  /// For `__launch_bounds__`. A thread needs 96 registers besides those of the product, and may have 255; each of a
  /// multiprocessor's four schedulers has 512 for each lane.
  static constexpr int resident_blocks =
      std::max<int>(1, 4 * (512 / std::min<int>(256, 96 + Width * sizeof(T) / 4)) / Warps);

  /// If the rows `start_on_top`, the first `Width` of them are the top. For `leads`, see `Panel`.
  __device__ __forceinline__ explicit Slab(T* shared, bool start_on_top = false, bool leads = false)
      : panel_(shared, Width + height, Width, leads),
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
    constexpr int share = Width / Warps > tile_height ? warp_size : tile_height;
    const int top = warp_ * share;
    if (top < Width) matrix.template fetch<share>(row + top, col, panel_.strip(slot).from_row(top));
  }

  /// Streams strips through the panel as through a ring, and sums the warp's rows times the top's adjoint over the
  /// `terms` among the stream's `depth` columns. `fetch(position, slot)` starts to bring one strip. For `last_leads`,
  /// see `Product::add`.
  ///
  /// The stream runs on for `Width` columns more. If `depth` is a multiple of `Width`, the panel then holds those in
  /// order, each warp's own for that warp and the rest after a barrier.
  template <Callable<int, int> Fetch, OperandRule Rule = FactorOperands>
  __device__ __forceinline__ Sum multiply(int depth, ColumnRange terms, Fetch fetch, const Rule& rule = {},
                                          bool last_leads = false) const {
    constexpr int ahead = Width - strip_width;
    Sum sum;
#pragma unroll 1
    for (int position = -ahead; position <= depth; position += strip_width) {
      if (position >= 0 && position < depth) arch::wait_for_copies<ahead / strip_width - 1>();
      if (position >= 0) __syncthreads();  // this strip has arrived, and the one before it is free
      fetch(position + ahead, (position + ahead) & (Width - 1));
      arch::commit_copies();
      if (position >= terms.begin && position < terms.end) {
        const Strip<T> strip = panel_.strip(position & (Width - 1));
        sum.add(strip.from_row(own_top_), strip, rule, last_leads && position + strip_width == depth);
      }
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
    TriangularBlock::invert(panel_, Width);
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
  Panel<T> panel_;
  int warp_;
  int own_top_;
};

/// For a slab whose columns are all its own block's work.
struct NoWait {
  __device__ __forceinline__ void operator()(int /*col*/) const {}
};

template <class S>
concept SlabShape = std::same_as<S, Slab<typename S::Value, S::height / warp_size, S::width, S::units>>;

}  // namespace batchol::detail
