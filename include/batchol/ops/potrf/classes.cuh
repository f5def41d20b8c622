// Divides a mixed batch into classes of orders, and gives each its kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <batchol/base/integer.hpp>
#include <batchol/ops/potrf/cta.cuh>
#include <batchol/ops/potrf/cta_runs.cuh>
#include <batchol/ops/potrf/spec.hpp>
#include <batchol/select/call.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A step of `Composed`: what `pin` admits and the table has for `count` items of the class's largest order.
template <Scalar T>
Call<Potrf, T, Automatic> class_step(const PotrfPart<T>& part, std::int64_t count, std::string_view pin,
                                     const Device& device, std::span<std::byte> scratch = {}) {
  Call<Potrf, T, Automatic> call({part, {}}, {.stream = part.stream, .scratch = scratch, .choice = pin}, count);
  call.choose_for(device);
  return call;
}

/// From the largest orders down: a class for the table's kernel, as far as that is not `Cta`; classes for `Cta`, each
/// in half the shared memory of the one before; and a class for `Tiny`.
template <Scalar T>
class OrderClasses {
 public:
  OrderClasses(const PotrfPart<T>& whole, const Context& context)
      : whole_(whole), device_(context), count_(context.pinned ? many : whole.count()) {}

  void run() const {
    for (auto most = static_cast<int>(whole_.l.rows()); most > 0;) {
      const std::string_view choice = choice_for(most);
      const int next = next_class(most, choice);
      PotrfPart<T> part = up_to(most);
      part.orders.least = next > 0 ? next + 1 : 0;
      const Call<Potrf, T, Automatic> step = class_step(part, count_, choice, device_);
      if (choice == Cta::name) {
        step.decide().trace();
        launch_cta_runs(part, device_, most == whole_.l.rows() ? Start::serial : Start::programmatic);
      } else {
        step.run();
      }
      most = next;
    }
  }

 private:
  /// A change of kernel takes one item's time at the least, which a smaller batch does not win back.
  static constexpr std::int64_t many = 4096;
  /// `Tiny` spends as long on any item as on the largest, which beyond this order is more than it gains.
  static constexpr int tiny_limit = RealScalar<T> ? 32 : 16;

  /// A batch of no larger orders is done before a second launch would pay.
  static constexpr int least_to_divide = 32;

  /// The largest order of the class after the one that starts at `most`, or 0 if that takes all the rest.
  int next_class(int most, std::string_view choice) const {
    if (choice == Cta::name) {
      const bool tiny_follows = count_ >= many && whole_.l.rows() > least_to_divide && most > tiny_limit / 2;
      return std::max(roomier_order(most), tiny_follows ? tiny_limit / 2 : 0);
    }
    if (count_ < many || choice == Tiny::name) return 0;
    int order = (most - 1) & -tile_height;
    while (order > 0 && (resident(order) == 0 || !is_on_chip(choice_for(order)))) order -= tile_height;
    return order;
  }

  /// The largest order of which twice as many blocks are resident, or 0 if there are too few items or warps to gain.
  int roomier_order(int most) const {
    const std::int64_t now = resident(most);
    if (count_ < now * device_.multiprocessors || 3 * now > cta_resident_warps<T>) return 0;
    int order = most & -strip_width;
    while (order > 0 && resident(order) < 2 * now) order -= strip_width;
    return order;
  }

  /// The largest items of a class set its pace, so its kernel is one for far fewer.
  std::string_view choice_for(int most) const {
    const std::string_view choice = class_step(up_to(most), ceil_div(count_, 4), "native", device_).decide().choice();
    return choice == Tiny::name && most > tiny_limit ? Cta::name : choice;
  }

  static bool is_on_chip(std::string_view choice) { return choice == Cta::name || choice == Tiny::name; }

  std::int64_t resident(int order) const { return blocks_that_fit(triangle_bytes<T>(order), device_); }

  /// The first class also has the orders that are out of range.
  PotrfPart<T> up_to(int most) const {
    PotrfPart<T> problem = whole_;
    if (most == whole_.l.rows()) return problem;
    problem.a = BatchAccess::leading(problem.a, most);
    problem.l = BatchAccess::leading(problem.l, most);
    problem.orders.most = most;
    return problem;
  }

  PotrfPart<T> whole_;
  const Device& device_;
  /// Under a pin it is fixed, so that an item's kernel does not depend on it.
  std::int64_t count_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
