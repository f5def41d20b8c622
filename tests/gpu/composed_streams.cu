// Promise 6 for chains of calls, and for the launches of a mixed batch.
#include <vector>

#include <batchol/batchol.cuh>

#include "gpu/stream_tools.cuh"
#include "support/solve.cuh"
#include "timing/workload.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE("every operation can be captured, and keeps to its stream, with mixed sizes too") {
  const Stream stream;
  for (const int n : {6, 20, 300}) {
    const auto a = spd_batch<double>({.n = n, .count = 3});
    const auto b = noise_batch<double>({.n = n, .count = 3, .cols = 2});
    const tools::DeviceArray<int> orders(std::vector{n, 2, n - 1});
    for (const bool mixed : {false, true}) {
      Stored matrices(a, {});
      Stored factors(a, {});
      Stored sides(b, {.whole = true});
      const Results<double> out(15, false);
      const Results<Summary> summary(1, false);
      const auto work = [&](cudaStream_t where) {
        const Options options = {.stream = where, .workspace = Workspace::min, .choice = "native"};
        const auto input = mixed ? matrices.view().with_orders(orders) : matrices.view();
        const auto l = detail::with_orders_of(factors.view(), input);
        potrf_jitter(input, l, factors.info(), out, options);
        potrf_residual(input, l, out.get() + 3, options);
        logdet(l, out.get() + 6, options);
        mahalanobis(l, sides.view(), out.get() + 9, options);
        trsm(l, sides.view(), options);
        potrs(l, sides.view(), options);
        posv(input, sides.view(), matrices.info(), options);
        trtri(input, matrices.info(), options);
        potri(l, factors.info(), options);
        summarize(factors.info(), 3, summary, options);
      };
      const auto collect = [&] {
        std::vector<double> all = out.values();
        for (Stored<double>* stored : {&matrices, &factors, &sides}) {
          std::ranges::copy(stored->result().l.elements, std::back_inserter(all));
          stored->restore();
        }
        return all;
      };

      const auto graph = capture(stream, [&] { work(stream); });
      work(nullptr);
      const auto plain = collect();
      CHECK(summary.values()[0] == Summary{});
      check_cuda(cudaGraphLaunch(graph.get(), stream), "launching a graph");
      stream.wait();
      CHECK(collect() == plain);
      {
        const Gate busy(stream);
        work(stream);
        CHECK((matrices.untouched() && factors.untouched() && sides.untouched() && busy.closed()));
      }
      CHECK(collect() == plain);
    }
  }
}

TEST_CASE("the classes of a mixed batch overlap, and yet all end before the stream goes on, in a graph too") {
  // The first class takes longest, and the later ones have one item each.
  std::vector<int> listed(132, 160);
  listed.insert(listed.end(), {100, 60, 40});
  const tools::DeviceArray<int> orders(listed);
  const Stream stream;
  tools::Workload<tools::PotrfRecipe, double> workload;
  workload.prepare({.n = 160, .count = std::ssize(listed)});
  const Results<double> residuals(listed.size(), false);
  const auto work = [&] {
    const auto l = workload.operands().a.with_orders(orders);
    potrf(workload.inputs().a.with_orders(orders), l, workload.operands().info,
          {.stream = stream, .choice = "composed"});
    potrf_residual(workload.inputs().a.with_orders(orders), l, residuals, {.stream = stream});
  };
  const auto all_right_after = [&](auto start) {
    workload.restore();
    check_cuda(cudaDeviceSynchronize(), "restoring input");
    start();
    stream.wait();
    return std::ranges::all_of(residuals.values(), [](double error) { return error < 30; });
  };
  const auto graph = capture(stream, work);
  CHECK(all_right_after(work));
  CHECK(all_right_after([&] { check_cuda(cudaGraphLaunch(graph.get(), stream), "launching a graph"); }));
}
