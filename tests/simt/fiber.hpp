// A function with a stack of its own, which runs in turn with others on one thread.
#pragma once

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace simt {

class Fiber {
 public:
  /// Stands for the thread's own stack.
  Fiber() = default;
  /// `entry` must neither return nor throw. AddressSanitizer then need not know of the switches.
  explicit Fiber(void (*entry)());
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// This one, which is running, stops until another switches back to it.
  void switch_to(const Fiber& next);

 private:
  void* stack_ = nullptr;
#ifdef __x86_64__
  void* stack_pointer_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace simt
