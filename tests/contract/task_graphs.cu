// Blocks that share a matrix must wait for each other, in whatever order they run.
#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE("a task graph gives the same right bits, however its blocks are scheduled") {
  const Data<double> data(Size{on_gpu ? 1100 : 165, on_gpu ? 3 : 1, 3});
  for_each_subject<double>([&](const Subject<double>& subject) {
    if (subject.name == PotrfJitter::name || subject.signature.l == Use::written) return;
    for_each_choice(subject, data, {}, [&](Trial<double>& trial) {
      const std::string_view family = detail::family_of(trial.choice());
      if (family != Dataflow<>::name && family != Wavefront<>::name) return;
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
