// A warp's running sum of products of strips.
#pragma once

#include <batchol/arch/mma.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/layout/strip.cuh>
#include <batchol/tile/product/fragment.cuh>
#include <batchol/tile/product/operand_rule.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// What multiplies: the tensor cores where the architecture has them, or plain FMA everywhere.
enum class Units { tensor_cores, fma };

/// An operand of a product: `blocks(row, step)` holds eight of its rows from `row` on, and their terms of that step.
template <class Blocks, class T>
concept ProductOperand = requires(const Blocks& blocks, int index) {
  { blocks(index, index) } -> BlockOf<T>;
};

/// The rows of a strip, and in each further step those that lie `pitch` rows on.
template <Scalar T>
__device__ __forceinline__ auto rows_of(Strip<T> strip, int pitch = 0) {
  return [=](int row, int step) { return strip.from_row(row + step * pitch); };
}

/// A `Rows` x `Cols` sum of products, spread over a warp's registers. The whole warp calls each method.
///
/// The terms of each call are summed apart, those of a strip last first, and then added. The rounding error of a sum of
/// like terms grows with the number of additions, and this leaves few of them.
template <Scalar T, int Rows, int Cols, Units With = Units::tensor_cores>
  requires(Rows % tile_height == 0 && Cols % strip_width == 0)
class Product {
 public:
  /// Only the first `rows` rows exist in shared memory, a positive multiple of 8.
  __device__ __forceinline__ explicit Product(int rows = Rows) : rows_(rows) {
    for_each_element([](T& sum, int, int, int) { sum = -T(0); });  // to which the compiler can leave out an addition
  }

  /// Adds a rule(b)^H, for the first `Rows` rows of `a` and the first `Cols` rows of `b`, in `Steps` of eight terms.
  /// If `Lower`, elements above the diagonal may be left out.
  ///
  /// If the last step is a factor's first strip, it `leads`. Its first column often outweighs all others and has like
  /// entries, as in a constant plus a diagonal. Every element would then bear the error of the same TF32 product, up to
  /// 8 roundoffs. So that column is multiplied with plain FMA.
  template <int Steps = 1, bool Lower = false, ProductOperand<T> A, ProductOperand<T> B, OperandRule Rule>
    requires(Steps == 1 || (Steps == 2 && RealScalar<T>))
  __device__ __forceinline__ void add(const A& a, const B& b, const Rule& rule, bool leads = false) {
    accumulate<Change<1, Steps, strips, Lower>>(a, b, rule, leads);
  }

  /// Subtracts the same from the first `Width` columns.
  template <int Steps, int Width = Cols, bool Lower = false, ProductOperand<T> A, ProductOperand<T> B, OperandRule Rule>
    requires(Steps == 1 || (Steps == 2 && RealScalar<T>))
  __device__ __forceinline__ void subtract(const A& a, const B& b, const Rule& rule) {
    accumulate<Change<-1, Steps, Width / strip_width, Lower>>(a, b, rule, false);
  }

  /// Moves the `Width` columns after the first strip to the left, over it.
  template <int Width = Cols - strip_width>
  __device__ __forceinline__ void drop_strip() {
    for_each_element([&](T& sum, int tile, int strip, int e) {
      if (strip < Width / strip_width) sum = sum_[tile][(strip + 1) % strips][e];
    });
  }

  /// Of each 8x8 block, a lane holds two neighbours in one row.
  __device__ __forceinline__ static int lane_row() { return lane_index() / 4; }
  __device__ __forceinline__ static int lane_col() { return lane_index() % 4 * 2; }

  __device__ __forceinline__ static bool is_on_diagonal(int down, int right) {
    return down / 8 == right / 8 && lane_row() == lane_col() + right % 8;
  }

  /// A lane calls `visit(down, right, element)` for each that it holds. The element's place is counted from
  /// (`lane_row()`, `lane_col()`), so that it is a constant.
  template <Callable<int, int, T&> Visit>
  __device__ __forceinline__ void for_each_held(Visit visit) {
    for_each_element([&](T& sum, int tile, int strip, int e) {
      visit(tile * tile_height + e / 2 * 8, strip * strip_width + e % 2, sum);
    });
  }

