// Views and options.
#include <complex>
#include <cstdint>
#include <limits>
#include <memory>
#include <random>
#include <set>
#include <type_traits>
#include <vector>

#include <batchol/checks/checks.hpp>
#include <batchol/core/views.hpp>

#include "support/testing.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

constexpr float* no_data = nullptr;

template <class P>
using ViewOf = decltype(col_major(std::declval<P>(), std::declval<Shape>()));

template <class S>
concept WithoutCount = requires { S{.rows = 1, .cols = 1}; };

static_assert(std::is_trivially_copyable_v<Batch<float>>);
static_assert(std::same_as<ViewOf<float* const*>, ViewOf<float*>>);
static_assert(std::same_as<ViewOf<const double**>, Batch<const double>>);
static_assert(std::same_as<ViewOf<const std::complex<float>*>, Batch<const tools::Complex32>>);
static_assert(std::same_as<ViewOf<double2*>, Batch<tools::Complex64>>);
static_assert(std::same_as<ViewOf<std::unique_ptr<float[]>&>, Batch<float>>);
static_assert(std::convertible_to<Batch<float>, Batch<const float>> &&
              !std::convertible_to<Batch<const float>, Batch<float>>);
static_assert(!MatrixPointer<int*> && !MatrixPointer<float> && !MatrixPointer<long double*>);
static_assert(!std::convertible_to<double, Extent> && !WithoutCount<Shape>);

}  // namespace

TEST_CASE("ld and stride default to packed") {
  std::vector<float> data(64);
  const auto columns = col_major(data.data(), {.rows = 2, .cols = 3, .count = std::size_t{4}});
  CHECK(&columns[2](1, 2) - data.data() == 17);
  const auto rows = row_major(data.data(), {.rows = 2, .cols = 3, .count = 4, .ld = 5});
  CHECK(&rows[2](1, 2) - data.data() == 27);
  CHECK(&rows.transposed()[2](2, 1) == &rows[2](1, 2));
  CHECK(rows.transposed().rows() == 3);
  CHECK(rows.slice(1, 2)[1].data() == rows[2].data());
  CHECK(col_major(data.data(), {.rows = 2, .cols = 2, .count = 9, .stride = 0})[8].data() == data.data());
}

TEST_CASE("an impossible shape names its cause") {
  const auto rejected = [](std::string_view cause, const Shape& shape) {
    check_rejected(cause, [&] { return col_major(no_data, shape); });
  };
  constexpr std::int64_t huge = std::int64_t{1} << 40;
  rejected("batchol::col_major: rows is -1; expected 0 or more", {.rows = -1, .cols = 1, .count = 1});
  rejected("count is 18446744073709551615; expected less than 2^63", {.rows = 1, .cols = 1, .count = ~std::size_t{0}});
  rejected("ld is 3; expected at least the 4 rows", {.rows = 4, .cols = 2, .count = 1, .ld = 3});
  rejected("stride is -4", {.rows = 2, .cols = 2, .count = 2, .stride = -4});
  rejected("overflow", {.rows = huge, .cols = huge, .count = 1});
  rejected("overflow", {.rows = 4096, .cols = 4096, .count = huge});
  check_rejected("ld is 3; expected at least the 4 cols",
                 [] { return row_major(no_data, {.rows = 2, .cols = 4, .count = 1, .ld = 3}); });
  check_rejected("a pointer array takes none",
                 [] { return col_major(&no_data, {.rows = 1, .cols = 1, .count = 1, .stride = 1}); });
  check_rejected("first is 3 and count is 2",
                 [] { return col_major(no_data, {.rows = 1, .cols = 1, .count = 4}).slice(3, 2); });
}

TEST_CASE("the overlap tests agree with listing every element") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const auto some_batch = [&](std::int64_t stride) {
    const int rows = between(1, 4);
    const Shape shape = {
        .rows = rows, .cols = between(1, 4), .count = between(1, 5), .ld = rows + between(0, 9), .stride = stride};
    return detail::BatchAccess::geometry(col_major(no_data, shape));
  };
  const auto elements_of = [](const detail::Geometry& g, std::int64_t start) {
    std::set<std::int64_t> elements;
    for (std::int64_t e = 0; e < g.count * g.cols * g.rows; ++e) {
      elements.insert(start + e % g.rows + e / g.rows % g.cols * g.ld + e / g.rows / g.cols * g.stride);
    }
    return elements;
  };
  int overlapping = 0;
  int interlocking = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    CAPTURE(trial);
    const detail::Geometry a = some_batch(between(1, 40));
    const auto in_a = elements_of(a, 0);
    CHECK(items_overlap(a) == (std::ssize(in_a) < a.count * a.cols * a.rows));
    overlapping += items_overlap(a) ? 1 : 0;

    const detail::Geometry b = some_batch(trial % 2 == 0 ? a.stride : between(0, 40));
    const int shift = between(-60, 60);
    const auto in_b = elements_of(b, shift);
    const bool meet = std::ranges::any_of(in_b, [&](std::int64_t e) { return in_a.contains(e); });
    CHECK(lattices_meet(lattice_of(a), lattice_of(b), shift) == meet);
    interlocking += !meet && *in_b.begin() < *in_a.rbegin() && *in_a.begin() < *in_b.rbegin() ? 1 : 0;
  }
  CHECK(overlapping > 300);
  CHECK(interlocking > 300);
}

TEST_CASE("a workspace preference is checked when it is parsed") {
  CHECK(parse_workspace("min") == Workspace::min);
  CHECK(parse_workspace(" Default ") == Workspace::standard);
  CHECK(parse_workspace("MAX") == Workspace::max);
  check_rejected("workspace is \"lots\"; expected min, default or max", [] { return parse_workspace("lots"); });
}

TEST_CASE("a block is that part of every item, in any storage") {
  std::vector<float> memory(200);
  const std::vector<float*> pointers = {&memory[100], memory.data()};
  const Shape shape = {.rows = 5, .cols = 6, .count = 2};
  for (const Batch<float>& whole : {col_major(memory.data(), shape), row_major(memory.data(), shape),
                                    interleaved(memory.data(), shape), row_major(pointers.data(), shape)}) {
    const Batch<float> part = whole.block(1, 2, 4, 3);
    CHECK((part.rows() == 4 && part.cols() == 3 && part.count() == 2 && part.stride() == whole.stride()));
    CHECK(&part[1](3, 1) == &whole[1](4, 3));
    CHECK(&part.transposed().block(1, 2, 1, 1).slice(1, 1)[0](0, 0) == &whole[1](3, 3));
    CHECK(whole.block(5, 6, 0, 0).rows() == 0);
    check_rejected("row is 2 and rows is 4; expected a part of the view's 5 rows",
                   [&] { return whole.block(2, 0, 4, 1); });
    check_rejected("col is -1", [&] { return whole.block(0, -1, 1, 1); });
  }
  const std::vector<int> sizes = {5, 5};
  const Batch<float> listed = col_major(pointers.data(), shape);
  check_rejected("mixed sizes", [&] { return listed.with_lds(sizes.data()).block(0, 0, 1, 1); });
  check_rejected("starts within its items", [&] { return listed.block(1, 1, 2, 2).with_lds(sizes.data()); });
}
