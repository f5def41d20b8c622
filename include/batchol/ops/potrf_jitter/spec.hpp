// potrf_jitter's declaration. Its first attempt is potrf's, with the same choices, pins and tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include <batchol/core/real_output.hpp>
#include <batchol/ops/potrf/spec.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// What a retry with the relative or absolute shift s factors.
enum class ShiftScale {
  largest,   ///< A + s max(diag(A)) I. `jitter` reports what was added.
  each,      ///< A + s diag(A). `jitter` reports s.
  absolute,  ///< A + s I, also where the diagonal has no positive entry. `jitter` reports s.
};

/// The options of `potrf_jitter`.
struct JitterOptions {
  BATCHOL_DETAIL_COMMON_OPTIONS;
  /// Sets the other triangle of `l` to zero.
  bool zero_other = false;
  /// The first s. Unset means 1e-6 in single precision and 1e-9 in double.
  std::optional<double> first_shift = std::nullopt;
  /// The factor from one shift to the next.
  double growth = 10;
  /// The most attempts after the first.
  int tries = 5;
  ShiftScale scale = ShiftScale::largest;
};

struct PotrfJitter;

namespace detail {

template <>
struct TunedAs<PotrfJitter> : std::type_identity<Potrf> {};

inline constexpr const char* retry_label = "batchol::potrf_jitter/retry";

/// Items that fail are factored again, with growing shifts. Each item's last shift goes to `jitter`.
template <Scalar T>
struct RetryProblem : PotrfPart<T> {
  RealOutput<Real<T>> jitter;
  double first_shift;
  double growth;
  int tries;
  ShiftScale scale;

  [[nodiscard]] RetryProblem slice(std::int64_t first, std::int64_t items) const {
    return {PotrfPart<T>::slice(first, items), jitter.from(first), first_shift, growth, tries, scale};
  }
};

}  // namespace detail

/// The factorization with retries, as the first argument of `BATCHOL_INSTANTIATE` and `candidates`.
struct PotrfJitter : Potrf {
  static constexpr std::string_view name = "potrf_jitter";

  template <Scalar T>
  using Problem = detail::RetryProblem<T>;

  template <Scalar T>
  static detail::Request<PotrfJitter, T> check(detail::Input<T> a, Batch<T> l, Pointer<int> info,
                                               RealOutput<Real<T>> jitter, const JitterOptions& options) {
    constexpr detail::Checks check(name);
    constexpr int most_tries = 64;
    const double first = options.first_shift.value_or(sizeof(Real<T>) == sizeof(float) ? 1e-6 : 1e-9);
    if (!(first > 0 && detail::is_finite(first)))
      detail::reject(name, "first_shift is ", first, "; expected a positive finite number");
    if (!(options.growth > 1 && detail::is_finite(options.growth))) {
      detail::reject(name, "growth is ", options.growth, "; expected a finite number above 1");
    }
    if (options.tries < 0 || options.tries > most_tries) {
      detail::reject(name, "tries is ", options.tries, "; expected 0 to ", most_tries);
    }
    check.choice_of("scale", options.scale, ShiftScale::absolute, "ShiftScale::largest, each or absolute");

    const PotrfProblem<T> attempt =
        detail::potrf_problem(check, a, l, info.get(), detail::common(options), options.zero_other);
    return {{attempt, jitter, first, options.growth, options.tries, options.scale},
            {{{"a", a}, {"l", l}, {"info", info.get(), a.count()}, {"jitter", jitter, a.count()}}}};
  }
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
