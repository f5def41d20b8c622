// Times batchol's potrf, its peers and the floor in one run.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <batchol/ops/potrf/grid.hpp>

#include "cli/arguments.hpp"
#include "cli/files.hpp"
#include "cli/progress.hpp"
#include "common/gpu.hpp"
#include "floor.cuh"
#include "magma.hpp"
#include "report.hpp"
#include "timer.cuh"
#include "timing/cusolver_peer.hpp"
#include "timing/workload.cuh"

namespace {

using namespace batchol;
using namespace batchol::bench;
using namespace batchol::tools;

constexpr const char* usage = R"(usage: batchol-bench [options]

Times potrf beside cuSOLVER, MAGMA and the floor, checks every factor, and prints ratios.
For batches of up to 32, a loop of cuSOLVER's Xpotrf is a peer as well.

  --scalar f32,f64,c32,c64   the scalars
  --n 8,16 --batch 128,512   orders and batches, each with each, up to 4 GiB (default: the grid)
  --shapes 60x100000,4x8736  order x batch pairs, in place of those
  --magma PATH               a MAGMA shared library with 32-bit integers, to time as well
  --choice PIN               batchol's choice (auto)
  --runs N                   timed runs after the warm-up; the median counts (5)
  --csv FILE                 where the times go (batchol-bench.csv)
)";

struct Size {
  std::int64_t n, batch;
};

std::vector<Size> sizes_of(const Arguments& arguments) {
  std::vector<Size> sizes;
  for (const std::string& shape : arguments.list("--shapes")) {
    std::string_view batch = shape;
    const auto n = detail::parse_number<std::int64_t>(detail::take_until(batch, "x"));
    sizes.push_back({n.value_or(0), detail::parse_number<std::int64_t>(batch).value_or(0)});
    if (sizes.back().n > 0 && sizes.back().batch > 0) continue;
    throw std::invalid_argument(concat("--shapes has \"", shape, "\"; expected an order and a batch, as in 60x1000"));
  }
  if (!sizes.empty()) {
    if (arguments.has("--n") || arguments.has("--batch"))
      throw std::invalid_argument("--shapes excludes --n and --batch");
    return sizes;
  }
  for (const std::int64_t n : arguments.numbers("--n", detail::potrf_grid_orders)) {
    for (const std::int64_t batch : arguments.numbers("--batch", detail::potrf_grid_batches))
      sizes.push_back({n, batch});
  }
  return sizes;
}

struct Settings {
  std::vector<Size> sizes;
  bool named_shapes = false;
  std::string choice;
  std::int64_t runs = 0;
  std::optional<Magma> magma = std::nullopt;
};

template <Scalar T>
class Bench {
 public:
  explicit Bench(const Settings& settings) : settings_(settings) {}

  Result measure(std::int64_t n, std::int64_t batch) {
    Result result;
    result.scalar = scalar_name<T>;
    result.n = n;
    result.batch = batch;
    const auto ours = [&](const Batch<T>& a) {
      return time_checked("batchol", [&] {
        potrf(a, workload_.operands().info, {.uplo = workload_.shape().uplo, .choice = settings_.choice});
      });
    };
    const auto stored_as = [&](Uplo uplo, Packing packing) {
      workload_.prepare({.n = n, .count = batch, .uplo = uplo, .packing = packing});
      return ours(workload_.operands().a);
    };
    result.odd_ld = stored_as(Uplo::lower, {.padding = n % 2 == 0 ? 1 : 2});
    result.unaligned = stored_as(Uplo::lower, {.offset = 1});
    result.upper = stored_as(Uplo::upper, {});
    result.batchol = stored_as(Uplo::lower, {});
    result.choice = workload_.choice(settings_.choice);

    const DeviceArray<T*> pointers = pointers_to(workload_.operands().a);
    result.pointers = ours(col_major(pointers, {.rows = n, .cols = n, .count = batch}));
    result.cusolver = time_checked("potrfBatched", [&] { cusolver_potrf(n, pointers, workload_.operands().info); });
    if (batch <= 32) {
      const CusolverLoop<T> loop(workload_.operands().a);
      result.cusolver_loop = time_checked("Xpotrf", [&] { loop.potrf(workload_.operands().info); });
    }
    if (const auto& magma = settings_.magma) {
      result.magma = time_checked("MAGMA", [&] { magma->potrf(n, pointers, workload_.operands().info); });
    }
    result.touch =
        timer_.time("touch", [&] { workload_.restore(); }, [&] { touch(workload_.operands().a); }, [] { return true; });
    const double flops = (ComplexScalar<T> ? 4 : 1) * static_cast<double>(n * n * n * batch) / 3;
    result.floor = std::max(result.touch, flops / gemm_rate_);
    return result;
  }

