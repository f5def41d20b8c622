// Promise 8: misuse throws, names its cause, and writes nothing.
#include <cstddef>

#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("misuse throws before anything is written", T, ALL_SCALARS) {
  for (const auto choice : runnable_choices<T>(4)) {
    CAPTURE(choice);
    Stored stored(spd_batch<T>({.n = 4, .count = 3}), {}, choice == Host::name);
    const Batch<T> good = stored.view();
    T* const data = good[0].data();
    auto* const bytes = reinterpret_cast<std::byte*>(data);
    int* const info = stored.info();
    const auto rejected = [&](std::string_view cause, Batch<T> a, int* status, Options options = {}) {
      options.choice = options.choice.empty() ? choice : options.choice;
      check_rejected(cause,
                     [&] { choice == Host::name ? potrf<Host>(a, status, options) : potrf(a, status, options); });
      CHECK(stored.untouched());
    };

    rejected("batchol::potrf: a has 4 rows and 3 cols; expected square",
             col_major(data, {.rows = 4, .cols = 3, .count = 3}), info);
    rejected("with stride 15 its items overlap; expected a stride of 16",
             col_major(data, {.rows = 4, .cols = 4, .count = 3, .stride = 15}), info);
    rejected("with stride 0", col_major(data, {.rows = 4, .cols = 4, .count = 1, .stride = 0}), info);
    rejected("a is null", shape_only<T>(4, 3), info);
    rejected("a is null", col_major(static_cast<T**>(nullptr), {.rows = 4, .cols = 4, .count = 3}), info);
    rejected("a lies 2 bytes past", col_major(reinterpret_cast<T*>(bytes + 2), {.rows = 4, .cols = 4, .count = 1}),
             info);
    rejected("info is null", good, nullptr);
    rejected("info lies 1 bytes past", good, reinterpret_cast<int*>(reinterpret_cast<std::byte*>(info) + 1));
    rejected("info (12 bytes) overlaps a", good, reinterpret_cast<int*>(data + 20));
    rejected("scratch (64 bytes) overlaps a", good, info, {.scratch = {data, 64}});
    rejected("scratch (4 bytes) overlaps info", good, info, {.scratch = {info + 2, 4}});
    // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange)
    rejected("uplo is 7", good, info, {.uplo = static_cast<Uplo>(7)});
    rejected("workspace is -1", good, info, {.workspace = static_cast<Workspace>(-1)});
    // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
    rejected("\"fastest\"", good, info, {.choice = "fastest"});
  }
}

TEST_CASE_TEMPLATE("a choice is right up to its limit, and refuses past it with the reason", T, ALL_SCALARS) {
  const int most_run = on_gpu ? 400 : 170;
  for (const auto choice : potrf_choices<T>()) {
    CAPTURE(choice);
    const int limit = largest_order<T>(choice, 100'000);
    CAPTURE(limit);
    if (limit == 100'000) continue;
    if (limit > 0 && limit <= most_run) {
      const auto a = spd_batch<T>({.n = limit});
      for (const Storage& storage : both_triangles) check_factors(a, factor(a, choice, storage));
    }
    const tools::DeviceArray<T> never_read(1);
    const tools::DeviceArray<int> info(1);
    const auto too_large = col_major(never_read, {.rows = limit + 1, .cols = limit + 1, .count = 1});
    const auto standing = potrf_explain(too_large, nullptr).candidates;
    const std::string why = std::ranges::find(standing, choice, &Explanation::Candidate::choice)->obstacle;
    CHECK(!why.empty());
    check_rejected("(" + why + "); these can: ",
                   [&] { return potrf_workspace_size(too_large, info, {.choice = choice}); });
  }
}
