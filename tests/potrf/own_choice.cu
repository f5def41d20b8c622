// A choice that is defined outside the library, with a field and with scratch.
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "support/factor.cuh"

// NOLINTBEGIN(misc-use-internal-linkage): as in a user's header
namespace mine {

/// Factors matrices of order 1, by way of scratch.
template <int Threads>
struct Roots {
  static constexpr std::string_view name = "roots";
  static constexpr std::array<std::string_view, 1> fields = {"threads"};
  static constexpr std::array values = {Threads};
};

__global__ void take_roots(batchol::PotrfProblem<double> problem, double* scratch) {
  const std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item >= problem.count()) return;
  scratch[item] = sqrt(problem.a[item](0, 0));
  problem.l[item](0, 0) = scratch[item];
  problem.info[item] = scratch[item] > 0 ? 0 : 1;
}

}  // namespace mine
// NOLINTEND(misc-use-internal-linkage)

template <int Threads>
struct batchol::Kernel<batchol::Potrf, mine::Roots<Threads>, double> {
  using Problem = PotrfProblem<double>;

  static Verdict can_run(const Problem& problem, const Device& /*device*/) {
    return problem.a.rows() == 1 ? Verdict::yes() : Verdict::no("it takes only order", 1);
  }
  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return sizeof(double) * problem.a.count();
  }
  static void launch(const Problem& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    const LaunchConfig config{
        .blocks = (problem.a.count() + Threads - 1) / Threads, .threads = Threads, .stream = problem.stream};
    batchol::launch<mine::take_roots>(label<Potrf, mine::Roots<Threads>>, config, problem,
                                      reinterpret_cast<double*>(scratch.data()));
  }
};

using namespace batchol;
using namespace batchol::test;
using Mine = mine::Roots<32>;

static_assert(KernelFor<Mine, Potrf, double> && !KernelFor<Mine, Potrf, float>);
static_assert(spelling<Mine> == "roots:threads=32");

TEST_CASE("a user's own choice runs through potrf<Mine>") {
  Stored stored(copies_of<double>({{9}}, 40), {});
  potrf<Mine>(stored.view(), stored.info());
  CHECK(stored.result().l.elements == std::vector<double>(40, 3));
  check_rejected("\"roots:threads=32\" cannot run f64, uplo = lower, n = 2, batch = 1 (it takes only order 1)",
                 [] { return potrf_explain<Mine>(shape_only<double>(2), nullptr); });
}

TEST_CASE("a choice is given the caller's scratch, which must be enough") {
  Stored stored(copies_of<double>({{9}}, 40), {});
  const std::size_t bytes = potrf_workspace_size<Mine>(stored.view(), nullptr, {.workspace = Workspace::min});
  REQUIRE(bytes == 320);
  const tools::DeviceArray<double> scratch(std::vector<double>(41, -1));

  check_rejected("scratch has 319 bytes; expected at least 320",
                 [&] { potrf<Mine>(stored.view(), stored.info(), {.scratch = {scratch, bytes - 1}}); });
  check_rejected("scratch is null", [&] { potrf<Mine>(stored.view(), stored.info(), {.scratch = {nullptr, bytes}}); });
  CHECK(stored.untouched());

  potrf<Mine>(stored.view(), stored.info(), {.scratch = {scratch, bytes}});
  std::vector<double> expected(40, 3);
  expected.push_back(-1);
  CHECK(scratch.download() == expected);
}