  /// The host's nanoseconds for one decision, with its checks and its label, in the slowest cell.
  [[nodiscard]] static double nanoseconds_to_choose(const std::vector<Size>& cells) {
    constexpr int rounds = 500;
    std::vector<double> times;
    for (const auto& [n, batch] : cells) {
      const auto a = col_major(static_cast<T*>(nullptr), {.rows = n, .cols = n, .count = batch});
      std::vector<double> runs(5);
      for (double& nanoseconds : runs) {
        const auto start = std::chrono::steady_clock::now();
        for (int round = 0; round < rounds; ++round) {
          const detail::ProfilerRange range(label<Potrf, Tiny>);
          static_cast<void>(potrf_workspace_size(a, nullptr));
        }
        nanoseconds =
            std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / rounds;
      }
      times.push_back(median(runs));
    }
    return std::ranges::max(times);
  }

  [[nodiscard]] double teraflops() const { return gemm_rate_ / 1e6; }

 private:
  template <std::invocable Work>
  double time_checked(std::string_view who, Work work) const {
    const Batch<T> a = workload_.operands().a;
    return timer_.time_on(concat(who, ": ", scalar_name<T>, ", n = ", a.rows(), ", batch = ", a.count()), workload_,
                          work);
  }

  const Settings& settings_;
  Timer timer_{settings_.runs};
  double gemm_rate_ = gemm_rate<Real<T>>(timer_.stopwatch);
  Workload<PotrfRecipe, T> workload_;
};

template <Scalar T>
void run_scalar(const Settings& settings, std::vector<Result>& results) {
  std::vector<Size> cells = settings.sizes;
  std::erase_if(cells, [&](Size size) {
    const bool fits = detail::fits_potrf_grid(size.n, size.batch, sizeof(T));
    if (!fits && settings.named_shapes)
      std::printf(
          "%s", concat(scalar_name<T>, ": ", size.n, "x", size.batch, " is larger than 4 GiB, and left out\n").c_str());
    return !fits;
  });
  const auto effort = [](std::int64_t n, std::int64_t batch) { return 3e7 + static_cast<double>(n * n * batch); };
  double total = 0;
  for (const auto& [n, batch] : cells) total += effort(n, batch);
  if (cells.empty()) throw std::invalid_argument(concat("every batch of ", scalar_name<T>, " is larger than 4 GiB"));

  Bench<T> bench(settings);
  {
    Progress progress(concat(scalar_name<T>));
    double done = 0;
    for (const auto& [n, batch] : cells) {
      progress.update(done, total, concat("n = ", n, ", batch = ", batch));
      results.push_back(bench.measure(n, batch));
      done += effort(n, batch);
    }
  }
  print_ratios(results, scalar_name<T>);
  std::printf("GEMM runs at %.1f TFLOP/s; choosing a kernel takes the host at most %.0f ns\n", bench.teraflops(),
              Bench<T>::nanoseconds_to_choose(cells));
}

int run_bench(std::span<const std::string_view> words) {
  const Arguments arguments(words,
                            {"--scalar", "--n", "--batch", "--shapes", "--magma", "--choice", "--runs", "--csv"});
  static_cast<void>(arguments.plain(0));
  Settings settings{.sizes = sizes_of(arguments),
                    .named_shapes = arguments.has("--shapes"),
                    .choice = arguments.text("--choice", "auto"),
                    .runs = arguments.number("--runs", 5)};
  const std::vector<std::string> scalars = arguments.list("--scalar", all_scalar_names);
  for (const std::string& scalar : scalars) with_scalar(scalar, [](auto) {});
  require_gpu();
  if (arguments.has("--magma")) settings.magma.emplace(arguments.text("--magma"));

  std::printf("%s, CUDA %s. Ratios are geometric means. The best peer is %s.\n", gpu_name().c_str(),
              toolkit_version().c_str(), settings.magma ? "cuSOLVER or MAGMA" : "cuSOLVER, as --magma was not given");
  std::vector<Result> results;
  for (const std::string& scalar : scalars) {
    with_timed_scalar(scalar, [&]<Scalar T>(T) { run_scalar<T>(settings, results); });
    replace_file(arguments.text("--csv", "batchol-bench.csv"), to_csv(results));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) { return run_program(argc, argv, usage, run_bench); }
