// The three ways to call potrf, and what it tells about its decision.
#include <algorithm>
#include <set>
#include <string>

#include "support/factor.cuh"
#include "support/standard_error.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

std::string_view chosen(std::int64_t n, std::string_view pin) {
  return potrf_explain(shape_only<float>(n, 100), nullptr, {.choice = pin}).choice;
}

}  // namespace

TEST_CASE_TEMPLATE("automatic selection is right, and runs what it explains", T, ALL_SCALARS) {
  for (const int n : {1, 7, 32, 33, 90}) {
    CAPTURE(n);
    const auto a = spd_batch<T>({.n = n, .count = 2});
    const auto automatic = factor(a, "");
    check_factors(a, automatic);
    CHECK(automatic.l.elements == factor(a, potrf_explain(shape_only<T>(n, 2), nullptr).choice).l.elements);
  }
}

TEST_CASE_TEMPLATE("the candidates are spelt once each, simplest first", T, ALL_SCALARS) {
  constexpr auto choices = potrf_choices<T>();
  static_assert(choices.size() == candidates<Potrf, T>().size);
  CHECK(std::set(choices.begin(), choices.end()).size() == choices.size());
  CHECK(choices.front() == "tiny");
  CHECK((choices.back() == "vendor") == on_gpu);
  CHECK(std::ranges::count(choices, "host") == 0);
  CHECK(std::ranges::count(choices, "lpanel:panel=8") == 1);
  CHECK(std::ranges::count(choices, "lpanel:panel=16") == (std::same_as<T, float> ? 1 : 0));
}

TEST_CASE("a static policy runs the kernel that the same pin runs") {
  const auto a = spd_batch<float>({.n = 20, .count = 2});
  Stored stored(a, {});
  potrf<Lpanel<8>>(stored.view(), stored.info(), {.choice = "lpanel:8"});
  CHECK(stored.result().l.elements == factor(a, "lpanel:panel=8").l.elements);
  CHECK(potrf_explain<Lpanel<8>>(stored.view(), nullptr).reason == "static policy");
  CHECK(potrf_workspace_size<Lpanel<8>>(stored.view(), nullptr) == 0);
  CHECK(std::string_view(label<Potrf, Lpanel<8>>.text()) == "batchol::potrf/lpanel:panel=8");

  check_rejected("choice is \"cta\"; expected none, or the static policy \"lpanel:panel=8\"",
                 [&] { potrf<Lpanel<8>>(stored.view(), stored.info(), {.choice = "cta"}); });
  check_rejected("the static policy \"lpanel:panel=8\" cannot run f32, uplo = lower, n = 100000",
                 [] { return potrf_explain<Lpanel<8>>(shape_only<float>(100'000), nullptr); });
}

TEST_CASE("a pin may be written loosely") {
  for (const auto* pin : {"lpanel:panel=16", "lpanel:16", "  LPanel : Panel = 16\t"})
    CHECK(chosen(40, pin) == "lpanel:panel=16");
  CHECK(chosen(40, "blocked:2:panel=32") == "blocked:warps=2:panel=32");
  CHECK(chosen(40, "Blocked").starts_with("blocked:"));
  CHECK(chosen(40, " AUTO ") == chosen(40, ""));
  CHECK(chosen(4096, "native") != "vendor");
}

TEST_CASE("a bad pin throws, and lists what can run") {
  check_rejected(
      "choice \"tiny\" cannot run f32, uplo = lower, n = 50, batch = 100 (its largest order is 48); these can: cta, "
      "warp_tasks, lpanel:panel=8",
      [] { return chosen(50, "tiny"); });
  for (const auto* pin :
       {"fast", "host", "lpanel:9", "lpanel:", "lpanel:8:8", "lpanel:width=8", "tiny:1", "blocked:2"}) {
    check_rejected("is unknown, so it cannot run f32", [&] { return chosen(8, pin); });
    check_rejected("is unknown; expected one of: tiny, thread, cta", [&] { return chosen(0, pin); });
  }
  if (!on_gpu) check_rejected("\"vendor\" is unknown", [] { return chosen(8, "vendor"); });
}

TEST_CASE("the environment pins a call that has no pin of its own") {
  const ScopedVariable pin("BATCHOL_POTRF_CHOICE", " Lpanel:8 ");
  CHECK(chosen(8, "") == "lpanel:panel=8");
  CHECK(chosen(8, "cta") == "cta");
  CHECK(chosen(8, "auto") != "lpanel:panel=8");
  CHECK(potrf_explain<Host>(shape_only<float>(8), nullptr).choice == "host");

  const ScopedVariable misspelt("BATCHOL_POTRF_CHOICE", "tinny");
  check_rejected("BATCHOL_POTRF_CHOICE \"tinny\" is unknown", [] { return chosen(8, ""); });
}

TEST_CASE("row-major lower is looked up as upper") {
  const auto a = shape_only<double>(48, 100).transposed();
  CHECK(potrf_explain(a, nullptr).problem == "potrf f64, uplo = upper, n = 48, batch = 100");
  CHECK(potrf_explain(a, nullptr, {.uplo = Uplo::upper}).problem == "potrf f64, uplo = lower, n = 48, batch = 100");
}

TEST_CASE("BATCHOL_TRACE prints each decision, and without it nothing is printed") {
  const auto call = [] { static_cast<void>(factor(spd_batch<float>({.n = 3, .count = 2}), "tiny")); };
  CHECK(standard_error_of(call).empty());
  const ScopedVariable trace("BATCHOL_TRACE", "1");
  CHECK(standard_error_of(call) ==
        "batchol::potrf f32, uplo = lower, n = 3, batch = 2: tiny (pinned by choice \"tiny\")\n");
  const ScopedVariable off("BATCHOL_TRACE", "0");
  CHECK(standard_error_of(call).empty());
}

TEST_CASE_TEMPLATE("Workspace::min needs no scratch at any shape", T, ALL_SCALARS) {
  for (const std::int64_t n : {1, 100, 4096, 50'000}) {
    CHECK(potrf_workspace_size(shape_only<T>(n), nullptr, {.workspace = Workspace::min}) == 0);
  }
}
