// potri and trtri.
#include <map>
#include <vector>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("a small exact inverse comes out exactly", T, ALL_SCALARS) {
  const auto l = copies_of<T>({{2}, {1, 2}});
  for_each_inverse(false, l, both_triangles, [](auto, const auto& result) {
    CHECK(result.l.elements == copies_of<T>({{5.0F / 16}, {-2.0F / 16, 4.0F / 16}}).elements);
  });
  if constexpr (ComplexScalar<T>) {
    for_each_inverse(true, copies_of<T>({{T(0, 2)}, {1, -1}}), both_triangles, [](auto, const auto& result) {
      CHECK(result.l.elements == copies_of<T>({{T(0, -0.5)}, {T(0, -0.5), -1}}).elements);
    });
  }
}

TEST_CASE_TEMPLATE("a singular or failed factor is reported and left alone, and harms no other", T, ALL_SCALARS) {
  for (const int n : {3, 40}) {
    auto l = factors_of(spd_batch<T>({.n = n, .count = 4}));
    l.assign(0, Matrices<T>({.n = n}));
    l(1, n - 1, n - 1) = 0;
    l(2, 1, 1) = not_a_number<T>;
    l(2, 2, 2) = 0;
    for (const bool triangle_only : {false, true}) {
      std::map<std::string_view, std::vector<T>> alone;
      for_each_inverse(triangle_only, items_of(l, {3}), {{}},
                       [&](auto choice, const auto& result) { alone[choice] = result.l.elements; });
      for_each_inverse(triangle_only, l, {{}}, [&](auto choice, const auto& result) {
        CHECK(result.info == std::vector{1, n, 2, 0});
        for (int item = 0; item < 3; ++item) CHECK(same_bits(result.l[item], l[item], n));
        CHECK(items_of(result.l, {3}).elements == alone[choice]);
      });
    }
  }
}

TEST_CASE_TEMPLATE("potri can write both triangles, as an exactly Hermitian matrix", T, ALL_SCALARS) {
  for (const int n : {7, 70}) {
    const auto a = spd_batch<T>({.n = n});
    const auto l = factors_of(a);
    for (const auto choice : choices_in(potri_explain(shape_only<T>(n), nullptr))) {
      CAPTURE(choice);
      Stored stored(l, {.layout = n < 32 ? Layout::row_major : Layout::col_major, .padding = 1, .whole = true},
                    choice == Host::name);
      with_policy(choice, Uplo::lower, [&]<class Policy>(PotriOptions options) {
        options.both_triangles = true;
        potri<Policy>(stored.view(), stored.info(), options);
      });
      const Dense x = dense(stored.result().l, 0);
      CHECK(x.elements == x.hermitian().elements);
      CHECK(inverse_error(dense(a, 0).hermitian(), x) / roundoff<T> < 30);
    }
  }
}

TEST_CASE_TEMPLATE("a unit diagonal is neither read nor written by trtri", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 7, 21, 70, 200} : std::vector{7, 42}) {
    const auto l = with_diagonal(factors_of(spd_batch<T>({.n = n})), T(1));
    for (const auto choice : choices_in(trtri_explain(shape_only<T>(n), nullptr))) {
      for (const Storage& storage : both_triangles) {
        INFO(choice, ", n = ", n, ", ", storage);
        Stored stored(with_diagonal(l, T(0)), storage, choice == Host::name);
        with_policy(choice, storage.uplo, [&]<class Policy>(TrtriOptions options) {
          options.unit_diagonal = true;
          trtri<Policy>(stored.view(), stored.info(), options);
        });
        const Factored<T> result = stored.result();
        CHECK(result.info == std::vector{0});
        CHECK(result.l.elements == with_diagonal(result.l, T(0)).elements);
        CHECK(inverse_error(dense(l, 0).lower(), dense(with_diagonal(result.l, T(1)), 0).lower()) / roundoff<T> < 30);
      }
    }
  }
}
