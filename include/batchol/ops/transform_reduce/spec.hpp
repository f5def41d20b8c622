// transform_reduce's declaration.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>

#include <batchol/checks/checks.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/transform_reduce/job.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The options of `transform_reduce`.
struct ReduceOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  Elements elements = Elements::all;
  /// One result for the whole batch, in place of one for each item.
  bool whole_batch = false;
};

/// A reduction to `Value`s by those functors, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
template <class Value, class Reduce, class Transform>
struct TransformReduce : detail::ReductionSpec {
  static constexpr std::string_view name = "transform_reduce";

  template <Scalar T>
  using Problem = detail::ReductionProblem<detail::TransformReduceJob<T, Value, Reduce, Transform>>;

  template <Element E>
  static detail::Request<TransformReduce, std::remove_const_t<E>> check(Batch<E> a, Value* out, const Value& init,
                                                                        const Reduce& reduce,
                                                                        const Transform& transform,
                                                                        const ReduceOptions& options) {
    constexpr detail::Checks check(name);
    check.choice_of("elements", options.elements, Elements::diagonal, "Elements::all, triangle or diagonal");
    if (options.elements == Elements::triangle) check.square("a", a);
    if (!detail::fits(a.count(), a.rows() * a.cols(), 0, std::numeric_limits<std::int64_t>::max())) {
      detail::reject(name, "a has ", a.count(), " items of ", a.rows() * a.cols(),
                     " elements, which overflows; expected under 2^63 in all");
    }
    return {{{a, out, init, reduce, transform, options.elements, options.uplo, options.whole_batch}, options.stream},
            {{{"a", detail::Input<E>(a)}, {"out", out, options.whole_batch ? 1 : a.count()}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
