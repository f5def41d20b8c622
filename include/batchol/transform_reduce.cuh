// A user's own reduction over the elements of each item, or of the batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/reduce/candidates.cuh>
#include <batchol/ops/transform_reduce/job.hpp>

namespace batchol {

/// The options of `transform_reduce`.
struct ReduceOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  Elements elements = Elements::all;
  /// One result for the whole batch, in place of one for each item.
  bool whole_batch = false;
};

namespace detail::inline BATCHOL_DETAIL_BUILD {

template <class Policy, Element E, ResultPointer Out, class Reduce, class Transform>
auto transform_reduce_call(Batch<E> a, const Out& out, const ResultOf<Out>& init, Reduce reduce, Transform transform,
                           const ReduceOptions& options) {
  using Job = TransformReduce<std::remove_const_t<E>, ResultOf<Out>, Reduce, Transform>;
  constexpr Checks check(Job::name);
  check.options(common(options));
  check.choice_of("elements", options.elements, Elements::diagonal, "Elements::all, triangle or diagonal");
  if (options.elements == Elements::triangle) check.square("a", a);
  if (!fits(a.count(), a.rows() * a.cols(), 0, std::numeric_limits<std::int64_t>::max())) {
    reject(Job::name, "a has ", a.count(), " items of ", a.rows() * a.cols(),
           " elements, which overflows; expected under 2^63 in all");
  }
  return reduction_call<Policy>(
      Job{a, raw_pointer(out), init, reduce, transform, options.elements, options.uplo, options.whole_batch},
      common(options));
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// Sets `out[b]` to the reduction, by `reduce`, of `init` and of `transform(x)` for each chosen element x of item b.
/// With `options.whole_batch`, `out[0]` takes all items. `transform` may also take the element's `Position`, after it.
///
/// `reduce` must be associative and commutative. The result may be any trivially copyable type with a default
/// constructor. Its bits depend on the shape and the layout, and for the whole batch on the scratch.
template <class Policy = Automatic, Element E, detail::ResultPointer Out, class Reduce, class Transform>
void transform_reduce(Batch<E> a, const Out& out, const detail::ResultOf<Out>& init, Reduce reduce, Transform transform,
                      const ReduceOptions& options = {}) {
  detail::transform_reduce_call<Policy>(a, out, init, reduce, transform, options)
      .run_on({{"a", Input<E>(a)}, {"out", detail::raw_pointer(out), options.whole_batch ? 1 : a.count()}});
}

/// The bytes of scratch that the same call of `transform_reduce` would use.
template <class Policy = Automatic, Element E, detail::ResultPointer Out, class Reduce, class Transform>
[[nodiscard]] std::size_t transform_reduce_workspace_size(Batch<E> a, const Out& out, const detail::ResultOf<Out>& init,
                                                          Reduce reduce, Transform transform,
                                                          const ReduceOptions& options = {}) {
  return detail::transform_reduce_call<Policy>(a, out, init, reduce, transform, options).scratch_bytes();
}

/// Which kernel the same call of `transform_reduce` would run, and why.
template <class Policy = Automatic, Element E, detail::ResultPointer Out, class Reduce, class Transform>
[[nodiscard]] Explanation transform_reduce_explain(Batch<E> a, const Out& out, const detail::ResultOf<Out>& init,
                                                   Reduce reduce, Transform transform,
                                                   const ReduceOptions& options = {}) {
  return detail::transform_reduce_call<Policy>(a, out, init, reduce, transform, options).explain();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
