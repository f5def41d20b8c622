// Turns an operation's list of choice types into the registry that selection reads.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <batchol/base/build.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/select/choice.hpp>
#include <batchol/select/decision.hpp>
#include <batchol/select/environment.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/kernel.hpp>
#include <batchol/select/keys.hpp>
#include <batchol/select/operation.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

inline namespace BATCHOL_DETAIL_BUILD {

/// Each operation specializes this, with `choices()`, a `ChoiceList`, and `shipped_tables`, their texts.
template <Operation Op, Datum T>
struct Candidates;

/// A base for the `Candidates` of an operation whose first runnable choice is always the best.
struct WithoutTables {
  static constexpr std::array<const char*, 0> shipped_tables = {};
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

/// Every choice that automatic selection has for an operation and a scalar, simpler first and the vendor's last.
template <detail::Operation Op, detail::Datum T>
constexpr auto candidates() {
  return detail::Candidates<Op, T>::choices();
}

}  // namespace BATCHOL_DETAIL_BUILD

namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A list of that choice, or an empty one.
template <bool Wanted, KernelChoice Choice>
constexpr std::conditional_t<Wanted, ChoiceList<Choice>, ChoiceList<>> only_if() {
  return {};
}

/// Of the lists for `float`, `double` and their complex forms, that for `T`.
template <Scalar T, KernelChoice... A, KernelChoice... B, KernelChoice... C, KernelChoice... D>
constexpr auto list_for(ChoiceList<A...> a, ChoiceList<B...> b, ChoiceList<C...> c, ChoiceList<D...> d) {
  return std::get<for_scalar<T>(0, 1, 2, 3)>(std::tuple(a, b, c, d));
}

/// `native`, and after it `Vendor` if this build has it.
template <KernelChoice... Choices>
constexpr auto with_vendor(ChoiceList<Choices...> native) {
#ifdef BATCHOL_WITH_CUSOLVER
  return native + ChoiceList<Vendor>{};
#else
  return native;
#endif
}

/// A member, because GCC exports a variable template even from a hidden namespace.
template <KernelChoice... Choices>
struct Spellings {
  static constexpr std::array<std::string_view, sizeof...(Choices)> all = {spelling<Choices>...};
};

template <KernelChoice... Choices>
constexpr std::span<const std::string_view> spellings(ChoiceList<Choices...> /*list*/) {
  return Spellings<Choices...>::all;
}

template <Operation Op, Datum T, KernelChoice... Choices>
constexpr OperationTraits traits_of(ChoiceList<Choices...> list) {
  return {Op::name, TunedAs<Op>::type::name, datum_name<T>(), Op::keys, spellings(list), Op::last_resort};
}

template <Operation Op, Datum T>
using RegistryOf = Registry<ProblemOf<Op, T>>;

template <Operation Op, Datum T, KernelFor<Op, T> Choice>
Candidate<ProblemOf<Op, T>> erase_type() {
  using K = Kernel<Op, Choice, T>;
  using Problem = ProblemOf<Op, T>;
  return {
      [](const Problem& problem, const Context& context) { return K::can_run(problem, context); },
      [](const Problem& problem, const Context& context) -> std::size_t { return K::scratch_bytes(problem, context); },
      [](const Problem& problem, const Context& context, std::span<std::byte> scratch) {
        K::launch(problem, context, scratch);
      }};
}

/// The candidates are compiled here, and nowhere else. A registry is never destroyed, so that the destructors of
/// globals can make calls.
template <Operation Op, Datum T, KernelChoice... Choices>
  requires(sizeof...(Choices) <= 64)
const RegistryOf<Op, T>* make_registry(ChoiceList<Choices...> list, TableSet tables) {
  static const std::array erased = {erase_type<Op, T, Choices>()...};
  return new RegistryOf<Op, T>{traits_of<Op, T>(list), erased, std::move(tables)};
}

template <Operation Op, Datum T, KernelChoice Choice>
const RegistryOf<Op, T>& static_registry() {
  static const RegistryOf<Op, T>* const registry = make_registry<Op, T>(ChoiceList<Choice>{}, {});
  return *registry;
}

/// Not `inline`, so that an `extern template` declaration keeps every kernel out of a source file.
template <Operation Op, Datum T>
const RegistryOf<Op, T>& automatic_registry() {
  constexpr auto list = candidates<Op, T>();
  static const RegistryOf<Op, T>* const registry = make_registry<Op, T>(
      list, TableSet(traits_of<Op, T>(list), environment("BATCHOL_TABLE_DIR"), Candidates<Op, T>::shipped_tables));
  return *registry;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE

/// Compiles the kernels that automatic selection has for an operation, such as `batchol::Potrf`, and the scalar `T`
/// into this source file, for the whole program to share.
#define BATCHOL_INSTANTIATE(Op, T) \
  template const batchol::detail::RegistryOf<Op, T>& batchol::detail::automatic_registry<Op, T>()

/// Says that another source file, compiled with the same flags, has `BATCHOL_INSTANTIATE(Op, T)`.
#define BATCHOL_EXTERN(Op, T) extern BATCHOL_INSTANTIATE(Op, T)
