// batchol/mpi.hpp, under mpirun. Each rank factors its share, and also the whole batch alone to compare with.
#define DOCTEST_CONFIG_IMPLEMENT
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <batchol/logdet.cuh>
#include <batchol/mpi.hpp>
#include <batchol/potrf.cuh>
#include <batchol/summarize.cuh>

#include "common/gpu.hpp"
#include "support/results.hpp"
#include "timing/covariance.hpp"

using namespace batchol;
using test::Results;

namespace {

bool on_host = true;

struct Outcome {
  std::vector<double> factors, logdets;
  Summary summary;
};

constexpr int largest = 40;

/// Factors the items of `share`, of which those in `spoilt` fail at their first pivot.
Outcome factor_share(const std::vector<int>& orders, const std::vector<int>& spoilt, mpi::Share share) {
  std::vector<double> elements;
  for (std::int64_t item = share.first; item < share.first + share.count; ++item) {
    for (int e = 0; e < largest * largest; ++e)
      elements.push_back(tools::covariance<double>(largest, item, e % largest, e / largest));
    if (std::ranges::count(spoilt, item) > 0) elements.end()[-largest * largest] = -1;
  }
  const Results<double> matrices(elements, on_host);
  const Results<int> own_orders(std::vector(orders.begin() + share.first, orders.begin() + share.first + share.count),
                                on_host);
  const Results<int> info(share.count, on_host);
  const Results<double> logdets(share.count, on_host);
  const Results<Summary> summary(1, on_host);
  const auto run = [&]<class Policy>(Policy) {
    const auto a =
        col_major(matrices, {.rows = largest, .cols = largest, .count = share.count}).with_orders(own_orders);
    potrf<Policy>(a, info);
    logdet<Policy>(a, logdets);
    summarize<Policy>(info, share.count, summary);
  };
  on_host ? run(Host{}) : run(Cta{});
  return {matrices.values(), logdets.values(), summary.values()[0]};
}

/// Checks that the ranks' shares follow each other, and cover `count` items.
void check_tiling(mpi::Share mine, std::int64_t count) {
  std::int64_t end = 0;
  MPI_Scan(&mine.count, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  CHECK(mine.first + mine.count == end);
  CHECK(mpi::sum(static_cast<double>(mine.count)) == static_cast<double>(count));
}

}  // namespace

TEST_CASE("shares cover the batch, and balance the work") {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (const std::int64_t count : {0, 1, 3, 1001}) {
    check_tiling(mpi::share(count), count);
    CHECK(mpi::share(count).count - count / ranks <= 1);
  }
  std::vector<int> orders(1000);
  std::iota(orders.begin(), orders.end(), 1);
  const mpi::Share mine = mpi::share(orders);
  check_tiling(mine, std::ssize(orders));
  double flops = 0;
  for (std::int64_t item = mine.first; item < mine.first + mine.count; ++item) flops += std::pow(orders[item], 3);
  CHECK(flops * ranks / mpi::sum(flops) == doctest::Approx(1).epsilon(0.05));
  check_tiling(mpi::share(std::vector<int>{}), 0);
}

TEST_CASE("any number of ranks gives the same bits and the same report as one") {
  std::vector<int> many(23);
  for (int item = 0; item < 23; ++item) many[item] = 1 + item * 17 % largest;
  // One item leaves most ranks with none.
  for (const auto& [orders, spoilt] : {std::pair(many, std::vector<int>{}), {many, {22, 13}}, {{5}, {}}, {{5}, {0}}}) {
    const mpi::Share mine = mpi::share(orders);
    const Outcome own = factor_share(orders, spoilt, mine);
    const Outcome whole = factor_share(orders, spoilt, {0, std::ssize(orders)});
    const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
    CHECK(std::equal(own.logdets.begin(), own.logdets.end(), whole.logdets.begin() + mine.first, same));
    CHECK(std::equal(own.factors.begin(), own.factors.end(), whole.factors.begin() + mine.first * largest * largest,
                     same));

    const Summary report = mpi::summarize(own.summary, mine);
    CHECK(report == whole.summary);
    CHECK(report == (spoilt.empty() ? Summary{} : Summary{std::ssize(spoilt), spoilt.back(), 1}));
    const double total = mpi::sum(std::reduce(own.logdets.begin(), own.logdets.end()));
    if (spoilt.empty())
      CHECK(total == doctest::Approx(std::reduce(whole.logdets.begin(), whole.logdets.end())).epsilon(1e-13));
    if (!spoilt.empty()) CHECK(std::isnan(total));
  }
}

TEST_CASE("every rank gets a GPU, or every rank is told that there is none") {
  if (tools::has_gpu()) {
    int current = -1;
    const int chosen = mpi::use_gpu();
    cudaGetDevice(&current);
    CHECK(chosen == current);
  } else {
    CHECK_THROWS_AS(mpi::use_gpu(), CudaError);
  }
}

TEST_CASE("groups of ranks on one machine take different GPUs") {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &group);
  CHECK(mpi::detail::rank_on_machine(group) == rank);
  CHECK(mpi::detail::rank_on_machine(MPI_COMM_WORLD) == rank);
  MPI_Comm_free(&group);
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): mpirun then ends every rank
  MPI_Init(&argc, &argv);
  on_host = argc < 2 || std::string_view(argv[1]) != "gpu";
  int status = 77;  // skipped
  if (on_host || tools::has_gpu()) {
    if (!on_host) mpi::use_gpu();
    status = doctest::Context().run();
  }
  MPI_Finalize();
  return status;
}
