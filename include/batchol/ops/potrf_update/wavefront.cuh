// Updates of few large factors: a task for each band of rows in each pass, which takes a few of the vectors. It follows
// the bands above it, and the pass before it.
#pragma once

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

/// The tiles that a pass hands to the next at a time, since publishing waits for all stores.
inline constexpr int handed_tiles = 4;

/// An item has a flag for each band and pass, which counts its finished tiles. After those lie the transforms.
template <Scalar T, int Columns>
struct UpdateFlags {
  using Transform = ColumnTransform<T, Columns>;

  __host__ __device__ static std::int64_t passes(const UpdateProblem<T>& problem) {
    return problem.x.cols() > 0 ? ceil_div(problem.x.cols(), Columns) : 1;
  }
  __host__ __device__ static std::int64_t bands(const UpdateProblem<T>& problem) {
    return ceil_div(problem.l.rows(), warp_size);
  }

  __host__ __device__ static int passes_at_once(const UpdateProblem<T>& problem) {
    return passes(problem) < update_passes ? static_cast<int>(passes(problem)) : update_passes;
  }
  __host__ __device__ static std::int64_t flags(const UpdateProblem<T>& problem) {
    return bands(problem) * passes_at_once(problem);
  }

  /// The passes of a band that is handed over whole cannot overlap, so one task takes them all.
  __host__ __device__ static int tasks_of_band(const UpdateProblem<T>& problem) {
    return bands(problem) > handed_tiles ? passes_at_once(problem) : 1;
  }

  static std::int64_t ints(const UpdateProblem<T>& problem) {
    const std::size_t bytes = alignof(Transform) + sizeof(Transform) * passes_at_once(problem) * problem.l.rows();
    return flags(problem) + static_cast<std::int64_t>(bytes / sizeof(int));
  }

  __device__ __forceinline__ static Transform* transforms(const UpdateProblem<T>& problem, const TaskGraph& graph,
                                                          int item) {
    const auto address = reinterpret_cast<std::uintptr_t>(graph.flags + item * graph.flags_per_item + flags(problem));
    return reinterpret_cast<Transform*>(round_up(address, alignof(Transform)));  // NOLINT(performance-no-int-to-ptr)
  }
};

/// Flags are numbered band by band, and each band has `passes`.
struct WavefrontSchedule {
  Progress progress;
  int passes, pass, band;
  bool is_last_pass;

  __device__ __forceinline__ void await_tile(int col) const {
    if (pass > 0 && col / warp_size % handed_tiles == 0)
      await(band, pass - 1, min(col / warp_size + handed_tiles, band + 1));
  }
  __device__ __forceinline__ void await_transforms(int col) const { await(col / warp_size, pass, col / warp_size + 1); }
  __device__ __forceinline__ void finish_tile(int col) const {
    const int tiles = col / warp_size + 1;
    if (tiles > band || (!is_last_pass && tiles % handed_tiles == 0)) progress.publish(band * passes + pass, tiles);
  }

 private:
  __device__ __forceinline__ void await(int of_band, int of_pass, int tiles) const {
    progress.await_all(of_band * passes + of_pass, of_band * passes + of_pass + 1, tiles);
  }
};

/// The passes from number `first` on. The band that ends an item's last pass sets its `info`.
template <Scalar T, int Columns>
__global__ void __launch_bounds__(warp_size)
    update_wavefront(UpdateProblem<T> problem, TaskGraph graph, std::int64_t first) {
  using Flags = UpdateFlags<T, Columns>;
  auto* const storage = arch::dynamic_shared<BandStorage<T, Columns>>();
  const auto [item, task] = graph.draw(storage);
  const int passes = Flags::passes_at_once(problem);
  const int tasks = Flags::tasks_of_band(problem);
  const int band = task / tasks;
  const int n = problem.order(item);
  if (n <= 0 && task == 0 && lane_index() == 0) problem.info[item] = n;
  if (band * warp_size >= n) return;

  const std::int64_t last = Flags::passes(problem) - first - 1;
#pragma unroll 1
  for (int pass = task % tasks; pass < passes && pass <= last; pass += tasks) {
    update_band(problem, item, n, band * warp_size, (first + pass) * Columns,
                Flags::transforms(problem, graph, item) + pass * problem.l.rows(), *storage,
                WavefrontSchedule{graph.progress(item), passes, pass, band, pass == last});
  }
  if (last >= passes || static_cast<int>(last) % tasks != task % tasks || (band + 1) * warp_size < n) return;
  const Matrix<T> l = problem.l[item];
  const int status = first_index_where(n, [&](int k) { return !is_good_diagonal(real_part(l(k, k))); });
  if (lane_index() == 0) problem.info[item] = status;
}

template <Scalar T, int Columns>
struct UpdateTasks {
  using Flags = UpdateFlags<T, Columns>;
  static constexpr auto kernel = update_wavefront<T, Columns>;

  static TaskShape shape(const UpdateProblem<T>& problem) {
    return {Flags::bands(problem) * Flags::tasks_of_band(problem), Flags::ints(problem), warp_size,
            sizeof(BandStorage<T, Columns>)};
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
