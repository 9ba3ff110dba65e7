#pragma once

namespace tephra::test {

/// While it lives, one of this thread's allocations fails: one by `new`, or one that the emulated
/// back end is asked for.
class AllocationFailure {
public:
    explicit AllocationFailure(int successes_before);
    ~AllocationFailure();
    AllocationFailure(const AllocationFailure&) = delete;
    AllocationFailure& operator=(const AllocationFailure&) = delete;

    [[nodiscard]] static bool has_struck();

    /// For allocators: counts an allocation, and says whether it is the one.
    static bool strikes();

    /// Exempts allocations that are the test's or the emulator's own business.
    class Pause {
    public:
        Pause();
        ~Pause();
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
    };
};

}  // namespace tephra::test
