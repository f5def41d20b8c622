// The promises for block tridiagonal systems of many blocks, which the dense matrices of the other files cannot be.
#include <string>
#include <vector>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// `size.n` is the order of a block.
template <Scalar T>
Data<T> systems(Size size, int blocks) {
  Data<T> data(tridiagonal_batch<T>(size, blocks), size.cols);
  data.blocks = blocks;
  return data;
}

template <Scalar T, class Test>
void for_each_tridiagonal_choice(const Data<T>& data, const Storages& storages, Test test) {
  CAPTURE(data.blocks);
  for_each_subject<T>([&](const Subject<T>& subject) {
    if (subject.signature.in_blocks())
      for_each_choice(subject, data, storages, [&](Trial<T>& trial) { test(subject, trial); });
  });
}

TEST_CASE_TEMPLATE("block tridiagonal results are the dense ones, for any number of blocks", T, ALL_SCALARS) {
  std::vector<std::pair<Size, int>> shapes = {{{1, 2, 1}, 13}, {{3, 1, 9}, 8},  {{9, 2, 2}, 3}, {{17, 1, 1}, 4},
                                              {{2, 1, 8}, 7},  {{16, 3, 1}, 2}, {{6, 5, 3}, 3}};
  if (on_gpu)
    shapes.insert(shapes.end(),
                  {{{12, 5, 1}, 33}, {{48, 2, 3}, 6}, {{33, 3, 140}, 5}, {{150, 2, 2}, 5}, {{1, 3, 1}, 300}});
  for (std::size_t k = 0; k < shapes.size(); ++k) {
    const Data<T> data = systems<T>(shapes[k].first, shapes[k].second);
    for_each_tridiagonal_choice(
        data, k % 5 < 4 ? odd_storages[k % 5] : Storages{{.interleaved = true}, {.gap = 1, .interleaved = true}},
        [&](const Subject<T>& subject, Trial<T>& trial) {
          const Outcome<T> after = trial.checked_result();
          for (std::size_t e = 0; subject.factors() && e < data.l.elements.size(); ++e) {
            if (!(cuda::std::abs(after.a.elements[e] - data.l.elements[e]) < 1e4 * roundoff<T>))
              FAIL("the factor differs from potrf's at ", e);
          }
        });
  }
}

TEST_CASE_TEMPLATE("the log-determinant and the inverse follow every elimination that the solve may choose", T,
                   ALL_SCALARS) {
  std::vector<std::pair<Size, int>> shapes = {{{2, 3, 1}, 13}, {{5, 2, 1}, 8}, {{33, 1, 1}, is_slow<T> ? 3 : 5}};
  if (on_gpu) shapes.insert(shapes.end(), {{{3, 2, 1}, 300}, {{32, 3, 1}, 7}, {{70, 2, 1}, 6}});
  for (const auto& [size, blocks] : shapes) {
    const Data<T> data = systems<T>(size, blocks);
    for (const char* const elimination : {"cta", "cyclic", "composed_cyclic"}) {
      if (size.n > 48 && std::string_view(elimination) == Cyclic::name) continue;
      INFO(std::string(elimination), ", n = ", size.n, ", blocks = ", blocks);
      const ScopedVariable pin("BATCHOL_BLOCK_TRIDIAGONAL_POSV_CHOICE", elimination);
      for_each_subject<T>([&](const Subject<T>& subject) {
        if (!subject.signature.in_blocks() || subject.choices.size() > 1) return;
        Trial trial(subject, data, "auto", odd_storages[blocks % 4]);
        Options options = trial.options();
        options.workspace = blocks == 13 ? Workspace::min : Workspace::standard;
        const std::size_t bytes = trial.workspace_size(options);
        const Results<std::byte> scratch(bytes + 1, false);
        options.scratch = Scratch(scratch.get() + 1, bytes);
        trial.run(options);
        trial.checked(trial.outcome());
      });
    }
  }
}

TEST_CASE("the largest blocks that fit on chip are right, and so are blocks of several tiles") {
  for (const int n : on_gpu ? std::vector{104, 136, 184, 190} : std::vector{66}) {
    for_each_tridiagonal_choice(systems<float>({n, 1, 8}, 3), {},
                                [](auto&, Trial<float>& trial) { trial.checked_result(); });
  }
}

TEST_CASE_TEMPLATE("a system gets the same bits in a crowd, whose walks have one front", T, float, tools::Complex64) {
  // Seven walks with two such fronts fill a multiprocessor.
  const Data<T> crowd = systems<T>({RealScalar<T> ? 41 : 17, on_gpu ? 1000 : 15, 2}, 3);
  const int last = crowd.a.count - 1;
  for_each_subject<T>([&](const Subject<T>& subject) {
    if (!subject.signature.in_blocks() || subject.choices.size() == 1) return;
    const Outcome<T> alone = Trial(subject, crowd.only({last}), "cta").checked_result();
    CHECK((Trial(subject, crowd, "cta").result().bits(last) == alone.bits(0)));
  });
}

