// A search for cliffs: every operation at seeded random shapes, beside the vendor's best route or a floor.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <string_view>
#include <tuple>
#include <vector>

#include <cuda/std/functional>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>

#include "comparison.hpp"
#include "factor_use.cuh"
#include "magma.hpp"
#include "ops/recipes.cuh"
#include "tridiagonal.cuh"
#include "vendor_routes.cuh"

namespace batchol::bench {

struct SquaredMagnitude {
  template <Scalar T>
  __device__ Real<T> operator()(T x) const {
    return detail::real_part(x * detail::conjugate(x));
  }
};

/// Clears each item's last row and column, so that its last pivot fails and any shift mends it.
template <Scalar T>
__global__ void make_singular(Batch<T> a) {
  detail::for_each_in_grid(a.count() * a.rows(), [&](std::int64_t e) {
    a[e / a.rows()](a.rows() - 1, e % a.rows()) = a[e / a.rows()](e % a.rows(), a.rows() - 1) = 0;
  });
}

/// Orders and counts are drawn evenly in their logarithms. Each method measures one shape of its kind.
template <Scalar T>
class CliffSearch {
 public:
  CliffSearch(const Timer& timer, const std::optional<Magma>& magma, std::uint64_t seed, std::vector<Comparison>& rows)
      : timer_(timer), magma_(magma), random_(seed), rows_(rows) {}

  /// Orders 512 to 8,192, and up to 64 items.
  void few_large() {
    using namespace tools;
    const std::int64_t n = draw(512, 8192);
    const Case shape = {.n = n, .count = draw(1, std::min<std::int64_t>(64, most_work / (bytes * n * n * n)))};
    const double ours = against_vendor<PotrfRecipe>("potrf (large)", shape, vendor_.potrf(shape), true);
    if (magma_) add("potrf (large)", "MAGMA", shape, "", ours, time_magma(shape));
    const Case solve = with_rhs(shape, n);
    against_vendor<PotrsRecipe>("potrs (large)", solve, vendor_.potrs(solve), true);
    against_vendor<PotriRecipe>("potri (large)", shape, vendor_.potri(shape), true);
  }

  /// Orders 1 to 512, in any storage.
  void small() {
    using namespace tools;
    const std::int64_t n = draw(1, 512);
    Case shape = {.n = n, .count = draw(1, std::min<std::int64_t>(65535, most_bytes / (bytes * n * (n + 8))))};
    shape.uplo = random_() % 2 == 0 ? Uplo::lower : Uplo::upper;
    shape.packing = Packing{.padding = static_cast<int>(random_() % 2),
                            .layout = random_() % 2 == 0 ? Layout::col_major : Layout::row_major,
                            .interleaved = n <= 16 && random_() % 4 == 0};
    const Case solve = with_rhs(shape, n + 8);
    const double their_potrf = vendor_.potrf(shape);
    const double their_trsm = vendor_.trsm(solve);
    const double their_potrs = vendor_.potrs(solve);
    const double our_potrf = against_vendor<PotrfRecipe>("potrf", shape, their_potrf);
    against_vendor<TrsmRecipe>("trsm", solve, their_trsm);
    against_vendor<PotrsRecipe>("potrs", solve, their_potrs);
    against_vendor<PosvRecipe>("posv", solve, their_potrf + their_potrs);
    against_vendor<MahalanobisRecipe>("mahalanobis", solve, their_trsm);
    against_potrf<LogdetRecipe>(shape, our_potrf);
    against_potrf<PotrfResidualRecipe>(shape, our_potrf);
    against_vendor<TrtriRecipe>("trtri", shape, vendor_.trtri(shape));
    against_vendor<PotriRecipe>("potri", shape, vendor_.potri(shape));
  }

  void shared_factor() {
    const std::int64_t n = draw(4, 1024);
    const std::int64_t nrhs = random_() % 2 == 0 ? 1 : draw(1, 16);
    const std::int64_t count = draw(64, std::min<std::int64_t>(1 << 19, most_bytes / (bytes * n)) / nrhs);
    against_vendor<tools::PotrsRecipe>("potrs (shared factor)", {.n = n, .nrhs = nrhs, .count = count, .shared = true},
                                       vendor_.potrs({.n = n, .nrhs = nrhs * count}));
  }

