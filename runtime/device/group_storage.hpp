// The part of a block's shared memory through which one group of lanes passes its small
// matrices. Copies between it and global memory are coalesced whichever way round a matrix is
// stored, and hold no registers while they are under way.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"

namespace tephra::device {

constexpr int most_group_threads = 128;

/// A slab in a group's storage. It has room for fours of columns, where others have for inner
/// blocks.
template <class T>
TEPHRA_HOST_DEVICE SharedTile<T> group_slab(SharedArena& arena, int rows, int cols) {
    return arena.rows<T>(rows, round_up(cols, 4) | per_access<T>);
}

/// A launch in which each of `items` gets a group of lanes and its storage.
struct GroupLaunch {
    Index items;
    int lanes;
    int bytes_each;

    /// An odd multiple of 16 bytes apart, the groups of a warp start in different banks.
    template <class Storage, class... Sizes>
    static GroupLaunch of(Index items, int lanes, Sizes... sizes) {
        return {items, lanes, static_cast<int>(SharedArena::bytes_for<Storage>(sizes...) | 16)};
    }

    [[nodiscard]] std::size_t bytes_for(int threads) const {
        return static_cast<std::size_t>(bytes_each) * (threads / lanes);
    }

    [[nodiscard]] bool fit(const Queue& queue) const {
        return bytes_for(warp_size) <= shared_budget(queue, 1);
    }

    /// Blocks shrink until a multiprocessor's shared memory holds `blocks_wanted` of them: small
    /// ones leave less of it over.
    [[nodiscard]] int per_block(int blocks_wanted, const Queue& queue) const {
        int threads = most_group_threads;
        while (threads > warp_size && bytes_for(threads) > shared_budget(queue, blocks_wanted))
            threads /= 2;
        return threads / lanes;
    }

    [[nodiscard]] Launch launch(int blocks_wanted, const Queue& queue) const {
        const int threads = per_block(blocks_wanted, queue) * lanes;
        return {.blocks = ceil_div(items, threads / lanes),
                .threads = threads,
                .shared_bytes = bytes_for(threads)};
    }
};

/// A group's item and shared memory. One past the end shadows the last item, and stores nothing.
struct GroupStorage {
    ThreadGroup group;
    Index item;
    bool shadow;
    SharedArena arena = SharedArena::of_block();

    TEPHRA_DEVICE explicit GroupStorage(const GroupLaunch& groups)
        : group{groups.lanes, thread() & (groups.lanes - 1)} {
        const int shift = highest_bit(groups.lanes);
        const Index mine = block() * (thread_count() >> shift) + (thread() >> shift);
        shadow = mine >= groups.items;
        item = shadow ? groups.items - 1 : mine;
        arena.array<char>(static_cast<unsigned>(groups.bytes_each * (thread() >> shift)));
    }

    template <class T>
    TEPHRA_DEVICE void start_load(SharedTile<T> slab, Strided<T> source, int rows, int cols) const {
        for_each_stored(
            slab, source, rows, cols, [](T& smem, const T& gmem) { cp_async(smem, gmem); }, group);
    }

    /// Afterwards every lane sees what all have started to load.
    static TEPHRA_DEVICE void await_loads() {
        cp_async_wait_all();
        sync_warp();
    }

    /// Waits for what the other lanes are writing to the slab.
    template <class T>
    TEPHRA_DEVICE void store(Strided<T> target, SharedTile<T> slab, int rows, int cols) const {
        sync_warp();
        if (!shadow) device::store(target, slab, rows, cols, group);
    }
};

}  // namespace tephra::device
