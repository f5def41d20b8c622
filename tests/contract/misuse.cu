// Promise 8: misuse throws, names its cause, and writes nothing.
#include <cstddef>
#include <string>
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("misuse throws before anything is written", T, ALL_SCALARS) {
  const Data<T> data(Size{4, 3, 4});
  for_each_subject<T>([&](const Subject<T>& subject) {
    const tools::Signature& takes = subject.signature;
    for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
      const Operands<T> good = trial.operands();
      const auto rejected = [&](std::string_view cause, auto spoil) {
        Operands<T> operands = good;
        Options options = trial.options();
        spoil(operands, options);
        check_rejected("batchol::" + subject.name + ": ", [&] { trial.run(operands, options); });
        check_rejected(cause, [&] { trial.run(operands, options); });
      };

      for (const auto& [member, use] : {std::pair(&Operands<T>::a, takes.a),
                                        {&Operands<T>::l, takes.l},
                                        {&Operands<T>::b, takes.b},
                                        {&Operands<T>::x, takes.x},
                                        {&Operands<T>::w, takes.w}}) {
        // One block has none below it; tridiagonal.cu misuses those.
        if (use == Use::none || use.part == Part::blocks_below) continue;
        T* const first = (good.*member)[0].data();
        const auto viewed = [&, at = member](std::string_view cause, auto* memory, Shape shape) {
          rejected(cause, [&](auto& x, auto&) { x.*at = col_major(memory, shape); });
        };
        const Shape shape = {.rows = 4, .cols = 4, .count = 3};
        viewed("has 3 rows", first, {.rows = 3, .cols = 4, .count = 3});
        viewed(" is null", static_cast<T*>(nullptr), shape);
        viewed(" is null", static_cast<T**>(nullptr), shape);
        viewed(" lies 2 bytes past", reinterpret_cast<T*>(reinterpret_cast<std::byte*>(first) + 2), shape);
        rejected("scratch (64 bytes) overlaps ", [&](auto&, auto& o) { o.scratch = Scratch(first, 64); });
        if (takes.info)
          rejected("info (12 bytes) overlaps ", [&](auto& x, auto&) { x.info = reinterpret_cast<int*>(first + 20); });
        if (takes.reals != Reals::none && (!takes.weighted || use != Use::read))
          rejected(" bytes) overlaps ", [&](auto& x, auto&) { x.reals = reinterpret_cast<double*>(first + 20); });
        if (use == Use::read) continue;
        viewed("with stride 15 its items overlap; expected a stride of 16", first,
               {.rows = 4, .cols = 4, .count = 3, .stride = 15});
        viewed("with stride 0", first, {.rows = 4, .cols = 4, .count = 3, .stride = 0});
      }
      if (takes.info) {
        rejected("info is null", [](auto& x, auto&) { x.info = nullptr; });
        rejected("info lies 1 bytes past",
                 [](auto& x, auto&) { x.info = reinterpret_cast<int*>(reinterpret_cast<std::byte*>(x.info) + 1); });
        rejected("scratch (4 bytes) overlaps info", [](auto& x, auto& o) { o.scratch = Scratch(x.info + 2, 4); });
      }
      if (takes.pivots != Use::none) rejected("pivots is null", [](auto& x, auto&) { x.pivots = nullptr; });
      if (takes.rank != Use::none)
        rejected("rank (12 bytes) overlaps pivots", [](auto& x, auto&) { x.rank = x.pivots + 5; });
      if (takes.reals != Reals::none) rejected(" is null", [](auto& x, auto&) { x.reals = nullptr; });
      // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange)
      rejected("uplo is 7", [](auto&, auto& o) { o.uplo = static_cast<Uplo>(7); });
      rejected("workspace is -1", [](auto&, auto& o) { o.workspace = static_cast<Workspace>(-1); });
      // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
      rejected("\"fastest\"", [](auto&, auto& o) { o.choice = "fastest"; });
      CHECK(trial.untouched());
    });
  });
}
