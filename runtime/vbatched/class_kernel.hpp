// What the kernels of size classes share. Each has as many blocks as the device holds, and they
// loop over the class's members.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::device {

/// Launches Kernel(arguments..., members), which must hold a DependentLaunch. `shape` has the most
/// blocks that could find work.
template <auto Kernel, class... Arguments>
void launch_for_class(const Queue& queue, Launch shape, const SizeClass& members,
                      const Arguments&... arguments) {
    shape.blocks = lesser<Index>(shape.blocks, resident_blocks<Kernel>(queue, shape));
    shape.start = members.first_to_start ? Start::in_order : Start::dependent;
    launch<Kernel>(queue, shape, arguments..., members);
}

/// What a SharedArena sets aside for the board of take_members.
constexpr std::size_t board_bytes = 16;

/// The block calls work(b) for one member after another, largest first, until the blocks have taken
/// them all. Calls are a barrier apart. `board` is a word of shared memory.
template <class Work>
TEPHRA_DEVICE void take_members(const SizeClass& members, int& board, Work work) {
    if (members.start() == members.end()) return;
    for (;;) {
        if (thread() == 0) {
            const auto place =
                static_cast<Index>(members.start() + atomic_add(*members.tickets, 1));
            board = place < members.end() ? members.order[place] : -1;
        }
        sync_block();
        const int member = board;
        if (member < 0) return;
        work(member);
        sync_block();
    }
}

/// For a class with a bin for each order. Each group of lanes calls work(b, order, wanted) for one
/// member after another. A warp's groups keep step, so it takes its members from one bin; a group
/// that is not wanted shadows the warp's first.
template <int Lanes, int Threads, class Work>
TEPHRA_DEVICE void take_by_groups(const SizeClass& members, Work work) {
    constexpr int per_warp = warp_size / Lanes;
    constexpr int per_block = Threads / Lanes;
    const auto step = static_cast<unsigned>(block_count()) * per_block;

    // The count runs on from bin to bin, so that no warp gets the odd turn of each.
    auto first = static_cast<unsigned>(block()) * per_block + warp() * per_warp;
    TEPHRA_NO_UNROLL
    for (int n = members.top; n > members.bottom; --n) {
        const Bin& bin = members.bins[n - members.bottom - 1];
        const unsigned count = bin.count;
        TEPHRA_NO_UNROLL
        for (; first < count; first += step) {
            const unsigned own = first + lane() / Lanes;
            const bool wanted = own < count;
            work(members.order[bin.start + (wanted ? own : first)], n, wanted);
        }
        first -= (count + per_warp - 1) / per_warp * per_warp;
    }
}

}  // namespace tephra::device
