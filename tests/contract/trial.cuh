// Runs any operation on test matrices, so that each promise is written once.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/host_judge.hpp"
#include "ops/recipes.cuh"
#include "support/solve.cuh"
#include "support/tridiagonal.cuh"

namespace batchol::test {

using tools::Operands;
using tools::Reals;
using tools::Use;

/// A recipe without its type, so that a promise is compiled once for all operations.
template <Scalar T>
struct Subject {
  std::string name;
  tools::Signature signature;
  std::span<const std::string_view> choices;
  /// On the GPU, and on the host.
  std::array<void (*)(const Operands<T>&, const Options&), 2> run;
  std::array<std::size_t (*)(const Operands<T>&, const Options&), 2> workspace_size;
  Explanation (*explain)(const Operands<T>&, const Options&);
  bool (*is_right)(HostJudge<T>&, const tools::Inputs<T>&, const Operands<T>&);

  [[nodiscard]] bool factors() const { return signature.factors(); }
  [[nodiscard]] bool has_rhs() const { return signature.b != Use::none; }
};

template <Scalar T>
std::vector<Subject<T>> subjects() {
  std::vector<Subject<T>> all;
  tools::for_each_recipe([&]<class R>(R) {
    all.push_back({std::string(R::Op::name),
                   R::signature,
                   detail::spellings(candidates<typename R::Op, T>()),
                   {tools::run<R, Automatic, T>, tools::run<R, Host, T>},
                   {tools::workspace_size<R, Automatic, T>, tools::workspace_size<R, Host, T>},
                   tools::explain<R, Automatic, T>,
                   R::template is_right<HostJudge<T>, T>});
  });
  return all;
}

/// Matrices, their factors and right-hand sides. A call is given those that it takes.
template <Scalar T>
struct Data {
  Data(const Matrices<T>& matrices, int nrhs, int count)
      : a(matrices),
        l(factors_of(a)),
        b(noise_batch<T>({.n = a.n, .count = count, .cols = nrhs})),
        x(noise_batch<T>({.n = a.n, .count = count})) {}
  explicit Data(const Matrices<T>& matrices, int nrhs = 2) : Data(matrices, nrhs, matrices.count) {}
  /// For the calls that take none.
  static constexpr struct WithoutFactors {
  } without_factors = {};
  Data(const Matrices<T>& matrices, int nrhs, WithoutFactors /*tag*/)
      : a(matrices), l(matrices), b(noise_batch<T>({.n = a.n, .count = a.count, .cols = nrhs})), x(matrices) {}
  /// Covariances, with `size.cols` right-hand sides.
  explicit Data(Size size) : Data(spd_batch<T>({.n = size.n, .count = size.count}), size.cols) {}

  [[nodiscard]] Data only(const std::vector<int>& items) const {
    Data part = *this;
    for (auto member : {&Data::a, &Data::l, &Data::b, &Data::x}) part.*member = items_of(this->*member, items);
    return part;
  }

  Matrices<T> a, l, b, x;
  /// The diagonal blocks of a call that takes them. Any matrix is block tridiagonal with one, and if its order is even
  /// with two.
  int blocks = a.n > 4 && a.n % 2 == 0 ? 2 : 1;
};

/// The operands after a call.
template <Scalar T>
struct Outcome {
  Matrices<T> a, l, b;
  std::vector<int> info;
  std::vector<double> reals;
  /// The real results for each item.
  int columns;
  Matrices<T> w;
  std::vector<int> pivots;
  /// Only if it is written.
  Matrices<T> x;

