// Selection on GPUs that have less than an H100.
#include <algorithm>

#include "gpus.hpp"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

struct OnGpu {
  explicit OnGpu(simt::Ordinal ordinal) { cudaSetDevice(ordinal); }
  ~OnGpu() { cudaSetDevice(simt::hopper); }
};

template <Scalar T>
bool has_tiled(int n) {
  return std::ranges::any_of(gpu_choices<T>(n), [](std::string_view choice) { return choice.starts_with("tiled:"); });
}

}  // namespace

TEST_CASE_TEMPLATE("a GPU with less shared memory gets a kernel that it can run", T, ALL_SCALARS) {
  const ScopedVariable quiet("BATCHOL_QUIET", "1");
  const int hopper_limit = largest_order<T>("cta", 1000);
  for (const auto ordinal : {simt::turing, simt::small_ampere}) {
    const OnGpu gpu(ordinal);
    const int limit = largest_order<T>("cta", 1000);
    CAPTURE(limit);
    CHECK(limit < hopper_limit);
    for (const int n : {limit, limit + 1}) {
      const auto a = spd_batch<T>({.n = n});
      check_factors(a, factor(a, n == limit ? "cta" : "auto"));
    }
    const std::string_view huge = potrf_explain(shape_only<T>(100'000), nullptr).choice;
    CHECK((huge.starts_with("blocked") || huge.starts_with("dataflow")));
  }
}

TEST_CASE_TEMPLATE("so it does for the solves and the inverses", T, ALL_SCALARS) {
  const ScopedVariable quiet("BATCHOL_QUIET", "1");
  const OnGpu gpu(simt::turing);
  for (const int n : {32, 70}) {
    const auto a = spd_batch<T>({.n = n});
    const auto b = noise_batch<T>({.n = n, .cols = 2});
    for_each_posv(a, b, {Storages{}}, [&](auto, const auto&, const auto& x) { check_solutions(a, x, b); });
    for_each_potrs(factors_of(a), b, {Storages{}}, [&](auto, const auto& x) { check_solutions(a, x, b); });
    for_each_inverse(false, factors_of(a), {Storage{}}, [&](auto, const auto& result) {
      CHECK(inverse_error(dense(a, 0).hermitian(), dense(result.l, 0).hermitian()) / roundoff<T> < 30);
    });
  }
  const auto huge = shape_only<T>(100'000);
  for (const std::string_view choice : {potrs_explain(huge, huge).choice, potri_explain(huge, nullptr).choice}) {
    CHECK((choice.starts_with("tiled") || choice.starts_with("dataflow")));
  }
}

TEST_CASE_TEMPLATE("the tensor cores need both a GPU that has them and code that uses them", T, ALL_SCALARS) {
  CHECK(has_tiled<T>(512));
  for (const auto ordinal : {simt::turing, simt::hopper_with_old_code}) {
    const OnGpu gpu(ordinal);
    CHECK(!has_tiled<T>(512));
    CHECK(!potrf_explain(shape_only<T>(512, 2048), nullptr).choice.starts_with("tiled:"));
    check_rejected("an arch of at least 80",
                   [] { return potrf_explain(shape_only<T>(512), nullptr, {.choice = "tiled"}); });
  }
}

TEST_CASE("lpanel is right at its limit") {
  using T = tools::Complex64;
  const OnGpu gpu(simt::turing);
  const auto a = spd_batch<T>({.n = largest_order<T>("lpanel:panel=8", 100'000)});
  CHECK(a.n == 504);
  check_factors(a, factor(a, "lpanel:panel=8"));
}

TEST_CASE("a GPU for which the program holds no code gets an error that says so") {
  const OnGpu gpu(simt::without_code);
  check_rejected("holds no code for compute capability 80",
                 [] { return potrf_explain(shape_only<float>(8), nullptr); });
}

TEST_CASE("a call takes less scratch if its pool has no more, and fails only without the least") {
  const auto l = factors_of(spd_batch<double>({.n = 4, .count = 50}));
  Stored factors(l, {});
  Stored vectors(noise_batch<double>({.n = 4, .count = 50, .cols = 1}), {.whole = true});
  const auto distances = [&](std::size_t free_bytes) {
    const Results<double> out(50, false);
    simt::free_bytes = free_bytes;
    mahalanobis(factors.view(), vectors.view(), out, {.choice = "composed"});
    return out.values();
  };
  CHECK_THROWS_WITH_AS(distances(8), doctest::Contains("allocating the least scratch"), CudaError);
  const std::vector<double> in_chunks = distances(100);
  CHECK(in_chunks == distances(~std::size_t{0}));
}

TEST_CASE("a GPU without a table borrows one") {
  CHECK(potrf_explain(shape_only<float>(8, 128), nullptr).reason ==
        "shipped potrf.f32.sm_90.table, row uplo = lower, n = 8, batch = 128");
  const OnGpu gpu(simt::small_ampere);
  CHECK(potrf_explain(shape_only<float>(8, 128), nullptr).reason.starts_with("borrowed from shipped potrf.f32.sm_90"));
}
