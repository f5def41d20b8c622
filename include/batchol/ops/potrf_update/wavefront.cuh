// Updates of few large factors: a task for each band of rows, which follows the bands above it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/task_launch.cuh>
#include <batchol/ops/potrf_update/band.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The passes that one launch makes, each with transforms of its own in scratch.
inline constexpr int update_passes = 8;

/// An item has a flag for each band, which counts its finished passes. After those lie the transforms of each pass.
template <Scalar T, int Columns>
struct UpdateFlags {
  using Transform = ColumnTransform<T, Columns>;

  __host__ __device__ static std::int64_t passes(const UpdateProblem<T>& problem) {
    return problem.x.cols() > 0 ? ceil_div(problem.x.cols(), Columns) : 1;
  }
  __host__ __device__ static std::int64_t bands(const UpdateProblem<T>& problem) {
    return ceil_div(problem.l.rows(), warp_size);
  }

  static std::int64_t ints(const UpdateProblem<T>& problem) {
    const std::int64_t transforms = std::min<std::int64_t>(passes(problem), update_passes) * problem.l.rows();
    return bands(problem) +
           static_cast<std::int64_t>((alignof(Transform) + transforms * sizeof(Transform)) / sizeof(int));
  }

  __device__ __forceinline__ static Transform* transforms(const UpdateProblem<T>& problem, const TaskGraph& graph,
                                                          int item) {
    const auto address = reinterpret_cast<std::uintptr_t>(graph.flags + item * graph.flags_per_item + bands(problem));
    return reinterpret_cast<Transform*>(round_up(address, alignof(Transform)));  // NOLINT(performance-no-int-to-ptr)
  }
};

/// The passes from number `first` on. The band that ends an item's last pass sets its `info`.
template <Scalar T, int Columns>
__global__ void __launch_bounds__(warp_size)
    update_wavefront(UpdateProblem<T> problem, TaskGraph graph, std::int64_t first) {
  using Flags = UpdateFlags<T, Columns>;
  auto* const storage = arch::dynamic_shared<BandStorage<T, Columns>>();
  const auto [item, band] = graph.draw(storage);
  const int n = problem.order(item);
  if (n <= 0 && band == 0 && lane_index() == 0) problem.info[item] = n;
  if (band * warp_size >= n) return;

  const Progress progress = graph.progress(item);
  const std::int64_t left = Flags::passes(problem) - first;
  for (int pass = 0; pass < update_passes && pass < left; ++pass) {
    update_band(problem, item, n, band * warp_size, (first + pass) * Columns,
                Flags::transforms(problem, graph, item) + pass * problem.l.rows(), *storage,
                [&](int col) { progress.await_all(col / warp_size, col / warp_size + 1, pass + 1); });
    progress.publish(band, pass + 1);
  }
  if (left > update_passes || (band + 1) * warp_size < n) return;
  const Matrix<T> l = problem.l[item];
  const int status = first_index_where(n, [&](int k) { return !is_good_diagonal(real_part(l(k, k))); });
  if (lane_index() == 0) problem.info[item] = status;
}

template <Scalar T, int Columns>
struct UpdateTasks {
  using Flags = UpdateFlags<T, Columns>;
  static constexpr auto kernel = update_wavefront<T, Columns>;

  static TaskShape shape(const UpdateProblem<T>& problem) {
    return {Flags::bands(problem), Flags::ints(problem), warp_size, sizeof(BandStorage<T, Columns>)};
  }

  static void launch(Label name, const LaunchConfig& config, const UpdateProblem<T>& problem, TaskGraph graph) {
    for (std::int64_t first = 0; first < Flags::passes(problem); first += update_passes) {
      if (first > 0) clear_async(graph.counter, shape(problem).used_bytes(graph.items), problem.stream);
      batchol::launch<kernel>(name, config, problem, graph, first);
    }
  }
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <int Columns, Scalar T>
  requires(Columns >= 1)
struct Kernel<PotrfUpdate, Wavefront<1, Columns>, T>
    : detail::TaskKernel<PotrfUpdate, Wavefront<1, Columns>, T, detail::UpdateTasks<T, Columns>> {};

}  // namespace batchol