  /// The bytes of all that belongs to one item.
  [[nodiscard]] std::string bits(int item) const {
    std::string bytes;
    const auto append = [&](const auto& all, int count) {
      const std::size_t each = all.size() / count;
      bytes.append(reinterpret_cast<const char*>(all.data() + item * each), each * sizeof(all[0]));
    };
    for (const Matrices<T>* batch : {&a, &l, &b, &w, &x}) append(batch->elements, b.count);
    append(info, b.count);
    append(reals, b.count);
    append(pivots, b.count);
    return bytes;
  }
};

/// One operation's operands in memory, and one choice to run on them.
template <Scalar T>
class Trial {
 public:
  Trial(const Subject<T>& subject, const Data<T>& data, std::string_view choice, const Storages& storages = {})
      : subject_(subject),
        data_(data),
        choice_(choice),
        uplo_(storages.first.uplo),
        columns_(subject.signature.reals == Reals::per_column ? data.b.cols : 1),
        blocks_(subject.signature.in_blocks() ? data.blocks : 1),
        a_(operand(subject.signature.a, data.a, storages.first)),
        l_(operand(subject.signature.l, data.l, factor_storage(subject, storages))),
        b_(operand(subject.signature.b, data.b, rhs_storage(storages))),
        x_(operand(subject.signature.x, subject.signature.in_blocks() ? matrix_in(data) : data.x,
                   x_storage(subject, storages))),
        w_(operand(subject.signature.w, subject.has_rhs() ? data.b : data.x, rhs_storage(storages))),
        pivots_(subject.signature.pivots != Use::none ? data.a.n * data.a.count : 0, on_host()),
        info_(data.a.count, on_host()),
        reals_(subject.signature.weighted ? weights() : Results<double>(data.b.count * columns_, on_host())) {}

  [[nodiscard]] std::string_view choice() const { return choice_; }
  [[nodiscard]] bool on_host() const { return choice_ == Host::name; }
  [[nodiscard]] Operands<T> operands() {
    return {a_.view(), l_.view(), b_.view(),     info_.get(), reals_.get(),
            x_.view(), w_.view(), pivots_.get(), info_.get(), blocks_};
  }
  [[nodiscard]] Options options() const { return {.uplo = uplo_, .choice = choice_}; }

  void run(const Operands<T>& given, const Options& with) const { subject_.run[on_host() ? 1 : 0](given, with); }
  void run(const Options& with) { run(operands(), with); }
  [[nodiscard]] std::size_t workspace_size(const Options& with) {
    return subject_.workspace_size[on_host() ? 1 : 0](operands(), with);
  }

  /// Whether nothing at all has been written.
  [[nodiscard]] bool untouched() {
    return a_.untouched() && l_.untouched() && b_.untouched() && x_.untouched() && w_.untouched() &&
           pivots_.untouched() && info_.untouched() && reals_.untouched();
  }

  void restore() const {
    for (const Stored<T>* each : {&a_, &l_, &b_, &x_, &w_}) each->restore();
    info_.restore();
    pivots_.restore();
    reals_.restore();
  }

  /// Also checks promise 3: nothing is written but the triangles and the arrays that the call is to write.
  Outcome<T> outcome() {
    const auto fetch = [](Stored<T>& given, Use use) {
      if (use == Use::none || use == Use::read) CHECK(given.untouched());
      return given.result().l;
    };
    const tools::Signature& takes = subject_.signature;
    const Matrices<T> x = fetch(x_, takes.x);
    Outcome<T> after = {fetch(a_, takes.a), fetch(l_, takes.l), fetch(b_, takes.b),
                        info_.values(),     reals_.values(),    columns_,
                        fetch(w_, takes.w), pivots_.values(),   takes.x == Use::written ? x : Matrices<T>({.n = 0})};
    if (blocks_ == 1) return after;
    const auto join = [&](Matrices<T>& parts, Part which) {
      Matrices<T> whole({.n = parts.n * blocks_,
                         .count = data_.a.count,
                         .cols = which == Part::block_rows ? parts.cols : parts.n * blocks_});
      put_blocks(whole, parts, which, blocks_);
      parts = whole;
    };
    join(after.a, takes.a.part);
    join(after.l, takes.l.part);
    join(after.b, takes.b.part);
    put_blocks(matrix_in(after), x, takes.x.part, blocks_);
    return after;
  }

  Outcome<T> result() {
    run(options());
    return outcome();
  }

  /// Checks that an item has succeeded, and that its results are right.
  void check(Outcome<T>& after, int item) const {
    CAPTURE(item);
    if (subject_.signature.info) CHECK(after.info[data_.a.count == 1 ? 0 : item] == 0);
    HostJudge<T> judge = {item, columns_};
    CHECK(subject_.is_right(judge, {data_.a.view(), data_.l.view(), data_.b.view(), data_.x.view()},
                            {after.a.view(), after.l.view(), after.b.view(), after.info.data(), after.reals.data(),
                             after.x.view(), after.w.view(), after.pivots.data(), after.info.data(), blocks_}));
  }

