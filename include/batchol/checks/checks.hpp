// The argument checks that operations share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <batchol/checks/operand.hpp>
#include <batchol/checks/overlap.hpp>
#include <batchol/core/batch.hpp>
#include <batchol/core/error.hpp>
#include <batchol/core/options.hpp>

namespace batchol::detail {

/// Checks the arguments of one call. Each method throws `std::invalid_argument` if its rule is broken.
class Checks {
 public:
  constexpr explicit Checks(std::string_view call) : call_(call) {}

  void options(const Options& options) const {
    choice_of("uplo", options.uplo, Uplo::upper, "Uplo::lower or Uplo::upper");
    choice_of("workspace", options.workspace, Workspace::max, "Workspace::min, standard or max");
  }

  /// `value` is an enumerator, of which `last` is the last.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void choice_of(std::string_view name, Enum value, Enum last, std::string_view expected) const {
    if (value < Enum{} || value > last) reject(call_, name, " is ", static_cast<int>(value), "; expected ", expected);
  }

  template <Element T>
  void square(std::string_view name, const Batch<T>& batch) const {
    if (batch.rows() != batch.cols()) {
      reject(call_, name, " has ", batch.rows(), " rows and ", batch.cols(), " cols; expected square matrices");
    }
  }

  /// The batch `name` has `wanted` of `what`, for the reason `why`.
  void extent(std::string_view name, std::int64_t found, std::string_view what, std::int64_t wanted,
              std::string_view why) const {
    if (found != wanted) reject(call_, name, " has ", found, " ", what, "; expected ", wanted, ", ", why);
  }

  /// `b` holds right-hand sides for the factors `l`, on the left if `left`: one each, or one for all.
  template <Element L, Element B>
  void solvable(std::string_view l_name, const Batch<L>& l, std::string_view b_name, const Batch<B>& b,
                bool left = true) const {
    square(l_name, l);
    extent(b_name, left ? b.rows() : b.cols(), left ? "rows" : "cols", l.rows(), "the order of the matrices");
    if (l.count() != 1) extent(l_name, l.count(), "items", b.count(), "one for each item of right-hand sides, or 1");
    numbered_alike(l_name, l, b_name, b);
    if (b.orders() != nullptr && b.orders() != l.orders()) {
      reject(call_, b_name, " has orders of its own; expected them on ", l_name, ", whose orders it follows");
    }
  }

  /// `l` has an item of the same order for each of `a`.
  template <Element A, Element L>
  void alike(const Batch<A>& a, const Batch<L>& l, std::string_view l_name = "l") const {
    square("a", a);
    square(l_name, l);
    extent(l_name, l.rows(), "rows", a.rows(), "as a has");
    extent(l_name, l.count(), "items", a.count(), "as a has");
    numbered_alike("a", a, l_name, l);
    if (a.orders() != nullptr && l.orders() != nullptr && a.orders() != l.orders()) {
      reject(call_, "a and ", l_name, " have different arrays of orders; expected one array, on either or both");
    }
  }

  template <Element A, Element B>
  void numbered_alike(std::string_view a_name, const Batch<A>& a, std::string_view b_name, const Batch<B>& b) const {
    const auto one = BatchAccess::geometry(a).numbering;
    const auto other = BatchAccess::geometry(b).numbering;
    if (one != 0 && other != 0 && one != other) {
      reject(call_, a_name, " and ", b_name,
             " number their items differently; expected spans whose leading extents lie in the same order in memory");
    }
  }

  /// A square operand that is overwritten.
  template <Scalar T>
  void square_output(std::string_view name, const Batch<T>& batch) const {
    square(name, batch);
    writable(name, batch);
  }

  /// No two items of an output share memory.
  template <Scalar T>
  void writable(std::string_view name, const Batch<T>& batch) const {
    const Geometry& g = BatchAccess::geometry(batch);
    if (g.pointer_array || g.empty()) return;
    if (g.stride == 0 || items_overlap(g)) {
      reject(call_, name, " is written, but with stride ", g.stride, " its items overlap; expected a stride of ",
             g.item_span(), " or more");
    }
  }

  void pointer(std::string_view name, const void* address, std::size_t alignment) const {
    if (address == nullptr) reject(call_, name, " is null; expected a pointer to memory");
    if (const auto excess = reinterpret_cast<std::uintptr_t>(address) % alignment; excess != 0) {
      reject(call_, name, " lies ", excess, " bytes past an aligned address; expected alignment to ", alignment);
    }
  }

  /// Each operand is aligned memory, and neither one that is written nor the scratch overlaps another.
  void memory(const Operands& operands, std::byte* scratch, std::size_t scratch_bytes) const {
    for (const Operand& operand : operands) {
      if (operand.bytes) pointer(operand.name, operand.address, operand.alignment);
    }
    const Operand work("scratch", scratch, scratch != nullptr ? static_cast<std::int64_t>(scratch_bytes) : 0);
    for (const auto* operand = operands.begin(); operand != operands.end(); ++operand) {
      for (const auto* earlier = operands.begin(); earlier != operand; ++earlier) apart(*operand, *earlier);
      apart(work, *operand);
    }
  }

 private:
  void apart(const Operand& one, const Operand& other) const {
    if (!one.bytes || !other.bytes || !(one.written || other.written)) return;
    const auto shift = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(one.address) -
                                                 reinterpret_cast<std::uintptr_t>(other.address));
    if (lattices_meet(*other.bytes, *one.bytes, shift)) {
      reject(call_, one.name, " (", one.bytes->span(), " bytes) overlaps ", other.name, "; expected separate memory");
    }
  }

  std::string_view call_;
};

/// The view whose lower triangle is the triangle `uplo` of `batch`.
template <Element T>
constexpr Batch<T> lower_view(const Batch<T>& batch, Uplo uplo) {
  return uplo == Uplo::lower ? batch : batch.transposed();
}

}  // namespace batchol::detail