  /// A sum of squares of 50 MB or more: of each item or of all, and of the square or a triangle.
  void reduction() {
    const std::int64_t n = draw(1, 8192);
    const bool triangle = random_() % 3 == 0;
    const ReduceOptions options = {.elements = triangle ? Elements::triangle : Elements::all,
                                   .whole_batch = random_() % 3 == 0};
    const std::int64_t terms = triangle ? n * (n + 1) / 2 : n * n;
    const tools::Case shape = {
        .n = n,
        .count = detail::ceil_div(draw(50'000'000, 400'000'000), bytes * terms),
        .packing = tools::Packing{.layout = random_() % 2 == 0 ? Layout::col_major : Layout::row_major,
                                  .interleaved = n <= 64 && random_() % 4 == 0}};
    tools::DeviceArray<T> elements(n * n * shape.count);
    tools::DeviceArray<Real<T>> sums(shape.count);
    const Batch<T> a = shape.packing.view(elements.get(), n, n, shape.count);
    thrust::fill_n(thrust::device, elements.get(), elements.size(), T(1));
    const auto expected = static_cast<Real<T>>(terms * (options.whole_batch ? shape.count : 1));
    const double ours = timer_.time(
        "transform_reduce, " + shape.text(), [&] { sums.upload(std::vector<Real<T>>(1)); },
        [&] { transform_reduce(a, sums, Real<T>(0), cuda::std::plus(), SquaredMagnitude(), options); },
        [&] { return std::abs(sums.download(0, 1)[0] / expected - 1) < 1e-5; });
    add(triangle ? "reduce a triangle" : "reduce", "one read", shape, "cta", ours,
        timer_.time_read(bytes * terms * shape.count));
  }

  /// Every item fails at its last pivot, once.
  void retries() {
    const std::int64_t n = draw(2, 4096);
    const tools::Case shape = {.n = n, .count = draw(1, std::min<std::int64_t>(1 << 18, most_bytes / (bytes * n * n)))};
    auto& workload = std::get<tools::Workload<tools::PotrfOutOfPlaceRecipe, T>>(workloads_);
    workload.prepare(shape);
    const double once = timer_.time_call(workload);

    tools::Workload<tools::PotrfJitterRecipe, T> failing;
    failing.prepare(shape);
    const tools::Operands<T> x = failing.operands();
    launch<make_singular<T>>("fill", detail::grid_for(n * shape.count, nullptr), x.a);
    const double ours = timer_.time(
        "potrf_jitter, " + shape.text(), [&] { failing.restore(); },
        [&] { potrf_jitter(x.a, x.l, x.info, x.reals, {.first_shift = 1e-20}); }, [&] { return failing.is_right(); });
    add("potrf_jitter (retried)", "2 potrf", shape, failing.choice(), ours, 2 * once);
  }

  /// Orders 1 to 2,048. The vendor's routes leave out the passes between their calls.
  void uses() {
    using namespace tools;
    const std::int64_t n = draw(1, 2048);
    const Case shape = {.n = n, .count = draw(1, std::min<std::int64_t>(65535, most_bytes / (bytes * n * (n + 64))))};
    const Case vectors = {.n = n, .nrhs = random_() % 2 == 0 ? 1 : draw(1, 64), .count = shape.count};
    const double their_potrf = vendor_.potrf(shape);
    const double their_potri = vendor_.potri(shape);
    once_against_vendor<PoinvRecipe>(shape, their_potrf + their_potri);
    once_against_vendor<PstrfRecipe>(shape, their_potrf);
    once_against_vendor<PotrfUpdateRecipe>(vectors, their_potrf);
    once_against_vendor<PotrfBackwardRecipe>(shape, vendor_.potrs({.n = n, .nrhs = n, .count = shape.count}));
    once_against_vendor<LogpdfRecipe<false>>(vectors, their_potrf + vendor_.trsm(vectors));
    once_against_vendor<LogpdfBackwardRecipe<false>>(vectors, their_potrf + their_potri + vendor_.potrs(vectors));
  }

  /// 1 to 256 unknowns, with at least four times as many rows, and up to a million rows or items.
  void fit() {
    const std::int64_t n = draw(1, 256);
    const std::int64_t m = draw(4 * n, random_() % 2 == 0 ? 64 * n : std::min(most_bytes / (bytes * n), million));
    const std::int64_t count = draw(1, std::min(most_bytes / (bytes * m * (n + 4)), million));
    FactorUseBench<T>(timer_, rows_)
        .least_squares({.n = n, .nrhs = random_() % 2 == 0 ? 1 : draw(1, 4), .count = count, .m = m}, "least_squares");
  }

