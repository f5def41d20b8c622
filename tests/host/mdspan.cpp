// view(mdspan).
#include <algorithm>
#include <cstdint>
#include <vector>

#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/version>
#if CCCL_VERSION >= 3000000
#include <cuda/mdspan>
#endif

#include <batchol/checks/checks.hpp>
#include <batchol/core/mdspan_view.hpp>

#include "support/testing.hpp"

using namespace batchol;
using namespace batchol::test;
using cuda::std::dextents;
using cuda::std::layout_left;
using cuda::std::layout_right;
using cuda::std::layout_stride;
using cuda::std::mdspan;

namespace {

using Grid = dextents<int, 4>;

auto strided_span(float* data, Grid extents, cuda::std::array<int, 4> strides) {
  return mdspan<float, Grid, layout_stride>(data, layout_stride::mapping<Grid>(extents, strides));
}

/// Checks that the items are the span's matrices, in the order in which they lie in memory.
template <class Span>
void check_view(const Span& span) {
  const auto batch = view(span);
  REQUIRE(batch.count() == span.extent(0) * span.extent(1));
  REQUIRE((batch.rows() == span.extent(2) && batch.cols() == span.extent(3)));
  std::vector<std::pair<int, int>> places;
  places.reserve(batch.count());
  for (int e = 0; e < batch.count(); ++e) places.emplace_back(e % span.extent(0), e / span.extent(0));
  std::ranges::sort(places, {}, [&](auto place) { return &span(place.first, place.second, 0, 0); });
  int misplaced = 0;
  for (int e = 0; e < batch.count() * batch.rows() * batch.cols(); ++e) {
    const int item = e % batch.count();
    const int row = e / batch.count() % batch.rows();
    const int col = e / batch.count() / batch.rows();
    misplaced += &batch[item](row, col) != &span(places[item].first, places[item].second, row, col) ? 1 : 0;
  }
  CHECK(misplaced == 0);
  CHECK(!items_overlap(detail::BatchAccess::geometry(batch)));
}

/// Reads element `Step * i` for element i, as a `Reference`.
template <class Reference, int Step = 1>
struct Accessor {
  // NOLINTBEGIN(readability-identifier-naming)
  using element_type = float;
  using data_handle_type = float*;
  using reference = Reference;
  using offset_policy = Accessor;
  // NOLINTEND(readability-identifier-naming)

  static Reference access(float* first, std::size_t i) { return first[Step * i]; }
  static float* offset(float* first, std::size_t i) { return first + Step * i; }
};

template <class Access>
using Accessed = mdspan<float, cuda::std::extents<int, 2, 2>, layout_right, Access>;

}  // namespace

TEST_CASE("an accessor that changes or moves the elements is refused") {
  static_assert(!MatrixSpan<Accessed<Accessor<float>>>, "as those that scale or conjugate");
  std::vector<float> memory(8);
  CHECK(view(Accessed<Accessor<float&>>(memory.data()))[0].data() == memory.data());
  check_rejected("the span's accessor moves its elements",
                 [&] { return view(Accessed<Accessor<float&, 2>>(memory.data())); });
#if CCCL_VERSION >= 3000000
  static_assert(MatrixSpan<Accessed<cuda::std::aligned_accessor<float, 16>>>);
  static_assert(MatrixSpan<Accessed<cuda::restrict_accessor<cuda::std::default_accessor<float>>>>);
#endif
}

TEST_CASE("a span's leading extents become the batch, in any layout") {
  std::vector<float> memory(2000);
  for (const Grid extents :
       {Grid(2, 3, 4, 5), Grid(1, 3, 4, 1), Grid(3, 1, 1, 4), Grid(1, 1, 2, 2), Grid(2, 2, 1, 1)}) {
    check_view(mdspan<float, Grid, layout_right>(memory.data(), extents));
    check_view(mdspan<const float, Grid, layout_left>(memory.data(), extents));
  }
  check_view(strided_span(memory.data(), Grid(2, 3, 4, 4), {30, 60, 1, 7}));
  check_view(strided_span(memory.data(), Grid(2, 3, 4, 4), {300, 100, 20, 2}));
  check_view(strided_span(memory.data(), Grid(2, 3, 4, 4), {4, 8, 1, 24}));

  const auto one = view(mdspan<float, cuda::std::extents<int, 3, 3>>(memory.data()));
  CHECK((one.count() == 1 && one.layout() == Layout::row_major && one.ld() == 3 && one.step() == 1));
  CHECK(view(mdspan<float, Grid>(memory.data(), 2, 0, 3, 3)).count() == 0);
}

TEST_CASE("a span's products are 64-bit, and checked") {
  constexpr float* none = nullptr;
  const auto huge = view(mdspan<float, dextents<std::int64_t, 5>>(none, 2048, 2048, 2048, 3, 3));
  CHECK((huge.count() == std::int64_t{1} << 33 && huge.stride() == 9));
  constexpr std::size_t large = std::size_t{1} << 30;
  check_rejected("overflow", [] { return view(mdspan<float, dextents<std::size_t, 4>>(none, large, large, 2, 2)); });
}

TEST_CASE("a span that cannot collapse is refused, and so are two that number their items differently") {
  std::vector<float> memory(2000);
  check_rejected("stride 0 is 50; expected 48",
                 [&] { return view(strided_span(memory.data(), Grid(2, 3, 4, 4), {50, 16, 4, 1})); });

  const Grid extents(2, 3, 4, 4);
  const auto right = view(mdspan<float, Grid>(memory.data(), extents));
  const auto left = view(mdspan<float, Grid, layout_left>(memory.data(), extents));
  const detail::Checks check("call");
  check_rejected("l and b number their items differently", [&] { check.solvable("l", right, "b", left); });
  check_rejected("number their items differently",
                 [&] { check.alike(left, view(mdspan<float, Grid, layout_left>(memory.data(), 3, 2, 4, 4))); });
  CHECK_NOTHROW(check.alike(left, view(strided_span(memory.data(), extents, {16, 32, 1, 4}))));
  CHECK_NOTHROW(check.alike(left, col_major(memory.data(), {.rows = 4, .cols = 4, .count = 6})));
}