  __device__ __forceinline__ void add(const Product& other) {
    for_each_element([&](T& sum, int tile, int strip, int e) { sum += other.sum_[tile][strip][e]; });
  }

  /// Adds `Sign` times the sum's eight columns from `col` on, and its rows from `first` on, to `block(row)`.
  template <int Sign, Callable<int> Blocks>
  __device__ __forceinline__ void add_to(Blocks block, int col, int first = 0) const {
#pragma unroll
    for (int row = 0; row < Rows; row += 8) {
      if (row >= first && exists(row)) {
        T pair[2];
        block(row).read(lane_row(), lane_col(), pair);
#pragma unroll
        for (int e = 0; e < 2; ++e) pair[e] = Sign > 0 ? pair[e] + held(row, col, e) : pair[e] - held(row, col, e);
        block(row).write(lane_row(), lane_col(), pair);
      }
    }
  }

  /// Subtracts the sum's eight columns from `col` on from the top of `strip`.
  __device__ __forceinline__ void subtract_from(Strip<T> strip, int col = 0) const {
    add_to<-1>([&](int row) { return strip.from_row(row); }, col);
  }

  /// Puts `change(i, j, element)` of the sum's eight columns from `col` on at the top of `strip`.
  template <Callable<int, int, T> Edit>
  __device__ __forceinline__ void write_to(Strip<T> strip, int col, Edit change) const {
#pragma unroll
    for (int row = 0; row < Rows; row += 8) {
      T pair[2];
#pragma unroll
      for (int e = 0; e < 2; ++e) pair[e] = change(row + lane_row(), col + lane_col() + e, held(row, col, e));
      if (exists(row)) strip.from_row(row).write(lane_row(), lane_col(), pair);
    }
  }

  /// Puts the sum's first eight columns, from row `first` on, in `strip`.
  __device__ __forceinline__ void write_first_strip(Strip<T> strip, int first) const {
#pragma unroll
    for (int row = 0; row < Rows; row += 8) {
      const T pair[2] = {held(row, 0, 0), held(row, 0, 1)};
      if (row >= first && exists(row)) strip.from_row(row).write(lane_row(), lane_col(), pair);
    }
  }

  /// The sum's eight columns from each `col` on become the top of `strip(col)`.
  template <Callable<int> Strips>
  __device__ __forceinline__ void read_from(Strips strip) {
#pragma unroll
    for (int col = 0; col < Cols; col += strip_width) {
      const Strip<T> source = strip(col);
#pragma unroll
      for (int row = 0; row < Rows; row += 8) {
        T pair[2];
        source.from_row(exists(row) ? row : 0).read(lane_row(), lane_col(), pair);
#pragma unroll
        for (int e = 0; e < 2; ++e) sum_[row / tile_height][col / strip_width][row / 8 % 2 * 2 + e] = pair[e];
      }
    }
  }

