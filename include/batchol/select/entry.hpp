// What an operation's public header is made of.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/base/build.hpp>
#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/runtime/default_stream.hpp>
#include <batchol/select/call.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_CALLER {

/// Checks a call of `Op`, which can then be run, sized or explained.
template <Operation Op, class Policy, HasCommonOptions AllOptions, class... Arguments>
auto call(AllOptions options, const Arguments&... arguments) {
  options.stream = explicit_stream(options.stream);
  Checks(Op::name).options(common(options));
  return make_call<Policy>(Op::check(arguments..., options), common(options));
}

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::detail

#define BATCHOL_DETAIL_UNPACK(...) __VA_ARGS__

/// Defines `<name>_workspace_size` and `<name>_explain`, which take what the call `name` takes. `TYPES` are its
/// template parameters after the policy, and `ARGUMENTS` the names of its `PARAMETERS` before `options`.
///
/// They cannot be generic functions, since those do not take options in braces.
#define BATCHOL_DETAIL_QUERIES(name, Op, TYPES, PARAMETERS, ARGUMENTS)                         \
  template <class Policy = Automatic BATCHOL_DETAIL_MORE TYPES>                                \
  [[nodiscard]] std::size_t name##_workspace_size PARAMETERS {                                 \
    return detail::call<Op, Policy>(options, BATCHOL_DETAIL_UNPACK ARGUMENTS).scratch_bytes(); \
  }                                                                                            \
  template <class Policy = Automatic BATCHOL_DETAIL_MORE TYPES>                                \
  [[nodiscard]] Explanation name##_explain PARAMETERS {                                        \
    return detail::call<Op, Policy>(options, BATCHOL_DETAIL_UNPACK ARGUMENTS).explain();       \
  }

#define BATCHOL_DETAIL_MORE(...) __VA_OPT__(, ) __VA_ARGS__

/// Those two, and `<name>_choices<T>()`, the spellings of `candidates<Op, T>()`.
#define BATCHOL_DETAIL_COMPANIONS(name, Op, TYPES, PARAMETERS, ARGUMENTS)      \
  BATCHOL_DETAIL_QUERIES(name, Op, TYPES, PARAMETERS, ARGUMENTS)               \
  template <Scalar T>                                                          \
  [[nodiscard]] constexpr std::span<const std::string_view> name##_choices() { \
    return detail::spellings(candidates<Op, T>());                             \
  }
