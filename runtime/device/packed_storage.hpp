// As group_storage.hpp, for groups of any size. They lie end to end in a block, across its warps,
// so that a matrix a little larger than a warp leaves few lanes idle.
#pragma once

#include "runtime/device/group_storage.hpp"

namespace tephra::device {

constexpr int most_packed_threads = 256;

struct PackedLaunch {
    Index items;
    int lanes;
    int bytes_each;
    int per_block;  ///< 0 if not even one fits

    /// The fewest groups that nearly fill their warps, or else those that come nearest to it.
    ///
    /// An odd group gets a spare lane. A warp's 16-byte reads of shared memory take twice as long
    /// unless each pair of lanes shares an address.
    template <class Storage, class... Sizes>
    static PackedLaunch of(Index items, int lanes_needed, int fewest_threads, const Queue& queue,
                           Sizes... sizes) {
        const int lanes = round_up(lanes_needed, 2);
        constexpr int sharing = 3;  // so that some blocks load while others compute
        const int bytes = GroupLaunch::of<Storage>(items, lanes, sizes...).bytes_each;
        const int most = lesser(most_packed_threads / lanes,
                                static_cast<int>(shared_budget(queue, sharing) / bytes));
        const auto busy = [&](int count) {
            return 1.0 * count * lanes / round_up(count * lanes, warp_size);
        };
        int best = bytes <= static_cast<int>(shared_budget(queue, 1)) ? 1 : 0;
        for (int count = 2; count <= most; ++count) {
            if (best * lanes < fewest_threads || (busy(best) < 0.85 && busy(count) > busy(best)))
                best = count;
        }
        return {items, lanes, bytes, best};
    }

    [[nodiscard]] Launch launch() const {
        return {.blocks = ceil_div(items, per_block),
                .threads = round_up(per_block * lanes, warp_size),
                .shared_bytes = static_cast<std::size_t>(per_block) * bytes_each};
    }
};

/// A thread's item and shared memory. One that is idle has neither, and only keeps the barriers.
struct PackedStorage {
    ThreadGroup group;
    Index item;
    bool idle;
    SharedArena arena;

    TEPHRA_DEVICE explicit PackedStorage(const PackedLaunch& groups) : arena(&shared<char>()) {
        const int place = thread() / groups.lanes;
        group = {groups.lanes, thread() - place * groups.lanes};
        item = block() * groups.per_block + place;
        idle = place >= groups.per_block || item >= groups.items;
        arena.array<char>(static_cast<unsigned>(groups.bytes_each * place));
    }
};

}  // namespace tephra::device