  /// A lane calls `visit(i, j, element)` for each that it holds.
  template <Callable<int, int, T> Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
#pragma unroll
    for (int e = 0; e < Rows / 8 * strips * 2; ++e) {
      const int row = e % (Rows / 8) * 8;
      const int col = e / (Rows / 8) / 2 * strip_width;
      const int half = e / (Rows / 8) % 2;
      visit(row + lane_row(), col + lane_col() + half, held(row, col, half));
    }
  }

 private:
  /// Into two TF32 numbers, on the tensor cores.
  static constexpr bool splits = std::same_as<Real<T>, float>;
  static constexpr int tiles = Rows / tile_height;
  static constexpr int strips = Cols / strip_width;
  /// A wide sum of complex `double` leaves registers for only one tile of the left operand. Reading the right one again
  /// costs less than spilling.
  static constexpr int tiles_at_once = sizeof(T) == 16 && strips >= 4 ? 1 : tiles;

  template <Callable<T&, int, int, int> Visit>
  __device__ __forceinline__ void for_each_element(Visit visit) {
#pragma unroll
    for (int e = 0; e < tiles * strips * 4; ++e)
      visit(sum_[e / 4 / strips][e / 4 % strips][e % 4], e / 4 / strips, e / 4 % strips, e % 4);
  }

  /// What a product does to the sum.
  template <int Sign, int Steps, int Strips, bool Lower>
  struct Change {
    static constexpr int steps = Steps;
    static constexpr int strips = Strips;

    __device__ __forceinline__ static void apply(T& sum, T product, int tile, int strip) {
      if (!Lower || strip * strip_width < (tile + 1) * tile_height) sum = Sign > 0 ? sum + product : sum - product;
    }
  };

  template <class How, ProductOperand<T> A, ProductOperand<T> B, OperandRule Rule>
  __device__ __forceinline__ void accumulate(const A& a, const B& b, const Rule& rule, bool leads) {
    // Rows that do not exist are stood in for by the first, and their sums dropped.
    const auto left = [&](int row, int step) { return a(exists(row) ? row : 0, step); };
    if constexpr (With == Units::fma || !arch::has_tensor_cores) {
      add_with_fma<How, (widest_load<T> < How::strips ? widest_load<T> : How::strips)>(left, b, rule);
    } else if (splits && rule.beyond_tf32) [[unlikely]] {
      add_with_fma<How, 1>(left, b, rule);
    } else {
      leads &= splits;
#pragma unroll
      for (int first = 0; first < tiles; first += tiles_at_once) {
        if (first > 0) __syncwarp();  // or the compiler keeps all of `b` in registers
        add_on_tensor_cores<How>(first, left, b, rule, leads && lane_col() == 0);
      }
      if (leads) add_first_column(left, b, How::steps - 1);
    }
  }

  __device__ __forceinline__ T held(int row, int col, int e) const {
    return sum_[row / tile_height][col / strip_width][row / 8 % 2 * 2 + e];
  }

  __device__ __forceinline__ bool exists(int row) const { return row == 0 || row < rows_; }

  /// A lane's two terms of a block. Their order is free, so neighbours can serve as the fragment's columns t and t + 4.
  /// But they are read `Singly` from a transposed block, and for `double`, which goes to the tensor core as it is
  /// loaded: only single loads put it in the register that it needs.
  template <bool Singly, BlockOf<T> Block, OperandRule Rule = FactorOperands>
  __device__ __forceinline__ static void read_terms(Block block, T (&pair)[2], const Rule& rule = {}) {
    [[maybe_unused]] constexpr int last = strip_width - 1;
    if constexpr (sizeof(T) == 16 && SharedBlockOf<Block, T>) {
#pragma unroll
      for (int e = 0; e < 2; ++e) pair[e] = read_in_parts(block, (lane_col() + e) ^ last, rule.conjugates);
    } else if constexpr (Singly) {
#pragma unroll
      for (int e = 0; e < 2; ++e) pair[e] = rule(block(lane_row(), (lane_col() / 2 + 4 * e) ^ last));
    } else {
      block.read(lane_row(), lane_col(), pair);
#pragma unroll
      for (T& term : pair) term = rule(term);
    }
  }

  /// Real parts lie in only half of the banks, so odd lanes load the imaginary part first, and get -i z for z. They do
  /// so in both operands, which leaves a conj(b) as it is.
  template <SharedBlockOf<T> Block>
  __device__ __forceinline__ static T read_in_parts(Block block, int col, bool conjugates) {
    const bool odd = lane_index() % 2 != 0;
    const unsigned first = Block::offset(lane_row(), col) + (odd ? sizeof(double) : 0);
    const auto part = [&](unsigned bytes) { return block.template at_offset<double>(bytes); };
    return {negated_if(odd && conjugates, part(first)), negated_if(odd || conjugates, part(first ^ sizeof(double)))};
  }

  template <ProductOperand<T> A, ProductOperand<T> B>
  __device__ __forceinline__ void add_first_column(const A& a, const B& b, int step) {
    for_each_element([&](T& sum, int tile, int strip, int e) {
      sum = plus_product(sum, a(tile * tile_height + e / 2 * 8, step)(lane_row(), 0),
                         b(strip * strip_width, step)(lane_col() + e % 2, 0));
    });
  }

  /// Adds to `tiles_at_once` tiles, from the `first` on.
  template <class How, ProductOperand<T> A, ProductOperand<T> B, OperandRule Rule>
  __device__ __forceinline__ void add_on_tensor_cores(int first, const A& a, const B& b, const Rule& rule,
                                                      bool skips_first) {
    constexpr bool singly = std::same_as<T, double> || std::same_as<decltype(a(0, 0)), Transposed<T>> ||
                            std::same_as<decltype(b(0, 0)), Transposed<T>>;
    constexpr bool left_is_smaller = strips > 2 * tiles;
    constexpr Split left_split = left_is_smaller ? Rule::smaller : Rule::larger;
    constexpr Split right_split = left_is_smaller ? Rule::larger : Rule::smaller;
    T pair[2];
    Fragment<T, 4> left[How::steps][tiles_at_once];
#pragma unroll
    for (int e = 0; e < How::steps * 2 * tiles_at_once; ++e) {
      const int step = e / (2 * tiles_at_once);
      const int block = e % (2 * tiles_at_once);
      read_terms<singly>(a(first * tile_height + 8 * block, step), pair);
      if (skips_first && left_is_smaller && step == How::steps - 1) pair[0] = 0;
      left[step][block / 2].set(block % 2, pair[0], left_split);
      left[step][block / 2].set(block % 2 + 2, pair[1], left_split);
    }
#pragma unroll
    for (int s = 0; s < How::strips; ++s) {
      Fragment<T, 2> right[How::steps];
#pragma unroll
      for (int step = 0; step < How::steps; ++step) {
        read_terms<singly>(b(s * strip_width, step), pair, rule);
        if (skips_first && !left_is_smaller && step == How::steps - 1) pair[0] = 0;
        right[step].set(0, pair[0], right_split);
        right[step].set(1, pair[1], right_split);
      }
#pragma unroll
      for (int tile = 0; tile < tiles_at_once; ++tile) {
        T product[4] = {};
        if constexpr (How::steps == 2) {
          multiply(product, left[0][tile], right[0], left[1][tile], right[1]);
        } else {
          multiply(product, left[0][tile], right[0]);
        }
#pragma unroll
        for (int e = 0; e < 4; ++e) How::apply(sum_[first + tile][s][e], product[e], first + tile, s);
      }
    }
  }

  /// Sums `AtOnce` strips of the result at a time.
  template <class How, int AtOnce, ProductOperand<T> A, ProductOperand<T> B, OperandRule Rule>
  __device__ __forceinline__ void add_with_fma(const A& a, const B& b, const Rule& rule) {
    constexpr int depth = widest_load<T>;
#pragma unroll
    for (int first = 0; first < How::strips; first += AtOnce) {
      T product[2 * tiles][2 * AtOnce] = {};
#pragma unroll 1
      for (unsigned done = 0; done < unsigned{How::steps * strip_width}; done += depth) {
        const int step = How::steps > 1 ? static_cast<int>(done / strip_width) : 0;
        const int k = strip_width - depth - static_cast<int>(done % strip_width);
        T left[2 * tiles][depth];
#pragma unroll
        for (int block = 0; block < 2 * tiles; ++block) a(8 * block, step).read(lane_row(), k, left[block]);
#pragma unroll
        for (int col = 0; col < 2 * AtOnce; ++col) {
          if (first + col / 2 >= How::strips) continue;
          T right[depth];
          b((first + col / 2) * strip_width, step).read(lane_col() + col % 2, k, right);
#pragma unroll
          for (int e = 2 * tiles * depth - 1; e >= 0; --e) {
            T& sum = product[e / depth][col];
            sum = plus_product(sum, left[e / depth][e % depth], rule(right[e % depth]));
          }
        }
      }
#pragma unroll
      for (int e = 0; e < 2 * tiles * 2 * AtOnce; ++e) {
        const int block = e / (2 * AtOnce);
        const int col = e % (2 * AtOnce);
        const int strip = first + col / 2;
        if (strip < How::strips)
          How::apply(sum_[block / 2][strip][block % 2 * 2 + col % 2], product[block][col], block / 2, strip);
      }
    }
  }

  T sum_[tiles][strips][4];
  int rows_;
};

}  // namespace batchol::detail
