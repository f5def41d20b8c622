// A user's own reduction over the elements of each item, or of the batch.
#pragma once

#include <batchol/ops/reduce/candidates.cuh>
#include <batchol/ops/transform_reduce/spec.hpp>
#include <batchol/select/entry.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Sets `out[b]` to the reduction, by `reduce`, of `init` and of `transform(x)` for each chosen element x of item b.
/// With `options.whole_batch`, `out[0]` takes all items. `transform` may also take the element's `Position`, after it.
///
/// `reduce` must be associative and commutative. The result may be any trivially copyable type with a default
/// constructor. Its bits depend on the shape and the layout, and for the whole batch on the scratch.
template <class Policy = Automatic, Element E, detail::ResultPointer Out, class Reduce, class Transform>
void transform_reduce(Batch<E> a, const Out& out, const detail::ResultOf<Out>& init, Reduce reduce, Transform transform,
                      const ReduceOptions& options = {}) {
  detail::call<TransformReduce<detail::ResultOf<Out>, Reduce, Transform>, Policy>(options, a, detail::raw_pointer(out),
                                                                                  init, reduce, transform)
      .run();
}

BATCHOL_DETAIL_QUERIES(transform_reduce,
                       BATCHOL_DETAIL_UNPACK(TransformReduce<detail::ResultOf<Out>, Reduce, Transform>),
                       (Element E, detail::ResultPointer Out, class Reduce, class Transform),
                       (Batch<E> a, const Out& out, const detail::ResultOf<Out>& init, Reduce reduce,
                        Transform transform, const ReduceOptions& options = {}),
                       (a, detail::raw_pointer(out), init, reduce, transform))

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
