// A thread of control with its own stack, switched by hand.
#pragma once

#include <cstddef>
#include <memory>

namespace simt {

class Fiber {
 public:
  /// `entry` starts at the first `resume`, and never returns.
  explicit Fiber(void (*entry)());
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Runs the fiber until it calls `suspend`.
  void resume();

  /// Returns from the running fiber to the `resume` that ran it.
  static void suspend();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace simt