  /// 2 to 20,000 blocks of order 1 to 64.
  void series() {
    const std::int64_t n = draw(1, 64);
    const std::int64_t most_blocks = most_bytes / (bytes * 2 * n * (n + 1));
    const std::int64_t blocks = draw(2, std::min<std::int64_t>(20'000, most_blocks));
    compare_with_solve<T>(
        timer_, {.n = n, .nrhs = 1, .count = draw(1, std::min(most_blocks, million) / blocks), .blocks = blocks},
        "block_tridiagonal_posv", rows_);
  }

 private:
  static constexpr std::int64_t million = 1'000'000;
  static constexpr std::int64_t bytes = sizeof(T);
  static constexpr std::int64_t most_bytes = std::int64_t{1} << 28;
  /// In bytes times n cubed, unless one item has more.
  static constexpr std::int64_t most_work = std::int64_t{1} << 40;

  std::int64_t draw(std::int64_t least, std::int64_t most) {
    const double span = static_cast<double>(std::max(least, most) + 1) / static_cast<double>(least);
    return static_cast<std::int64_t>(static_cast<double>(least) *
                                     std::pow(span, static_cast<double>(random_() >> 11) * 0x1p-53));
  }

  /// The ends of the range are what users ask for most.
  tools::Case with_rhs(tools::Case shape, std::int64_t most) {
    const std::uint64_t kind = random_() % 4;
    shape.nrhs = kind == 0 ? 1 : shape.n;
    if (kind > 1) shape.nrhs = draw(1, most);
    return shape;
  }

  void add(std::string_view subject, std::string_view against, const tools::Case& shape, std::string_view choice,
           double ours, double theirs) {
    rows_.push_back({subject, against, scalar_name<T>, shape.n, shape.nrhs, shape.count, choice, ours, theirs});
  }

  /// Returns the time of automatic selection.
  template <tools::Recipe R>
  double against_vendor(std::string_view subject, const tools::Case& shape, double theirs, bool native_too = false) {
    auto& workload = std::get<tools::Workload<R, T>>(workloads_);
    workload.prepare(shape);
    const double ours = timer_.time_call(workload);
    add(subject, "the vendor", shape, workload.choice(), ours, theirs);
    if (native_too) {
      const double native = workload.choice() == Vendor::name ? timer_.time_call(workload, "native") : ours;
      add(subject, "the vendor (pinned to native)", shape, workload.choice("native"), native, theirs);
    }
    return ours;
  }

  /// The same, with a workload that is not kept.
  template <tools::Recipe R>
  void once_against_vendor(const tools::Case& shape, double theirs) {
    tools::Workload<R, T> workload;
    workload.prepare(shape);
    add(R::Op::name, "the vendor", shape, workload.choice(), timer_.time_call(workload), theirs);
  }

  template <tools::Recipe R>
  void against_potrf(const tools::Case& shape, double potrf_time) {
    auto& workload = std::get<tools::Workload<R, T>>(workloads_);
    workload.prepare(shape);
    add(R::Op::name, "potrf", shape, workload.choice(), timer_.time_call(workload), potrf_time);
  }

  double time_magma(const tools::Case& shape) const {
    const auto& workload = std::get<tools::Workload<tools::PotrfRecipe, T>>(workloads_);
    const tools::DeviceArray<T*> items = tools::pointers_to(workload.operands().a);
    return timer_.time_on("MAGMA, " + shape.text(), workload,
                          [&] { magma_->potrf(shape.n, items, workload.operands().info); });
  }

  const Timer& timer_;
  const std::optional<Magma>& magma_;
  std::mt19937_64 random_;
  std::vector<Comparison>& rows_;
  VendorRoutes<T> vendor_{timer_};
  tools::Workloads<T, tools::PotrfRecipe, tools::PotrfOutOfPlaceRecipe, tools::TrsmRecipe, tools::PotrsRecipe,
                   tools::TrtriRecipe, tools::PotriRecipe, tools::PosvRecipe, tools::MahalanobisRecipe,
                   tools::LogdetRecipe, tools::PotrfResidualRecipe>
      workloads_;
};

}  // namespace batchol::bench
