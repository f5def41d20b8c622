// A factor may have any nonzero diagonal, as QR gives: every call treats it as L in A = L L^H.
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("every call that takes a factor accepts a negative or complex diagonal", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 7, 14, 32, 70, 150} : std::vector{6, 34}) {
    Data<T> data(Size{n, 1 + n % 2, n < 32 ? 3 : 1});
    for (int col = 0; col < n; ++col) {
      T turn = col % 3 == 1 ? 1 : -1;
      if constexpr (ComplexScalar<T>) turn *= col % 4 == 0 ? T(0, 1) : T(cuda::std::polar(1.0, col % 4 - 1.0));
      for (int e = 0; e < data.l.count * n; ++e) data.l(e / n, e % n, col) *= turn;
    }
    for_each_subject<T>([&](const Subject<T>& subject) {
      if (subject.signature.l != Use::read && subject.signature.l != Use::updated) return;
      for_each_choice(subject, data, both_factor_triangles[n % 4 / 2], [](Trial<T>& trial) { trial.checked_result(); });
    });
  }
}
