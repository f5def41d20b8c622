// Batched Cholesky factorization that mends barely indefinite matrices.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>

#include <batchol/core/mdspan_view.hpp>
#include <batchol/core/views.hpp>
#include <batchol/ops/potrf_jitter/host.hpp>
#include <batchol/ops/potrf_jitter/retry.cuh>
#include <batchol/ops/potrf_jitter/tiny.cuh>
#include <batchol/potrf.cuh>
#include <batchol/runtime/range.hpp>

namespace batchol {

/// The options of `potrf_jitter`. Shifts are relative to the largest entry on an item's diagonal.
struct JitterOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Sets the other triangle of `l` to zero.
  bool zero_other = false;
  /// Unset means 1e-6 in single precision and 1e-9 in double.
  std::optional<double> first_shift = std::nullopt;
  /// The factor from one shift to the next.
  double growth = 10;
  /// The most attempts after the first.
  int tries = 5;
};

namespace detail::inline BATCHOL_DETAIL_BUILD {

template <Scalar T>
RetryProblem<T> retry_problem(Input<T> a, Batch<T> l, int* info, RealOutput<Real<T>> jitter,
                              const JitterOptions& options) {
  constexpr std::string_view call = PotrfJitter::name;
  constexpr int most_tries = 64;
  const double first = options.first_shift.value_or(sizeof(Real<T>) == sizeof(float) ? 1e-6 : 1e-9);
  if (!(first > 0 && is_finite(first))) reject(call, "first_shift is ", first, "; expected a positive finite number");
  if (!(options.growth > 1 && is_finite(options.growth))) {
    reject(call, "growth is ", options.growth, "; expected a finite number above 1");
  }
  if (options.tries < 0 || options.tries > most_tries)
    reject(call, "tries is ", options.tries, "; expected 0 to ", most_tries);

  PotrfOptions plain = common(options);
  plain.zero_other = options.zero_other;
  return {potrf_problem(Checks(call), a, l, info, plain), jitter, first, options.growth, options.tries};
}

/// The first attempt is `potrf`'s, with its choices, pins and tables.
template <class Policy, Scalar T>
Call<Potrf, T, Policy> potrf_jitter_call(const RetryProblem<T>& problem, const JitterOptions& options) {
  return {problem, common(options)};
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD

inline namespace BATCHOL_DETAIL_BUILD {

/// `potrf` out of place; items that fail are factored again as A + s I, with a growing s, until one succeeds or the
/// tries are spent. `info` is that of an item's last attempt, and `jitter` its s.
///
/// An item that succeeds at once has s = 0 and the bits that `potrf` gives it. So has, with its failure, one that no
/// shift could help, since its diagonal is not finite or nowhere positive.
template <class Policy = Automatic, Scalar T>
void potrf_jitter(Input<T> a, Batch<T> l, Pointer<int> info, RealOutput<Real<T>> jitter,
                  const JitterOptions& options = {}) {
  const detail::ProfilerRange range("batchol::potrf_jitter");
  const auto problem = detail::retry_problem(a, l, info.get(), jitter, options);
  detail::Checks(detail::PotrfJitter::name)
      .memory({{"a", a}, {"l", l}, {"info", info.get(), a.count()}, jitter.operand("jitter", a.count())},
              options.scratch);
  bool retried = false;
  detail::potrf_jitter_call<Policy>(problem, options).run_unless([&]([[maybe_unused]] std::string_view choice) {
    if constexpr (std::same_as<Policy, Automatic> || std::same_as<Policy, Tiny>) {
      retried = choice == Tiny::name && a.rows() <= detail::JitterOrders::largest;
      if (retried) detail::launch_jitter_tiny(problem);
    }
    return retried;
  });
  if (a.rows() == 0) detail::clear<Policy>(info.get(), a.count(), options.stream);
  if constexpr (HostChoice<Policy>) {
    detail::retry_on_host(problem);
  } else if (a.count() > 0 && !retried) {
    detail::launch_retries(problem);
  }
}

/// The bytes of scratch that the same call of `potrf_jitter` would use.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] std::size_t potrf_jitter_workspace_size(Input<T> a, Batch<T> l, Pointer<int> info,
                                                      RealOutput<Real<T>> jitter, const JitterOptions& options = {}) {
  return detail::potrf_jitter_call<Policy>(detail::retry_problem(a, l, info.get(), jitter, options), options)
      .scratch_bytes();
}

/// Which kernel the same call of `potrf_jitter` would run, and why.
template <class Policy = Automatic, Scalar T>
[[nodiscard]] Explanation potrf_jitter_explain(Input<T> a, Batch<T> l, Pointer<int> info, RealOutput<Real<T>> jitter,
                                               const JitterOptions& options = {}) {
  return detail::potrf_jitter_call<Policy>(detail::retry_problem(a, l, info.get(), jitter, options), options).explain();
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol
