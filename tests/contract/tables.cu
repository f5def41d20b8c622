// The shipped tables load, and name just the choices that exist. Whether they are stale is for `batchol-tune check`.
#include <algorithm>
#include <string_view>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("the shipped tables are whole, and have times for just the choices that exist", T, ALL_SCALARS) {
  int tables = 0;
  tools::for_each_recipe([&]<class R>(R) {
    using Op = typename R::Op;
    CAPTURE(Op::name);
    constexpr detail::OperationTraits traits = detail::traits_of<Op, T>(candidates<Op, T>());
    for (const std::string_view text : detail::Candidates<Op, T>::shipped_tables) {
      const detail::Table table = detail::parse_table(text, "shipped", Op::keys);
      CHECK_NOTHROW(check_table_is_for(traits, table, "shipped"));
      CHECK(!table.rows.empty());
      for (const std::string& choice : table.choices) {
        CAPTURE(choice);
        if (choice != Vendor::name || on_gpu) CHECK(std::ranges::count(traits.spellings, choice) == 1);
      }
      for (const std::string_view choice : traits.spellings) {
        // potrf's is for mixed sizes, which have no rows.
        if (traits.tuned_as == Potrf::name && choice == Composed::name) continue;
        CHECK_MESSAGE(std::ranges::count(table.choices, choice) == 1, choice, " has never been timed");
      }
      ++tables;
    }
  });
  CHECK(tables >= 6);
}
