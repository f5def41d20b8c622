// Copies and products of small matrices, for a thread, a warp or a block.
#pragma once

#include <batchol/device/small_matrix.cuh>
#include <batchol/tile/product/register_product.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::device {

/// What a product writes: all of its result, the lower triangle, or that and its mirror image.
enum class Fill { all, lower, hermitian };

}  // namespace batchol::device

namespace batchol::detail {

template <class A, class B>
concept SameSizes = std::remove_cvref_t<A>::rows == B::rows && std::remove_cvref_t<A>::cols == B::cols;

/// C can hold A B, and is square unless all of it is written.
template <class C, class A, class B, device::Fill Written>
concept HoldsProduct = std::remove_cvref_t<C>::rows == A::rows && A::cols == B::rows &&
                       std::remove_cvref_t<C>::cols == B::cols && (Written == device::Fill::all || A::rows == B::cols);

/// The methods of `ThreadBlas`, `WarpBlas` and `BlockBlas`. Each reads all of its input before it writes, so its output
/// may be one of its operands. What it writes, the group's threads may read when it returns.
template <int Threads, bool IsBlock>
class GroupBlas {
  using Fill = device::Fill;

 public:
  /// to = from. Neighbouring threads go down a column.
  template <device::SizedMatrix To, device::SizedMatrix From>
    requires SameSizes<To, From>
  __device__ __forceinline__ static void copy(To&& to, const From& from) {
    std::remove_cvref_t<decltype(to(0, 0))> held[ceil_div(From::rows * From::cols, Threads)];
    synchronize();
    for_each_own<From::rows, From::cols>([&](int slot, int row, int col) { held[slot] = from(row, col); });
    synchronize();
    for_each_own<From::rows, From::cols>([&](int slot, int row, int col) { to(row, col) = held[slot]; });
    synchronize();
  }

  /// C = A B.
  template <Fill Written = Fill::all, device::SizedMatrix C, device::SizedMatrix A, device::SizedMatrix B>
    requires HoldsProduct<C, A, B, Written>
  __device__ __forceinline__ static void multiply(C&& c, const A& a, const B& b) {
    combine<Written, Use::replace>(c, a, b);
  }

  /// C += A B.
  template <Fill Written = Fill::all, device::SizedMatrix C, device::SizedMatrix A, device::SizedMatrix B>
    requires HoldsProduct<C, A, B, Written>
  __device__ __forceinline__ static void add_product(C&& c, const A& a, const B& b) {
    combine<Written, Use::add>(c, a, b);
  }

  /// C -= A B.
  template <Fill Written = Fill::all, device::SizedMatrix C, device::SizedMatrix A, device::SizedMatrix B>
    requires HoldsProduct<C, A, B, Written>
  __device__ __forceinline__ static void subtract_product(C&& c, const A& a, const B& b) {
    combine<Written, Use::subtract>(c, a, b);
  }

 private:
  enum class Use { replace, add, subtract };

  __device__ __forceinline__ static int rank() { return static_cast<int>(threadIdx.x % Threads); }

  __device__ __forceinline__ static void synchronize() {
    if constexpr (IsBlock) __syncthreads();
    if constexpr (!IsBlock && Threads > 1) __syncwarp();
  }

  template <int Rows, int Cols, Callable<int, int, int> Visit>
  __device__ __forceinline__ static void for_each_own(Visit visit) {
#pragma unroll
    for (int first = 0; first < Rows * Cols; first += Threads) {
      const Division place = divided(first + rank(), Rows);
      if (first + rank() < Rows * Cols) visit(first / Threads, place.remainder, place.quotient);
    }
  }

  template <Fill Written, Use How, device::SizedMatrix C, device::SizedMatrix A, device::SizedMatrix B>
  __device__ __forceinline__ static void combine(C& c, const A& a, const B& b) {
    using T = std::remove_cvref_t<decltype(c(0, 0))>;
    synchronize();
    const auto product =
        RegisterProduct<T, A::rows, B::cols, Written != Fill::all, Threads>::template of<A::cols>(a, b, rank());
    synchronize();
    product.for_each([&](int row, int col, T sum) {
      T element = sum;
      if constexpr (How == Use::add) element = c(row, col) + sum;
      if constexpr (How == Use::subtract) element = c(row, col) - sum;
      if (Written == Fill::hermitian && row == col) element = real_part(element);
      c(row, col) = element;
      if (Written == Fill::hermitian) c(col, row) = conjugate(element);
    });
    synchronize();
  }
};

}  // namespace batchol::detail

namespace batchol::device {

/// For one thread, whose matrices may lie in its registers.
struct ThreadBlas : detail::GroupBlas<1, false> {};

/// For each group of `Lanes` neighbouring lanes. All 32 lanes of a warp call each method together.
template <int Lanes = detail::warp_size>
  requires(Lanes >= 2 && detail::warp_size % Lanes == 0)
struct WarpBlas : detail::GroupBlas<Lanes, false> {};

/// For a one-dimensional block of exactly that many threads.
template <int Threads>
  requires(Threads >= detail::warp_size && Threads % detail::warp_size == 0)
struct BlockBlas : detail::GroupBlas<Threads, true> {};

}  // namespace batchol::device
