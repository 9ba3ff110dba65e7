// What OpenMP leaves to its caller: whether a team can be started at all, and its arithmetic.
#pragma once

#include <cfenv>
#include <thread>

namespace tephra::cpu {

/// As many as OpenMP is set to use, or fewer if this thread cannot start so many.
int usable_threads() noexcept;

/// The threads of one parallel region, which the thread that makes this leads.
class Team {
public:
    explicit Team(int items) noexcept;

    [[nodiscard]] int size() const { return size_; }

    /// While it lives, a thread rounds and flushes to zero as the leader does. Left alone, it would
    /// keep the modes that the leader had when the thread was started.
    class Seat {
    public:
        explicit Seat(const Team& team) noexcept;
        ~Seat();
        Seat(const Seat&) = delete;
        Seat& operator=(const Seat&) = delete;

    private:
        bool follows_;
        std::fenv_t own_{};
    };

private:
    int size_;
    std::thread::id leader_ = std::this_thread::get_id();
    std::fenv_t arithmetic_{};
};

}  // namespace tephra::cpu
