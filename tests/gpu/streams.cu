// Promise 6: all work goes on the given stream, with no synchronisation, from any thread, and into graphs.
#include <cstring>
#include <memory>
#include <thread>
#include <vector>

#include <batchol/batchol.cuh>

#include "common/potrf_workload.cuh"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;
using tools::check_cuda;

namespace {

class Stream {
 public:
  Stream() { check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream"); }
  ~Stream() { cudaStreamDestroy(stream_); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  operator cudaStream_t() const { return stream_; }
  void wait() const { check_cuda(cudaStreamSynchronize(stream_), "waiting for a stream"); }

 private:
  cudaStream_t stream_ = nullptr;
};

__global__ void spin(volatile int* state, long long most_cycles) {
  const long long start = clock64();
  while (state[0] == 0 && clock64() - start < most_cycles) continue;
  state[1] = 1;
}

/// Keeps a stream busy until it is opened, or for some seconds if something waits for it by mistake.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) : stream_(stream) {
    check_cuda(cudaMallocHost(&memory_, 2 * sizeof(int)), "allocating a flag");
    std::memset(memory_, 0, 2 * sizeof(int));
    launch<spin>("spin", {.blocks = 1, .threads = 1, .stream = stream}, state(), 4'000'000'000LL);
  }
  ~Gate() {
    state()[0] = 1;
    cudaStreamSynchronize(stream_);
    cudaFreeHost(memory_);
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  [[nodiscard]] bool closed() const { return state()[1] == 0; }

 private:
  [[nodiscard]] volatile int* state() const { return static_cast<int*>(memory_); }

  cudaStream_t stream_;
  void* memory_ = nullptr;
};

template <class Work>
auto capture(cudaStream_t stream, Work work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "beginning a capture");
  work();
  check_cuda(cudaStreamEndCapture(stream, &graph), "ending a capture");
  check_cuda(cudaGraphInstantiate(&instance, graph, 0), "instantiating a graph");
  cudaGraphDestroy(graph);
  return std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)>(instance, cudaGraphExecDestroy);
}

}  // namespace

// This case comes first in the file, and the file runs alone, so that it holds each kernel's first call.
TEST_CASE_TEMPLATE("a call can be captured in a graph, the first one too, and replayed", T, ALL_SCALARS) {
  const Stream stream;
  std::vector<std::string_view> pins = {"auto"};
  pins.insert(pins.end(), potrf_choices<T>().begin(), potrf_choices<T>().end());
  for (const auto pin : pins) {
    CAPTURE(pin);
    if (pin == Composed::name) continue;  // for mixed sizes; see the next case
    const auto a = spd_batch<T>({.n = pin == Tiny::name || pin == Thread::name ? 7 : 150, .count = 3});
    Stored stored(a, {});
    const auto call = [&] { potrf(stored.view(), stored.info(), {.stream = stream, .choice = pin}); };
    if (pin == Vendor::name) {
      capture(stream, [&] { check_rejected("cannot be captured", call); });
      continue;
    }
    const auto graph = capture(stream, call);
    CHECK(stored.untouched());
    const auto plain = factor(a, pin);
    for (int replay = 0; replay < 2; ++replay) {
      stored.restore();
      check_cuda(cudaGraphLaunch(graph.get(), stream), "launching a graph");
      stream.wait();
      const auto result = stored.result();
      CHECK(result.info == plain.info);
      CHECK(result.l.elements == plain.l.elements);
    }
  }
}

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
        const Options options = {.stream = where, .choice = "native"};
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
  tools::PotrfWorkload<double> workload;
  workload.prepare(160, std::ssize(listed), Uplo::lower);
  const Results<double> residuals(listed.size(), false);
  const auto work = [&] {
    const auto l = workload.matrices().with_orders(orders);
    potrf(workload.original().with_orders(orders), l, workload.info(), {.stream = stream, .choice = "composed"});
    potrf_residual(workload.original().with_orders(orders), l, residuals, {.stream = stream});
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

TEST_CASE_TEMPLATE("work goes on the given stream alone, and the host does not wait", T, ALL_SCALARS) {
  const Stream stream;
  for (const Size size : {Size{20, 3}, Size{300, 1}}) {
    const auto a = spd_batch<T>(size);
    for (const auto choice : gpu_choices<T>(size.n)) {
      CAPTURE(size.n);
      CAPTURE(choice);
      const auto plain = factor(a, choice);  // which also loads the code: that may wait for the GPU
      Stored stored(a, {});
      const auto call = [&] { potrf(stored.view(), stored.info(), {.stream = stream, .choice = choice}); };
      {
        const Gate busy(stream);
        call();
        CHECK(stored.untouched());
        CHECK(busy.closed());
      }
      CHECK(stored.result().l.elements == plain.l.elements);

      stored.restore();
      {
        const Gate busy(cudaStreamLegacy);
        call();
        stream.wait();
        CHECK(busy.closed());
      }
      CHECK(stored.result().l.elements == plain.l.elements);
    }
  }
}

TEST_CASE_TEMPLATE("host threads call at once, each on its own stream and on any GPU", T, ALL_SCALARS) {
  int gpus = 0;
  check_cuda(cudaGetDeviceCount(&gpus), "counting GPUs");
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int t = 0; t < 6; ++t) {
    threads.emplace_back([=] {
      cudaSetDevice(t % gpus);
      const Stream stream;
      const auto a = spd_batch<T>({.n = 20 + 26 * t, .count = 4});
      for (const auto choice : gpu_choices<T>(a.n)) {
        CAPTURE(choice);
        Stored stored(a, {});
        potrf(stored.view(), stored.info(), {.stream = stream, .choice = choice});
        stream.wait();
        check_factors(a, stored.result());
      }
    });
  }
}
