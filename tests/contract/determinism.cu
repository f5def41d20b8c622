// Promise 5: the same bits every time, wherever an item stands.
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("the same call gives the same bits", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{20, 70, 600} : std::vector{20, is_slow<T> ? 36 : 70}) {
    const Data<T> data(Size{n, on_gpu ? 2 : 1, 3});
    for_each_subject<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
        if (trial.on_host() && n > 100) return;  // it is slow, and has nothing that could vary
        const Outcome<T> first = trial.result();
        const Outcome<T> second = Trial(subject, data, trial.choice()).result();
        for (int item = 0; item < data.a.count; ++item) CHECK((first.bits(item) == second.bits(item)));
      });
    });
  }
}

TEST_CASE_TEMPLATE("an item's bits do not depend on its position, its neighbours or the count", T, ALL_SCALARS) {
  // The counts are large enough that `Cta` gives each matrix fewer warps than it gives one alone.
  for (const Size size :
       {Size{3, on_gpu ? 700 : 35, 1}, Size{17, on_gpu ? 37 : 5, 8}, Size{is_slow<T> ? 33 : 49, on_gpu ? 600 : 3, 2}}) {
    const Data<T> two(Size{size.n, 2, size.cols});
    std::vector<int> items(size.count);
    const std::vector positions = {1, size.count / 2, size.count - 1};
    for (const int position : positions) items[position] = 1;
    const Data<T> one = two.only({1});
    const Data<T> many = two.only(items);
    for_each_subject<T>([&](const Subject<T>& subject) {
      for_each_choice(subject, many, {}, [&](Trial<T>& trial) {
        if (trial.choice() == Vendor::name || (trial.on_host() && size.n > 20))
          return;  // the promise is for native choices
        const Outcome<T> among_others = trial.result();
        const Outcome<T> alone = Trial(subject, one, trial.choice()).result();
        for (const int position : positions) CHECK((among_others.bits(position) == alone.bits(0)));
      });
    });
  }
}
