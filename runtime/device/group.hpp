// A group is `Lanes` neighbouring lanes of a warp that work on one problem. All the groups of a
// warp go through each of these functions together.
#pragma once

#include "runtime/device/device.hpp"

namespace tephra::device {

template <int Lanes>
struct Group {
    static_assert(Lanes > 0 && warp_size % Lanes == 0);

    /// This lane's number within its group.
    static TEPHRA_DEVICE int lane() { return thread() % Lanes; }

    /// The group's number within its block.
    static TEPHRA_DEVICE int index() { return thread() / Lanes; }

    /// The number within the warp of the group's lane 0, for shuffles.
    static TEPHRA_DEVICE int first_lane() { return thread() % warp_size - lane(); }

    /// The number within the warp of the group's one lane that votes true.
    static TEPHRA_DEVICE int find(bool vote) { return highest_bit(votes(vote)); }

    /// The ballot of the group's own lanes.
    static TEPHRA_DEVICE unsigned votes(bool vote) {
        constexpr unsigned members = ~0U >> (warp_size - Lanes);
        return ballot(vote) & (members << first_lane());
    }

    /// Gives every lane the combination of all their values. `combine` must commute.
    template <class T, class Combine>
    static TEPHRA_DEVICE T reduce(T value, Combine combine) {
        TEPHRA_UNROLL
        for (int mask = Lanes / 2; mask > 0; mask /= 2) {
            value = combine(value, shuffle_xor(value, mask));
        }
        return value;
    }

    template <class T>
    static TEPHRA_DEVICE T product(T value) {
        return reduce(value, [](const T& a, const T& b) { return a * b; });
    }

    static TEPHRA_DEVICE int max(int value) {
        if constexpr (Lanes == warp_size) {
            return warp_max(value);
        } else {
            return reduce(value, [](int a, int b) { return a > b ? a : b; });
        }
    }
};

/// Deals a batch out to groups, one member each.
template <int Lanes, int Threads>
struct GroupPerMember {
    static constexpr int per_block = Threads / Lanes;

    /// A group past the end of the batch must keep its warp company. It shadows the last member,
    /// and stores nothing.
    Index member;
    bool shadow;
    /// The whole warp is past the end, and should return.
    bool idle;

    static TEPHRA_HOST_DEVICE Index blocks(int count) { return ceil_div(count, per_block); }

    TEPHRA_DEVICE explicit GroupPerMember(int count) {
        const Index first = block() * per_block;
        const Index mine = first + Group<Lanes>::index();
        shadow = mine >= count;
        member = shadow ? count - 1 : mine;
        idle = !any_lane(!shadow);
    }
};

}  // namespace tephra::device
