// A recurrence along a few long series, as a parallel scan.
//
// A link takes the state at one position of a series to the next. The links of a segment compose to one link of the
// next level, and so on up. On the way down, those links give the state at each segment's start, and then all segments
// are walked at once.
//
// Where two segments meet, the result is off by the forward error of the second one's start. So the scan runs in twice
// the precision, and each seam is checked. From the first that is not good enough, one block walks the rest.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/base/integer.hpp>
#include <batchol/core/pointer.hpp>
#include <batchol/ops/block_tridiagonal/problem.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/runtime/launch.cuh>
#include <batchol/tile/extended.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The link that starts at `position`: the matrix's own, or a `composed` one.
template <Scalar T>
struct Link {
  int position;
  const Extended<T>* composed = nullptr;
};

/// What a recurrence needs. The sizes are in `Extended` values.
struct RecurrenceShape {
  std::int64_t series;
  int state_size, link_size;
  int threads;
  std::size_t shared_bytes;
};

/// A block's work on one series. The state lies at the start of shared memory. The whole block calls each method, and
/// those that change shared memory end in a barrier.
template <class R, class T = typename R::Value>
concept Recurrence = requires(R recurrence, const TridiagonalProblem<T>& problem, Link<T> link, Extended<T>* stored) {
  { R::shape(problem) } -> std::same_as<RecurrenceShape>;
  R(problem, std::int64_t{});
  recurrence.start();
  recurrence.advance(link);
  // After this, `advance` appends to the link.
  recurrence.start_link(link);
  recurrence.store_link(stored);
  // Whether, as far as the thread can tell, all has gone well, and the stored state is the same to working precision.
  { recurrence.agrees_with(stored) } -> std::same_as<bool>;
  // Writes the results for the positions in a range, which starts at the state's.
  recurrence.write(0, 0);
};

/// The threads that share a line in `for_each_in_lines`.
inline constexpr int line_threads = 8;

constexpr int threads_for_lines(int lines) { return round_up(std::min(lines, 32) * line_threads, warp_size); }

/// The block calls `visit(line, index)` for each index below `length(line)`. Each pair always gets the same thread.
template <Callable<int> Length, Callable<int, int> Visit>
__device__ __forceinline__ void for_each_in_lines(int lines, Length length, Visit visit) {
#pragma unroll 1
  for (int line = thread_index() / line_threads; line < lines; line += thread_count() / line_threads) {
#pragma unroll 1
    for (int index = thread_index() % line_threads; index < length(line); index += line_threads) visit(line, index);
  }
}

/// The block copies them, and then meets at a barrier.
template <Scalar T>
__device__ __forceinline__ void copy_extended(const Extended<T>* from, int size, Extended<T>* to) {
#pragma unroll 1
  for (int k = thread_index(); k < size; k += thread_count()) to[k] = from[k];
  __syncthreads();
}

/// The levels of a scan, and its scratch, for the series from `first` on.
template <Scalar T>
struct ScanPlan {
  static constexpr int segment_bits = 3;
  static constexpr int segment = 1 << segment_bits;

  TridiagonalProblem<T> problem;
  RecurrenceShape shape;
  std::int64_t first = 0;
  /// For each series: the state at the end of each whole segment, and then the composed links, level by level.
  Extended<T>* values = nullptr;
  /// For each series, the segment whose block walks to the end.
  unsigned* last_segments = nullptr;

  __host__ __device__ int links(int level) const {
    return static_cast<int>(std::int64_t{problem.blocks - 1} >> (segment_bits * level));
  }

  /// The values that a series has before the links of that level.
  __host__ __device__ std::int64_t values_before(int level) const {
    std::int64_t size = std::int64_t{links(1)} * shape.state_size;
    for (int lower = 1; lower < level && links(lower) > 0; ++lower)
      size += std::int64_t{links(lower)} * shape.link_size;
    return size;
  }
  __host__ __device__ std::int64_t series_size() const { return values_before(std::numeric_limits<int>::digits); }
};

/// A block's place in a launch that has `per_series` blocks for each series.
template <Recurrence R, Scalar T = typename R::Value>
struct ScanTask {
  __device__ __forceinline__ ScanTask(const ScanPlan<T>& scan, unsigned per_series)
      : plan(scan),
        index(static_cast<int>(blockIdx.x % per_series)),
        recurrence(plan.problem, plan.first + blockIdx.x / per_series),
        values(plan.values + blockIdx.x / per_series * plan.series_size()),
        last_segment(plan.last_segments[blockIdx.x / per_series]) {}

  __device__ __forceinline__ static int position(int level, int link) {
    return link << (ScanPlan<T>::segment_bits * level);
  }
  __device__ __forceinline__ Extended<T>* composed(int level, int link) const {
    return level == 0 ? nullptr : values + plan.values_before(level) + std::int64_t{link} * plan.shape.link_size;
  }
  __device__ __forceinline__ Extended<T>* state_at(int position) const {
    return values + std::int64_t{position / plan.segment - 1} * plan.shape.state_size;
  }

