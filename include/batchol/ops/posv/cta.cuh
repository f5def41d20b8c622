// posv in one kernel: potrf's `Cta`, whose warps go on to substitute, each for one right-hand side after another.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/posv/fused.hpp>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/tile/block_copy.cuh>
#include <batchol/tile/vector_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The first `solvers` warps have a vector each, behind the triangle.
template <Scalar T>
__global__ void __launch_bounds__(cta_resident_warps<T>* warp_size, 1) posv_cta(FusedProblem<T> problem, int solvers) {
  const auto [a, rhs, n] = problem.item(blockIdx.x);
  if (n <= 0) {
    if (thread_index() == 0) problem.info[blockIdx.x] = n;
    return;
  }
  T* const shared = arch::dynamic_shared<T>();
  const Panel<T, true> triangle = triangle_at(shared, n);
  const int size = round_up(n, strip_width);
  const CholeskyBlock top;
  // Resident blocks should not all solve on the same scheduler.
  const int role = static_cast<int>((warp_index() + blockIdx.x) % warp_count());
  const Panel<T> vectors(shared + static_cast<unsigned>(triangle_bytes<T>(n) / sizeof(T)) + role * size, 1, size);
  const VectorSolve<T, warp_size, CholeskyBlock> vector(triangle, top, vectors, 0, n, n);
  const Strided<T> b = strided(rhs);
  const auto fetch = [&](std::int64_t col) { vector.for_each([&](int k, T& x) { arch::copy_async(&x, &b(k, col)); }); };

  if (role < solvers) fetch(role);
  factor_on_chip<T>(a, a, n, /*in_place=*/true, triangle, problem.info[blockIdx.x]);
  __syncthreads();  // Nothing reads past the last row any more.
  pad_triangle(triangle, n, block_threads());
  if (n + thread_index() < size) triangle.inverse_root(n + thread_index()) = 1;
  await_block_copies();
  if (role >= solvers || count_good_pivots(triangle, n) < n) return;

  const ConjugateIf maybe_conj = {!problem.conjugate};
#pragma unroll 1
  for (std::int64_t col = role; col < problem.b.cols(); col += solvers) {
    vector.assign([&](int k, T fetched) { return maybe_conj(col == role ? fetched : b(k, col)); });
    vector.forward();
    vector.backward();
    vector.for_each([&](int k, T x) { b(k, col) = maybe_conj(x); });
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<Posv, Cta, T> : NoScratch {
  static Verdict can_run(const PosvProblem<T>& problem, const Device& device) {
    if (const Verdict verdict = detail::FusedProblem<T>::accepts(problem); !verdict) return verdict;
    return detail::fits_device<detail::posv_cta<T>>(
        device, detail::triangle_bytes<T>(problem.factor.l.rows()) + vector_bytes(problem));
  }

  static void launch(const PosvProblem<T>& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const detail::PotrfPart<T> factor = problem.factor;
    const std::int64_t warps = detail::cta_grid(factor, device).threads / detail::warp_size;
    const std::int64_t fit = detail::items_within(device.shared_bytes, detail::triangle_bytes<T>(factor.l.rows()),
                                                  vector_bytes(problem), warps);
    const std::int64_t vectors = std::min(fit, problem.solve.b.cols());
    const detail::ItemGrid grid = detail::cta_grid(factor, device, vectors * vector_bytes(problem));
    detail::launch_items<detail::posv_cta<T>>(label<Posv, Cta>, detail::FusedProblem(problem), grid,
                                              static_cast<int>(vectors));
  }

 private:
  static std::size_t vector_bytes(const PosvProblem<T>& problem) {
    return sizeof(T) * detail::round_up(problem.factor.l.rows(), detail::strip_width);
  }
};

}  // namespace batchol
