#include "fiber.hpp"

#include <cstdlib>
#include <new>

#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

// Weak, because a program without AddressSanitizer links this file too, though it runs no fiber.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace simt {
namespace {

constexpr std::size_t stack_bytes = std::size_t{256} << 10;

#ifdef __x86_64__

// `swapcontext` makes a system call, which would be most of the time of a shuffle.
extern "C" void simt_switch_stack(void** save, void* load);
asm(R"(
  .text
simt_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)");

struct Context {
  void* stack_pointer = nullptr;

  /// Six registers to pop, the address to return to, and an empty slot that aligns the stack as after a call.
  void prepare(void* stack, void (*start)()) {
    auto* top = reinterpret_cast<void**>(static_cast<std::byte*>(stack) + stack_bytes);
    top[-2] = reinterpret_cast<void*>(start);
    stack_pointer = static_cast<void*>(top - 8);
  }
  void switch_to(const Context& other) { simt_switch_stack(&stack_pointer, other.stack_pointer); }
};

#else

struct Context {
  ucontext_t context{};

  void prepare(void* stack, void (*start)()) {
    getcontext(&context);
    context.uc_stack.ss_sp = stack;
    context.uc_stack.ss_size = stack_bytes;
    makecontext(&context, start, 0);
  }
  void switch_to(const Context& other) { swapcontext(&context, &other.context); }
};

#endif

}  // namespace

struct Fiber::State {
  static inline State* running = nullptr;

  void (*entry)() = nullptr;
  void* stack = nullptr;
  Context own, caller;
  const void* caller_stack = nullptr;
  std::size_t caller_stack_bytes = 0;

  /// AddressSanitizer is told of every switch, so that it knows whose stack is in use.
  static void arrive(void* fake_stack) {
    __sanitizer_finish_switch_fiber(fake_stack, &running->caller_stack, &running->caller_stack_bytes);
  }
};

Fiber::Fiber(void (*entry)()) : state_(std::make_unique<State>()) {
  state_->entry = entry;
  state_->stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (state_->stack == MAP_FAILED) throw std::bad_alloc();
  state_->own.prepare(state_->stack, [] {
    State::arrive(nullptr);
    State::running->entry();
    std::abort();
  });
}

Fiber::~Fiber() { munmap(state_->stack, stack_bytes); }

void Fiber::resume() {
  State::running = state_.get();
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, state_->stack, stack_bytes);
  state_->caller.switch_to(state_->own);
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::suspend() {
  State& state = *State::running;
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, state.caller_stack, state.caller_stack_bytes);
  state.own.switch_to(state.caller);
  State::arrive(fake_stack);
}

}  // namespace simt
