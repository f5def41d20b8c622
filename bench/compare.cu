// Times what batchol offers besides plain potrf, each beside its yardstick, in one run.
#include <cstdio>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/files.hpp"
#include "cliffs.cuh"
#include "collectives.cuh"
#include "common/gpu.hpp"
#include "factor_use.cuh"
#include "interleaved.cuh"
#include "mixed.cuh"
#include "orders.cuh"
#include "solves.cuh"
#include "tridiagonal.cuh"

namespace {

using namespace batchol;
using namespace batchol::bench;
using namespace batchol::tools;

constexpr const char* usage = R"(usage: batchol-compare [options]

Times batchol's operations beside their peers, checks every result, and prints speed-ups.

  --set NAME,...             solves: potrs, posv and potri beside cuSOLVER and cuBLAS
                             variants: out-of-place potrf, potrf_jitter and fused posv beside potrf
                             mixed: mixed sizes beside one size, and beside MAGMA
                             interleaved: interleaved potrf and posv beside their bytes or plain storage
                             orders: solves and inverses on chip, and steps from one order to the next
                             uses: potrf_update, pstrf, potrf_backward and least_squares beside other routes
                             tridiagonal: block_tridiagonal_posv beside separate calls; needs 20 GB
                             series: the other block tridiagonal calls beside that solve
                             device: batchol::device beside potrf, and beside cuSolverDx (real scalars)
                             cliffs: every operation at random shapes, beside the vendor or a floor
  --shapes N --seed N        for cliffs: how many shapes of each kind (24), and their seed (1)
  --magma PATH               a MAGMA shared library with 32-bit integers
  --dx PATH                  a shared library around cuSolverDx; see bench/collectives.cuh
  --scalar f32,f64,c32,c64   the scalars
  --runs N                   timed runs after the warm-up; the median counts (3)
  --csv FILE                 where the times go (batchol-compare.csv)
)";

constexpr std::string_view all_sets = "solves,variants,mixed,interleaved,orders,uses,tridiagonal,series,device,cliffs";

struct Settings {
  std::int64_t shapes, seed;
  std::optional<Magma> magma;
  std::optional<SharedLibrary> dx;
};

template <Scalar T>
void run_set(std::string_view set, const Timer& timer, const Settings& settings, std::vector<Comparison>& rows) {
  const SolveBench<T> solves(timer, rows);
  if (set == "solves") for_each_solve_cell<T>([&](auto n, auto batch) { solves.measure(n, batch); });
  if (set == "variants") for_each_solve_cell<T>([&](auto n, auto batch) { solves.measure_variants(n, batch); });
  if (set == "mixed") compare_mixed<T>(timer, settings.magma, rows);
  if (set == "interleaved") compare_interleaved<T>(timer, rows);
  if (set == "interleaved") OrderBench<T>(timer, rows).interleaved();
  if (set == "orders") {
    OrderBench<T> orders(timer, rows);
    orders.on_chip();
    orders.steps();
  }
  if (set == "uses") {
    for (const std::int64_t n : {8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256})
      FactorUseBench<T>(timer, rows).measure(n);
    FactorUseBench<T>(timer, rows).measure_extremes();
  }
  if (set == "tridiagonal") compare_tridiagonal<T>(timer, rows);
  if (set == "series") compare_series<T>(timer, rows);
  if (set == "cliffs") {
    CliffSearch<T> search(timer, settings.magma, settings.seed + sizeof(T) + (ComplexScalar<T> ? 1 : 0), rows);
    for (std::int64_t shape = 0; shape < settings.shapes; ++shape) {
      search.few_large();
      search.small();
      search.shared_factor();
      search.reduction();
      search.retries();
      search.uses();
      search.fit();
      search.series();
    }
  }
  if constexpr (RealScalar<T>) {
    if (set == "device") compare_collectives<T>(timer, settings.dx, rows);
  }
}

int run_sets(std::span<const std::string_view> words) {
  const Arguments arguments(words, {"--set", "--magma", "--dx", "--scalar", "--runs", "--csv", "--shapes", "--seed"});
  static_cast<void>(arguments.plain(0));
  const std::vector<std::string> sets = arguments.list("--set", all_sets);
  for (const std::string& set : sets) {
    if (concat(",", all_sets, ",").find(concat(",", set, ",")) != std::string::npos) continue;
    throw std::invalid_argument(concat("--set has \"", set, "\"; expected some of ", all_sets));
  }
  const std::vector<std::string> scalars = arguments.list("--scalar", all_scalar_names);
  for (const std::string& scalar : scalars) with_scalar(scalar, [](auto) {});
  const std::int64_t runs = arguments.number("--runs", 3);
  require_gpu();
  Settings settings = {arguments.number("--shapes", 24), arguments.number("--seed", 1), {}, {}};
  if (arguments.has("--magma")) settings.magma.emplace(arguments.text("--magma"));
  if (arguments.has("--dx")) settings.dx.emplace("cuSolverDx", arguments.text("--dx"));

  std::printf("%s, CUDA %s. Speed-ups are geometric means.\n", gpu_name().c_str(), toolkit_version().c_str());
  const Timer timer{runs};
  std::vector<Comparison> rows;
  for (const std::string& set : sets) {
    for (const std::string& scalar : scalars) {
      with_timed_scalar(scalar, [&]<Scalar T>(T) { run_set<T>(set, timer, settings, rows); });
      replace_file(arguments.text("--csv", "batchol-compare.csv"), to_csv(rows));
    }
  }
  print_speed_ups(rows);
  return 0;
}

}  // namespace

int main(int argc, char** argv) { return run_program(argc, argv, usage, run_sets); }
