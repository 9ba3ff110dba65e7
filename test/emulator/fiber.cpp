// A fiber is entered once through makecontext. Later switches use the compiler's own setjmp and
// longjmp, because swapcontext makes a system call each time, and a shuffle is 64 switches.

#include "test/emulator/fiber.hpp"

#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <new>
#include <utility>

#define TEPHRA_SWITCHES_STACKS [[gnu::noinline, gnu::no_sanitize_address]]

namespace tephra::emulator {
namespace {

constexpr std::size_t guard_bytes = std::size_t{64} << 10;
constexpr std::size_t stack_bytes = std::size_t{256} << 10;

}  // namespace

Fiber* Fiber::running_ = nullptr;

Fiber::Fiber(void (*body)())
    : body_(body),
      mapping_(mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)) {
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    mprotect(mapping_, guard_bytes, PROT_NONE);
    own_.stack = static_cast<char*>(mapping_) + guard_bytes;
    own_.stack_bytes = stack_bytes;
}

Fiber::~Fiber() {
    __asan_unpoison_memory_region(own_.stack, own_.stack_bytes);  // its frames never returned
    munmap(mapping_, guard_bytes + stack_bytes);
}

TEPHRA_SWITCHES_STACKS void Fiber::jump(Context& target) {
    __builtin_longjmp(target.registers.data(), 1);
}

TEPHRA_SWITCHES_STACKS void Fiber::start() {
    Context& caller = running_->caller_;
    __sanitizer_finish_switch_fiber(nullptr, &caller.stack, &caller.stack_bytes);
    running_->body_();
}

TEPHRA_SWITCHES_STACKS void Fiber::enter() {
    if (started_) jump(own_);
    started_ = true;
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = static_cast<char*>(mapping_) + guard_bytes;
    context.uc_stack.ss_size = stack_bytes;
    context.uc_link = nullptr;
    makecontext(&context, start, 0);
    setcontext(&context);
}

TEPHRA_SWITCHES_STACKS void Fiber::resume() {
    outer_ = std::exchange(running_, this);
    __sanitizer_start_switch_fiber(&caller_.sanitizer_frames, own_.stack, own_.stack_bytes);
    if (__builtin_setjmp(caller_.registers.data()) == 0) enter();
    __sanitizer_finish_switch_fiber(running_->caller_.sanitizer_frames, nullptr, nullptr);
    running_ = running_->outer_;
}

TEPHRA_SWITCHES_STACKS void Fiber::yield() {
    Context& caller = running_->caller_;
    __sanitizer_start_switch_fiber(&running_->own_.sanitizer_frames, caller.stack,
                                   caller.stack_bytes);
    if (__builtin_setjmp(running_->own_.registers.data()) == 0) jump(caller);
    __sanitizer_finish_switch_fiber(running_->own_.sanitizer_frames, &running_->caller_.stack,
                                    &running_->caller_.stack_bytes);
}

}  // namespace tephra::emulator
