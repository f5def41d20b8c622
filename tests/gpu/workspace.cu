// Scratch: how much is asked for, and that no more is used.
#include <algorithm>
#include <cstddef>
#include <vector>

#include <thrust/complex.h>
#include <thrust/device_vector.h>

#include <batchol/batchol.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

constexpr std::size_t margin = 4099;  // odd, so that the scratch has no alignment
constexpr std::byte poison{0xff};

}  // namespace

TEST_CASE("the reported scratch is enough for mixed sizes and for chunks of large items") {
  const auto a = spd_batch<double>({.n = 300, .count = 3});
  const auto b = noise_batch<double>({.n = 300, .count = 3, .cols = 2});
  const tools::DeviceArray<int> orders(std::vector{300, 4, 50});
  const Results<double> out(6, false);
  for (const auto workspace : {Workspace::min, Workspace::max}) {
    const auto in_arena = [&](std::string_view choice, auto size, auto call) {
      Options options{.workspace = workspace, .choice = choice};
      const std::size_t bytes = size(options);
      const tools::DeviceArray<std::byte> arena(std::vector(bytes + 2 * margin, poison));
      options.scratch = {arena.get() + margin, bytes};
      call(options);
      CHECK(arena.download(0, margin) == std::vector(margin, poison));
      CHECK(arena.download(margin + bytes, margin) == std::vector(margin, poison));
    };
    Stored matrices(a, {});
    Stored sides(b, {.whole = true});
    const auto l = matrices.view();
    const auto x = sides.view();
    int* const info = matrices.info();
    in_arena(
        "auto", [&](auto o) { return posv_workspace_size(l.with_orders(orders), x, info, o); },
        [&](auto o) { posv(l.with_orders(orders), x, info, o); });
    check_solution(a, sides.result().l, b, 0);
    matrices.restore();
    sides.restore();
    potrf(l, info);
    in_arena(
        "composed", [&](auto o) { return mahalanobis_workspace_size(l, x, out, o); },
        [&](auto o) { mahalanobis(l, x, out, o); });
    CHECK(std::ranges::all_of(out.values(), [](double distance) { return distance > 0; }));
    in_arena("vendor", [&](auto o) { return potrs_workspace_size(l, x, o); }, [&](auto o) { potrs(l, x, o); });
    check_solutions(a, sides.result().l, b);
    in_arena("auto", [&](auto o) { return potri_workspace_size(l, info, o); }, [&](auto o) { potri(l, info, o); });
    CHECK(inverse_error(dense(a, 2).hermitian(), dense(matrices.result().l, 2).hermitian()) / roundoff<double> < 30);
  }
}

TEST_CASE("the vendor's scratch follows the preference") {
  const auto bytes = [](std::int64_t n, std::int64_t count, Workspace workspace) {
    return potrf_workspace_size(shape_only<double>(n, count), nullptr, {.workspace = workspace, .choice = "vendor"});
  };
  constexpr std::size_t item = sizeof(double) * 100 * 100;
  CHECK(bytes(100, 100'000, Workspace::min) / item == 1);
  CHECK(bytes(100, 100'000, Workspace::standard) <= standard_workspace_bytes);
  CHECK(bytes(100, 100'000, Workspace::standard) == bytes(100, 1'000'000, Workspace::standard));
  CHECK(bytes(100, 100'000, Workspace::max) / item >= 100'000);
  CHECK(bytes(10'000, 1, Workspace::standard) / item >= 10'000);

  Stored stored(spd_batch<double>({.n = 100}), {});
  const tools::DeviceArray<std::byte> little(100);
  check_rejected("scratch has 100 bytes; expected at least",
                 [&] { potrf(stored.view(), stored.info(), {.scratch = {little, 100}, .choice = "vendor"}); });
  CHECK(stored.untouched());
}

TEST_CASE("Thrust's containers and complex type are taken as they are") {
  using Complex = thrust::complex<float>;
  thrust::device_vector<Complex> elements = std::vector<Complex>{1, {0, 2}, 0, 5};
  thrust::device_vector<Complex*> pointers(1, elements.data().get());
  thrust::device_vector<int> info(1, -1);
  thrust::device_vector<char> scratch(4096);
  potrf(col_major(pointers.data(), {.rows = 2, .cols = 2, .count = info.size()}), info.data(),
        {.scratch = {scratch.data(), scratch.size()}, .choice = "vendor"});
  CHECK(info[0] == 0);
  CHECK(Complex(elements[3]) == Complex(1));
  CHECK(col_major(elements.data(), {.rows = 2, .cols = 2, .count = 1})[0].data() ==
        static_cast<void*>(elements.data().get()));
}