  /// Checks every item, or of many large ones every eleventh from the last.
  Outcome<T> checked(Outcome<T> after) const {
    const int step = data_.a.n > 100 && data_.b.count > 32 ? 11 : 1;
    for (int item = data_.b.count - 1; item >= 0; item -= step) check(after, item);
    return after;
  }

  Outcome<T> checked_result() { return checked(result()); }

 private:
  /// Transfers are most of a trial's time on a GPU, so it has only one `info`.
  [[nodiscard]] Stored<T> stored(const Matrices<T>& matrices, const Storage& storage) const {
    return {matrices, storage, on_host(), /*with_info=*/false};
  }

  [[nodiscard]] Results<double> weights() const {
    std::vector<double> all(data_.b.count * columns_);
    for (int e = 0; e < std::ssize(all); ++e) all[e] = tools::weight_of(e % columns_);
    return {all, on_host()};
  }

  /// A or L, whichever the call takes.
  [[nodiscard]] auto& matrix_in(auto& all) const { return subject_.signature.a != Use::none ? all.a : all.l; }

  /// It is empty if it is not used, and zeros if it is only written.
  [[nodiscard]] Stored<T> operand(tools::Takes takes, const Matrices<T>& whole, const Storage& storage) const {
    if (takes == Use::none) return stored(Matrices<T>({.n = 0, .count = whole.count, .cols = 0}), storage);
    if (takes == Use::written)
      return stored(Matrices<T>({.n = whole.n, .count = whole.count, .cols = whole.cols}), storage);
    return stored(takes.part == Part::whole ? whole : blocks_of(whole, takes.part, blocks_), storage);
  }

  static Storage x_storage(const Subject<T>& subject, const Storages& storages) {
    const bool is_square = subject.signature.in_blocks() || subject.signature.x == Use::written;
    if (subject.has_rhs() && !is_square) return rhs_storage({storages.second, storages.first});
    Storage storage = factor_storage(subject, storages, true);
    storage.whole = is_square;
    return storage;
  }

  /// A call that takes two triangles has them in different forms.
  static Storage factor_storage(const Subject<T>& subject, const Storages& storages, bool is_second = false) {
    Storage storage = is_second || subject.signature.a != Use::none ? storages.second : storages.first;
    storage.uplo = storages.first.uplo;
    return storage;
  }

  static Storage rhs_storage(const Storages& storages) {
    Storage storage = storages.second;
    storage.whole = true;
    storage.uplo = Uplo::lower;
    return storage;
  }

  const Subject<T>& subject_;
  const Data<T>& data_;
  std::string_view choice_;
  Uplo uplo_;
  int columns_, blocks_;
  Stored<T> a_, l_, b_, x_, w_;
  /// A rank takes the place of `info`.
  Results<int> pivots_, info_;
  Results<double> reals_;
};

/// Calls `test(subject)` for every operation. A failure names it.
template <Scalar T, class Test>
void for_each_subject(Test test) {
  for (const Subject<T>& subject : subjects<T>()) {
    INFO(subject.name, subject.signature.l == Use::written ? doctest::String(", out of place") : doctest::String());
    test(subject);
  }
}

/// Calls `test(trial)` for each choice that can run the data in that storage, `host` among them. A failure names the
/// choice, the shape and the storage. That the right choices can run is checked in limits.cu.
template <Scalar T, class Test>
void for_each_choice(const Subject<T>& subject, const Data<T>& data, const Storages& storages, Test test) {
  INFO("n = ", data.a.n, ", nrhs = ", data.b.cols, ", count = ", data.b.count, "; ", storages);
  const Options any = {.uplo = storages.first.uplo, .workspace = Workspace::max, .choice = "auto"};
  for (const auto choice : choices_in(subject.explain(Trial(subject, data, "auto", storages).operands(), any))) {
    CAPTURE(choice);
    Trial trial(subject, data, choice, storages);
    test(trial);
  }
}

/// Every operation, with every choice, gives the right results.
template <Scalar T>
void check_all(const Data<T>& data, const std::vector<Storages>& forms) {
  for_each_subject<T>([&](const Subject<T>& subject) {
    if (data.a.count != data.b.count && !subject.signature.shares_factor()) return;
    for (const Storages& storages : forms) {
      for_each_choice(subject, data, storages, [](Trial<T>& trial) { trial.checked_result(); });
    }
  });
}

}  // namespace batchol::test