TEST_CASE_TEMPLATE("a system's failure counts its rows, keeps its right-hand sides, and disturbs no other", T,
                   ALL_SCALARS) {
  constexpr int n = 3;
  constexpr int blocks = 6;
  const Data<T> healthy = systems<T>({n, 4, 2}, blocks);
  Data<T> spoilt = healthy;
  spoilt.a(0, 1, 1) = spoilt.a(2, 16, 16) = -1;
  spoilt.a(3, 10, 7) = not_a_number<T>;
  for_each_tridiagonal_choice(spoilt, {}, [&](const Subject<T>& subject, Trial<T>& trial) {
    if (!subject.signature.info) return;
    const Outcome<T> after = trial.result();
    CHECK((after.bits(1) == Trial(subject, healthy, trial.choice()).result().bits(1)));
    CHECK(after.info == std::vector{2, 0, 17, 11});
    if (subject.factors()) check_factors(spoilt.a, {after.a, after.info}, {2, 0, 17, 11});
    if (subject.has_rhs()) CHECK(items_of(after.b, {0, 2, 3}).elements == items_of(spoilt.b, {0, 2, 3}).elements);
  });
}

TEST_CASE("a system gets the same bits however its tasks are scheduled, and in the least scratch") {
  const Data<double> data = systems<double>({2, on_gpu ? 40 : 3, 2}, on_gpu ? 100 : 11);
  for_each_tridiagonal_choice(data, {}, [&](auto&, Trial<double>& trial) {
    if (trial.on_host()) return;
    const Outcome<double> first = trial.result();
    for (const Workspace workspace : {Workspace::min, Workspace::max}) {
      trial.restore();
      Options options = {.workspace = workspace, .choice = trial.choice()};
      const std::size_t bytes = trial.workspace_size(options);
      const Results<std::byte> scratch(bytes + 1, false);
      options.scratch = Scratch(scratch.get() + 1, bytes);
      trial.run(options);
      const Outcome<double> again = trial.outcome();
      for (int system = 0; system < data.a.count; ++system) CHECK((again.bits(system) == first.bits(system)));
    }
  });
}

TEST_CASE_TEMPLATE("one long system is reduced on chip, for as many right-hand sides as that takes", T, ALL_SCALARS) {
  constexpr int n = 6;
  constexpr int blocks = 200;
  for (int nrhs = 1; nrhs <= 8; ++nrhs) {
    CAPTURE(nrhs);
    const Batch<T> b = col_major(static_cast<T*>(nullptr), {.rows = n, .cols = nrhs, .count = blocks});
    CHECK(block_tridiagonal_posv_explain(shape_only<T>(n, blocks), shape_only<T>(n, blocks - 1), b, blocks, nullptr)
              .choice == "cyclic");
  }
}

TEST_CASE_TEMPLATE("a few long systems are scanned, and many are walked", T, ALL_SCALARS) {
  constexpr int n = 6;
  constexpr int blocks = 20'000;
  for (const int systems : {1, 2000}) {
    const Batch<T> d = shape_only<T>(n, systems * blocks);
    const Batch<T> e = shape_only<T>(n, systems * (blocks - 1));
    const Batch<T> b = d.block(0, 0, n, 1);
    CHECK((block_tridiagonal_potrf_explain(d, e, blocks, nullptr).choice == Scan::name) == (systems == 1));
    CHECK((block_tridiagonal_potrs_explain(d, e, b, blocks).choice == Scan::name) == (systems == 1));
  }
}

TEST_CASE("blocks that do not make systems are refused") {
  std::vector<float> memory(100);
  std::vector<int> orders(6);
  const auto view = [&](int first, int rows, int cols, int count) {
    return col_major(memory.data() + first, {.rows = rows, .cols = cols, .count = count});
  };
  const Batch<float> d = view(0, 2, 2, 6);
  const Batch<float> e = view(30, 2, 2, 4);
  const Batch<float> b = view(60, 2, 1, 6);
  const auto rejected = [&](std::string_view cause, Batch<float> diagonal, Batch<float> beside, Batch<float> rhs,
                            std::int64_t blocks) {
    check_rejected(cause, [&] { block_tridiagonal_posv<Host>(diagonal, beside, rhs, blocks, orders.data()); });
  };
  rejected("blocks is 0; expected 1 to ", d, e, b, 0);
  rejected("blocks is 2147483648; expected 1 to ", d, e, b, std::int64_t{1} << 31);
  rejected("d has 6 items; expected a multiple of blocks, 4", d, e, b, 4);
  rejected("e has 4 items; expected 3", d, e, b, 2);
  rejected("e has 3 rows; expected 2", d, view(30, 3, 2, 4), b, 3);
  rejected("e has 1 cols; expected 2", d, view(30, 2, 1, 4), b, 3);
  rejected("b has 2 items; expected 6", d, e, view(60, 2, 1, 2), 3);
  rejected("e (64 bytes) overlaps d", d, view(20, 2, 2, 4), b, 3);
  rejected("e is written, but with stride 0", d,
           col_major(memory.data() + 30, {.rows = 2, .cols = 2, .count = 4, .stride = 0}), b, 3);
  rejected("d has mixed sizes", d.with_orders(orders.data()), e, b, 3);
  CHECK(memory == std::vector<float>(100));
}

}  // namespace
