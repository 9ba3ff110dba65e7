#pragma once

#include <array>
#include <cstddef>

namespace tephra::emulator {

/// A function with a stack of its own, which runs only between resume() and its next yield().
class Fiber {
public:
    /// `body` must never return.
    explicit Fiber(void (*body)());
    ~Fiber();
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    void resume();

    /// Returns from the resume() that is running the calling fiber.
    static void yield();

private:
    struct Context {
        std::array<void*, 5> registers{};  // as __builtin_setjmp wants them
        const void* stack = nullptr;
        std::size_t stack_bytes = 0;
        void* sanitizer_frames = nullptr;
    };

    static void start();
    static void jump(Context& target);
    void enter();

    static Fiber* running_;

    void (*body_)();
    void* mapping_;
    Fiber* outer_ = nullptr;  ///< the one that resumed it, if a fiber did
    bool started_ = false;
    Context own_;
    Context caller_;
};

}  // namespace tephra::emulator