  /// Link `child` of the block's segment at that level.
  __device__ __forceinline__ Link<T> link(int level, int child) const {
    return {position(level, index * plan.segment + child), composed(level, index * plan.segment + child)};
  }

  /// Takes the state at the start of that segment.
  __device__ __forceinline__ void resume(int level) {
    if (index == 0) return recurrence.start();
    copy_extended(state_at(link(level, 0).position), plan.shape.state_size, arch::dynamic_shared<Extended<T>>());
  }

  const ScanPlan<T>& plan;
  int index;
  R recurrence;
  Extended<T>* values;
  unsigned& last_segment;
};

/// A block makes one link of `level`.
template <Recurrence R>
__global__ void compose_links(ScanPlan<typename R::Value> plan, int level) {
  ScanTask<R> task(plan, plan.links(level));
  task.recurrence.start_link(task.link(level - 1, 0));
#pragma unroll 1
  for (int child = 1; child < plan.segment; ++child) task.recurrence.advance(task.link(level - 1, child));
  task.recurrence.store_link(task.composed(level, task.index));
}

/// A block finds the states between the links of one segment of `level`.
template <Recurrence R>
__global__ void spread_states(ScanPlan<typename R::Value> plan, int level) {
  ScanTask<R> task(plan, plan.links(level + 1) + 1);
  if (task.index == 0 && thread_index() == 0) task.last_segment = plan.links(1);
  task.resume(level);
  const int first = task.index * plan.segment;
#pragma unroll 1
  for (int child = 0; child < min(plan.segment - 1, plan.links(level) - first); ++child) {
    task.recurrence.advance(task.link(level, child));
    copy_extended(arch::dynamic_shared<Extended<typename R::Value>>(), plan.shape.state_size,
                  task.state_at(task.position(level, first + child + 1)));
  }
}

/// A block walks one segment, and sees whether it arrives at the next one's start.
template <Recurrence R>
__global__ void check_seams(ScanPlan<typename R::Value> plan) {
  ScanTask<R> task(plan, plan.links(1));
  task.resume(0);
#pragma unroll 1
  for (int child = 0; child < plan.segment; ++child) task.recurrence.advance(task.link(0, child));
  if (!task.recurrence.agrees_with(task.state_at(task.position(1, task.index + 1))))
    atomicMin(&task.last_segment, static_cast<unsigned>(task.index));
}

template <Recurrence R>
__global__ void write_segments(ScanPlan<typename R::Value> plan) {
  ScanTask<R> task(plan, plan.links(1) + 1);
  const int last = plan.links(1) == 0 ? 0 : static_cast<int>(task.last_segment);
  if (task.index > last) return;
  task.resume(0);
  task.recurrence.write(task.position(1, task.index),
                        task.index == last ? plan.problem.blocks : task.position(1, task.index + 1));
}

template <Recurrence R, Scalar T = typename R::Value>
class SeriesScan {
 public:
  /// No GPU has the shared memory for large orders, whose sizes could overflow.
  static Verdict fits(const TridiagonalProblem<T>& problem, const Device& device) {
    constexpr int far_too_large = 1024;
    return fits_device<compose_links<R>>(device, problem.order() < far_too_large
                                                     ? R::shape(problem).shared_bytes
                                                     : std::numeric_limits<std::size_t>::max());
  }

  explicit SeriesScan(const TridiagonalProblem<T>& problem)
      : plan_{problem, R::shape(problem)},
        chunk_(items_within(
            problem.scratch_budget, alignof(Extended<T>), series_bytes(),
            std::min<std::int64_t>(plan_.shape.series, std::numeric_limits<int>::max() / (plan_.links(1) + 1)))) {}

  [[nodiscard]] std::size_t scratch_bytes() const { return alignof(Extended<T>) + chunk_ * series_bytes(); }

  void launch(Label name, std::span<std::byte> scratch) const {
    ScanPlan<T> plan = plan_;
    plan.values = aligned_in<Extended<T>>(scratch.data());
    plan.last_segments = reinterpret_cast<unsigned*>(plan.values + chunk_ * plan.series_size());
    for (; plan.first < plan.shape.series; plan.first += chunk_) {
      const auto grid = [&](int per_series) {
        return LaunchConfig{std::min(chunk_, plan.shape.series - plan.first) * per_series, plan.shape.threads,
                            plan.shape.shared_bytes, plan.problem.stream};
      };
      int level = 1;
      for (; plan.links(level) > 0; ++level)
        batchol::launch<compose_links<R>>(name, grid(plan.links(level)), plan, level);
      while (--level > 0) batchol::launch<spread_states<R>>(name, grid(plan.links(level + 1) + 1), plan, level);
      if (plan.links(1) > 0) batchol::launch<check_seams<R>>(name, grid(plan.links(1)), plan);
      batchol::launch<write_segments<R>>(name, grid(plan.links(1) + 1), plan);
    }
  }

 private:
  [[nodiscard]] std::size_t series_bytes() const {
    return sizeof(Extended<T>) * plan_.series_size() + sizeof(unsigned);
  }

  ScanPlan<T> plan_;
  std::int64_t chunk_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
