// Promise 6: all work goes on the given stream, with no synchronisation, from any thread, and into graphs.
#include <algorithm>
#include <thread>
#include <vector>

#include "contract/ranges.hpp"
#include "contract/trial.cuh"
#include "gpu/stream_tools.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

template <Scalar T>
Options on_stream(const Trial<T>& trial, cudaStream_t stream) {
  Options options = trial.options();
  options.stream = stream;
  return options;
}

}  // namespace

// This case comes first in the file, and the file runs alone, so that it holds each kernel's first call.
TEST_CASE_TEMPLATE("a call can be captured in a graph, the first one too, and replayed", T, ALL_SCALARS) {
  const Stream stream;
  const Data<T> large(Size{150, 2, 2});
  for_each_subject<T>([&](const Subject<T>& subject) {
    std::vector<std::string_view> pins = {"auto"};
    pins.insert(pins.end(), subject.choices.begin(), subject.choices.end());
    for (const auto pin : pins) {
      CAPTURE(pin);
      const std::vector<Range> families = ranges_of(subject.name, subject.choices[0]);
      const auto range = std::ranges::find(families, detail::family_of(pin), &Range::family);
      const int largest = range != families.end() ? range->largest[detail::for_scalar<T>(0, 1, 2, 3)] : any_order;
      if (largest == 0) continue;  // it is for mixed sizes
      const Data<T> small(Size{std::min(largest, 6), 3, 2});
      Trial trial(subject, largest < large.a.n ? small : large, pin);
      const auto call = [&] { trial.run(on_stream(trial, stream)); };
      if (pin == Vendor::name) {
        capture(stream, [&] { check_rejected("cannot be captured", call); });
        continue;
      }
      const auto graph = capture(stream, call);
      CHECK(trial.untouched());
      const auto replay = [&] {
        trial.restore();
        check_cuda(cudaGraphLaunch(graph.get(), stream), "launching a graph");
        stream.wait();
        return trial.outcome();
      };
      const Outcome<T> first = trial.checked(replay());
      CHECK((replay().bits(1) == first.bits(1)));
    }
  });
}

TEST_CASE_TEMPLATE("work goes on the given stream alone, and the host does not wait", T, ALL_SCALARS) {
  const Stream stream;
  for (const Size size : {Size{8, 3, 2}, Size{300, 1, 2}}) {
    const Data<T> data(size);
    for_each_subject<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
        if (trial.on_host()) return;
        const std::string plain = trial.result().bits(0);  // which also loads the code: that may wait for the GPU
        trial.restore();
        {
          const Gate busy(stream);
          trial.run(on_stream(trial, stream));
          CHECK(trial.untouched());
          CHECK(busy.closed());
        }
        CHECK((trial.outcome().bits(0) == plain));

        trial.restore();
        {
          const Gate busy(cudaStreamLegacy);
          trial.run(on_stream(trial, stream));
          stream.wait();
          CHECK(busy.closed());
        }
        CHECK((trial.outcome().bits(0) == plain));
      });
    });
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
      const Data<T> data(Size{8 + 22 * t, 2, 2});
      for_each_subject<T>([&](const Subject<T>& subject) {
        for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
          trial.run(on_stream(trial, stream));
          stream.wait();
          trial.checked(trial.outcome());
        });
      });
    });
  }
}

TEST_CASE_TEMPLATE("a call succeeds while another thread captures in global mode, and so does that capture", T,
                   ALL_SCALARS) {
  const Stream own;
  const Stream captured;
  for (const Size size : {Size{8, 3, 2}, Size{140, 2, 2}}) {
    const Data<T> data(size);
    for_each_subject<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
        capture(captured, [&] { const std::jthread other([&] { CHECK_NOTHROW(trial.run(on_stream(trial, own))); }); });
        own.wait();
        trial.checked(trial.outcome());
      });
    });
  }
}
