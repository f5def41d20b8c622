// Turns an operation's list of choice types into the menu that selection reads.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

#include <batchol/core/build.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/select/choice.hpp>
#include <batchol/select/decision.hpp>
#include <batchol/select/environment.hpp>
#include <batchol/select/families.hpp>
#include <batchol/select/kernel.hpp>
#include <batchol/select/keys.hpp>

namespace batchol {
namespace detail {

/// An operation's spec: all that selection knows about it.
template <class Op>
concept Operation = requires(const typename Op::template Problem<float>& problem) {
  { Op::name } -> std::convertible_to<std::string_view>;
  { Op::keys } -> std::convertible_to<Keys>;
  { Op::last_resort } -> std::convertible_to<std::span<const std::string_view>>;
  { Op::cell(problem) } -> std::same_as<Cell>;
  { Op::is_empty(problem) } -> std::same_as<bool>;
  { Op::item_scratch_bytes(problem) } -> std::same_as<std::size_t>;
};

inline namespace BATCHOL_DETAIL_BUILD {

/// Each operation specializes this, with `choices()`, a `ChoiceList`, and `shipped_tables`, their texts.
template <Operation Op, Scalar T>
struct Candidates;

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

inline namespace BATCHOL_DETAIL_BUILD {

/// Every choice that automatic selection has for an operation and a scalar, simpler first and the vendor's last.
template <detail::Operation Op, Scalar T>
constexpr auto candidates() {
  return detail::Candidates<Op, T>::choices();
}

}  // namespace BATCHOL_DETAIL_BUILD

namespace detail::inline BATCHOL_DETAIL_BUILD {

/// `native`, and after it `Vendor` if this build has it.
template <KernelChoice... Choices>
constexpr auto with_vendor(ChoiceList<Choices...> native) {
#ifdef BATCHOL_WITH_CUSOLVER
  return native + ChoiceList<Vendor>{};
#else
  return native;
#endif
}

template <KernelChoice... Choices>
inline constexpr std::array<std::string_view, sizeof...(Choices)> spelling_array = {spelling<Choices>...};

template <KernelChoice... Choices>
constexpr std::span<const std::string_view> spellings(ChoiceList<Choices...> /*list*/) {
  return spelling_array<Choices...>;
}

/// An operation that takes no matrices names what it takes itself.
template <Operation Op, Scalar T>
constexpr std::string_view scalar_of() {
  if constexpr (requires { Op::scalar; }) {
    return Op::scalar;
  } else {
    return scalar_name<T>;
  }
}

template <Operation Op, Scalar T, KernelChoice... Choices>
constexpr Catalog catalog_of(ChoiceList<Choices...> list) {
  return {Op::name, scalar_of<Op, T>(), Op::keys, spellings(list), Op::last_resort};
}

template <Operation Op, Scalar T>
using MenuOf = Menu<typename Op::template Problem<T>>;

template <Operation Op, Scalar T, KernelFor<Op, T> Choice>
Candidate<typename Op::template Problem<T>> erase_type() {
  using K = Kernel<Op, Choice, T>;
  using Problem = typename Op::template Problem<T>;
  return {[](const Problem& problem, const Device& device) { return K::can_run(problem, device); },
          [](const Problem& problem, const Device& device) -> std::size_t { return K::scratch_bytes(problem, device); },
          [](const Problem& problem, const Device& device, std::span<std::byte> scratch) {
            K::launch(problem, device, scratch);
          }};
}

/// A menu with no tables. Its candidates are compiled here, and nowhere else.
template <Operation Op, Scalar T, KernelChoice... Choices>
  requires(sizeof...(Choices) <= 64)
MenuOf<Op, T> make_menu(ChoiceList<Choices...> list) {
  static const std::array erased = {erase_type<Op, T, Choices>()...};
  return {catalog_of<Op, T>(list), erased, {}};
}

template <Operation Op, Scalar T, KernelChoice Choice>
const MenuOf<Op, T>& static_menu() {
  static const MenuOf<Op, T> menu = make_menu<Op, T>(ChoiceList<Choice>{});
  return menu;
}

/// Not `inline`, so that an `extern template` declaration keeps every kernel out of a source file.
template <Operation Op, Scalar T>
const MenuOf<Op, T>& automatic_menu() {
  static const MenuOf<Op, T> menu = [] {
    MenuOf<Op, T> loaded = make_menu<Op, T>(candidates<Op, T>());
    loaded.tables = TableSet(loaded.catalog, environment("BATCHOL_TABLE_DIR"), Candidates<Op, T>::shipped_tables);
    return loaded;
  }();
  return menu;
}

}  // namespace detail::inline BATCHOL_DETAIL_BUILD
}  // namespace batchol

/// Compiles the kernels that automatic selection has for an operation, such as `batchol::Potrf`, and the scalar `T`
/// into this source file, for the whole program to share.
#define BATCHOL_INSTANTIATE(Op, T) \
  template const batchol::detail::MenuOf<Op, T>& batchol::detail::automatic_menu<Op, T>()

/// Says that another source file, compiled with the same flags, has `BATCHOL_INSTANTIATE(Op, T)`.
#define BATCHOL_EXTERN(Op, T) extern BATCHOL_INSTANTIATE(Op, T)
