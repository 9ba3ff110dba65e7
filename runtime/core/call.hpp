// Which public function is running: for error reports, the log and profilers.
#pragma once

namespace tephra {

/// A public function and, if its macro tells us, the place that called it.
struct Call {
    const char* routine;
    const char* function = nullptr;
    const char* file = nullptr;
    int line = 0;
};

/// Marks the public function that this thread is in. Of nested ones the outermost counts. In a
/// CUDA build it is also an NVTX range of that name, in the domain Tephra.
class RunningCall {
public:
    explicit RunningCall(const char* routine) noexcept;
    ~RunningCall();
    RunningCall(const RunningCall&) = delete;
    RunningCall& operator=(const RunningCall&) = delete;

    static const char* routine();

    /// Counts this thread's calls.
    static unsigned long number();

    /// Gives a code to this thread's innermost call, if it is in one that has none yet.
    static void fail(int code) noexcept;

    /// That code, or 0.
    [[nodiscard]] int failure() const { return failure_; }

private:
    RunningCall* outer_;
    int failure_ = 0;
};

}  // namespace tephra
