// Threads that work on one pivot together: a whole block, or its first warp.
//
// There is no team of some of the warps. That would need named barriers, after which racecheck
// reports hazards across ordinary ones.
#pragma once

#include "runtime/device/group.hpp"

namespace tephra::device {

struct WholeBlock {
    int own_warp = warp();

    static TEPHRA_DEVICE int threads() { return thread_count(); }
    static TEPHRA_DEVICE void sync() { sync_block(); }

    /// A barrier too.
    static TEPHRA_DEVICE bool any(bool vote) { return any_in_block(vote); }

    /// Gives every thread the result of `over_warp` for the values of all, to which `neutral` adds
    /// nothing. `board` has a place for each warp, and is in use until the next barrier.
    template <class T, class OverWarp>
    TEPHRA_DEVICE T reduce(T value, T neutral, T* board, OverWarp over_warp) const {
        value = over_warp(value);
        if (lane() == 0) board[own_warp] = value;
        sync();
        return over_warp(lane() < warp_count() ? board[lane()] : neutral);
    }
};

/// A team that needs neither a block barrier nor a board.
struct FirstWarp {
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
