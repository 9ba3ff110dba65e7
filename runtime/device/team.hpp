// Threads that work on one pivot together: the first warp of a block, or its first few.
#pragma once

#include "runtime/device/group.hpp"

namespace tephra::device {

struct Team {
    int warps;
    int own_warp = warp();

    [[nodiscard]] TEPHRA_DEVICE int threads() const { return warps * warp_size; }

    TEPHRA_DEVICE void sync() const { sync_first_warps(warps); }

    /// A barrier too.
    [[nodiscard]] TEPHRA_DEVICE bool any(bool vote) const {
        return any_of_first_warps(warps, vote);
    }

    /// Gives every thread the result of `over_warp` for the values of all, to which `neutral` adds
    /// nothing. `board` has a place for each warp, and is in use until the next barrier.
    template <class T, class OverWarp>
    TEPHRA_DEVICE T reduce(T value, T neutral, T* board, OverWarp over_warp) const {
        value = over_warp(value);
        if (lane() == 0) board[own_warp] = value;
        sync();
        return over_warp(lane() < warps ? board[lane()] : neutral);
    }
};

/// A team that needs neither a barrier nor a board.
struct FirstWarp {
    static constexpr int warps = 1;

    static TEPHRA_DEVICE int threads() { return warp_size; }

    static TEPHRA_DEVICE void sync() { sync_warp(); }

    static TEPHRA_DEVICE bool any(bool vote) {
        sync_warp();
        return any_lane(vote);
    }

    template <class T, class OverWarp>
    static TEPHRA_DEVICE T reduce(T value, T /*neutral*/, T* /*board*/, OverWarp over_warp) {
        return over_warp(value);
    }
};

}  // namespace tephra::device
