// potrf in registers: part of a warp for each matrix.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/device/register_triangle.cuh>
#include <batchol/ops/potrf/launch_items.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/fits.cuh>

namespace batchol {
namespace detail::inline BATCHOL_DETAIL_BUILD {

/// Small blocks spread a small batch over the GPU, but the smallest matrices finish faster than such blocks can start.
template <int Order>
inline constexpr int tiny_threads = Order <= 8 ? 128 : 64;

template <Scalar T, int Lanes, int Order>
__global__ void __launch_bounds__(tiny_threads<Order>) potrf_tiny(Batch<T> a, int* info) {
  using Triangle = RegisterTriangle<T, Lanes, Order>;
  const int group = thread_index() / Lanes;
  const std::int64_t item = std::int64_t{blockIdx.x} * (tiny_threads<Order> / Lanes) + group;

  // Groups past the batch's end hold an empty matrix, because the whole warp takes part in each exchange.
  const bool present = item < a.count();
  Triangle triangle(a[present ? item : 0], present ? static_cast<int>(a.rows()) : 0,
                    arch::dynamic_shared<T>() + group * Triangle::shared_elements(a.layout()));
  triangle.load();
  const int status = triangle.factor();
  triangle.store();
  if (present && thread_index() % Lanes == 0) info[item] = status;
}

/// The kernel for orders up to `Order`. Fewer lanes exchange less for each matrix, and need more registers.
template <Scalar T, int Order>
struct TinySize {
  static constexpr int lanes = [] {
    if (Order <= 4) return Order;
    if (Order <= 12 || Order * sizeof(T) <= 64) return 8;
    return Order * sizeof(T) <= 256 ? 16 : 32;
  }();

  static ItemGrid grid(const Batch<T>& a) {
    constexpr int groups = tiny_threads<Order> / lanes;
    return {.threads = tiny_threads<Order>,
            .shared_bytes = sizeof(T) * groups * RegisterTriangle<T, lanes, Order>::shared_elements(a.layout()),
            .items_per_block = groups};
  }
  static Verdict can_run(const Batch<T>& a, const Device& device) {
    return fits_device<potrf_tiny<T, lanes, Order>>(device, grid(a).shared_bytes);
  }
  static void launch(const PotrfProblem<T>& problem) {
    launch_items<potrf_tiny<T, lanes, Order>>(label<Potrf, Tiny>, problem, grid(problem.a));
  }
};

inline constexpr int tiny_limit = 32;

/// Calls `visit` with the smallest `TinySize` that holds order `n`.
template <Scalar T, int Order = 2, class Visit>
auto with_tiny_size(std::int64_t n, Visit visit) {
  if constexpr (Order < tiny_limit) {
    if (n > Order) return with_tiny_size<T, Order / 4 * 4 + 4>(n, visit);
  }
  return visit(TinySize<T, Order>{});
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

template <Scalar T>
struct Kernel<Potrf, Tiny, T> : NoScratch {
  static Verdict can_run(const PotrfProblem<T>& problem, const Device& device) {
    if (problem.a.rows() > detail::tiny_limit) return Verdict::no("its largest order is", detail::tiny_limit);
    return detail::with_tiny_size<T>(problem.a.rows(), [&](auto size) { return size.can_run(problem.a, device); });
  }

  static void launch(const PotrfProblem<T>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    detail::with_tiny_size<T>(problem.a.rows(), [&](auto size) { size.launch(problem); });
  }
};

}  // namespace batchol
