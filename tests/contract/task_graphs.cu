// Blocks, or warps, that share a matrix must wait for each other, in whatever order they run.
#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

bool is_task_graph(std::string_view choice) {
  const std::string_view family = detail::family_of(choice);
  return family == Dataflow<>::name || family == Wavefront<>::name || family == Cyclic::name ||
         family == WarpTasks::name;
}

}  // namespace

TEST_CASE("a task graph reports a late failure, wherever its warps stall") {
  constexpr int count = 40;
  Data<float> data(Size{64, count, 1});
  for (int item = 0; item < count; ++item) data.a(item, 40, 40) = data.l(item, 40, 40) = not_a_number<float>;
  for_each_subject<float>([&](const Subject<float>& subject) {
    if (!subject.signature.info) return;
    for (int item = 0; item < count; item += 2) {
      const Data<float> few = data.only({item, item + 1});
      for_each_choice(subject, few, {}, [&](Trial<float>& trial) {
        if (is_task_graph(trial.choice())) CHECK(trial.result().info == std::vector{41, 41});
      });
    }
  });
}

TEST_CASE("a task graph gives the same right bits, however its blocks are scheduled") {
  const Data<double> data(Size{on_gpu ? 1100 : 165, on_gpu ? 3 : 1, 3});
  for_each_subject<double>([&](const Subject<double>& subject) {
    if (subject.name == PotrfJitter::name || subject.signature.l == Use::written) return;
    for_each_choice(subject, data, {}, [&](Trial<double>& trial) {
      if (!is_task_graph(trial.choice())) return;
      Outcome<double> first = trial.result();
      trial.check(first, 0);
      for (int repeat = 0; repeat < 3; ++repeat) {
        trial.restore();
        const Outcome<double> again = trial.result();
        for (int item = 0; item < data.a.count; ++item) CHECK((again.bits(item) == first.bits(item)));
      }
    });
  });
}
