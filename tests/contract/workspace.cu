// Scratch: a call uses what `<op>_workspace_size` reports, at any alignment and whatever it holds.
#include <cstddef>
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("exactly the reported scratch is enough, and nothing around it is written", T, ALL_SCALARS) {
  constexpr std::size_t margin = 4099;  // odd, so that the scratch has no alignment
  constexpr std::byte poison{0xff};
  for (const Size size :
       on_gpu ? std::vector{Size{5, 9, 1}, Size{33, 4, 2}, Size{140, 2, 2}} : std::vector{Size{5, 3, 2}}) {
    const Data<T> data(size);
    for_each_subject<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, data, {}, [&](Trial<T>& standard) {
        for (const auto workspace : {Workspace::standard, Workspace::min, Workspace::max}) {
          CAPTURE(workspace);
          Trial trial(subject, data, standard.choice());
          Options options = trial.options();
          options.workspace = workspace;
          const std::size_t bytes = trial.workspace_size(options);
          const Results<std::byte> arena(std::vector(bytes + 2 * margin, poison), trial.on_host());
          options.scratch = Scratch(arena.get() + margin, bytes);
          CHECK(trial.workspace_size(options) == bytes);
          trial.run(options);
          trial.checked(trial.outcome());
          std::vector<std::byte> around = arena.values();
          around.erase(around.begin() + margin, around.end() - margin);
          CHECK(around == std::vector(2 * margin, poison));
          if (bytes == 0 && workspace == Workspace::standard &&
              standard.workspace_size({.workspace = Workspace::max, .choice = trial.choice()}) == 0)
            break;
        }
      });
    });
  }
}
