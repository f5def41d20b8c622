#include "fiber.hpp"

#include <cstddef>
#include <new>

#include <sys/mman.h>

namespace simt {
namespace {

constexpr std::size_t stack_bytes = std::size_t{320} << 10;

void* new_stack() {
  void* const stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  return stack;
}

/// The lanes of a warp are all at the same depth. With stacks of one length they would compete for one set of the
/// cache.
std::size_t staggered_bytes() {
  static std::size_t count = 0;
  return stack_bytes - count++ % 64 * 576;
}

}  // namespace

Fiber::~Fiber() {
  if (stack_ != nullptr) munmap(stack_, stack_bytes);
}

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

Fiber::Fiber(void (*entry)()) : stack_(new_stack()) {
  // Six registers to pop, the address to return to, and an empty slot that aligns the stack as after a call.
  auto* top = reinterpret_cast<void**>(static_cast<std::byte*>(stack_) + staggered_bytes());
  top[-2] = reinterpret_cast<void*>(entry);
  stack_pointer_ = static_cast<void*>(top - 8);
}

void Fiber::switch_to(const Fiber& next) { simt_switch_stack(&stack_pointer_, next.stack_pointer_); }

#else

Fiber::Fiber(void (*entry)()) : stack_(new_stack()) {
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack_;
  context_.uc_stack.ss_size = staggered_bytes();
  makecontext(&context_, entry, 0);
}

void Fiber::switch_to(const Fiber& next) { swapcontext(&context_, &next.context_); }

#endif

}  // namespace simt
