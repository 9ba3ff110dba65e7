// The threads that share one matrix: some lanes of a warp, a block, or several blocks.
//
// A team has `size` threads, of which this one is number `rank`. It has a barrier, and deals its
// threads out to columns. Offset is wide enough for the memory in which it keeps its matrix.
#pragma once

#include "templates/device/qr/quick_arithmetic.hpp"

namespace tephra::device {

/// The lanes of one warp that take a column together. Their team takes `columns` at once, of which
/// theirs is number `column`.
struct ColumnLanes : QuickArithmetic {
    int lanes;
    int lane;
    int column;
    int columns;

    /// As many lanes as leave room for `count` columns at once, but no fewer than `least`.
    static TEPHRA_DEVICE ColumnLanes of(int size, int rank, int count, int least = 1) {
        constexpr int warp_shift = 5;
        const int each = size >> (highest_bit(greater(count, 1) - 1) + 1);
        const int shift =
            least == warp_size ? warp_shift : highest_bit(lesser(greater(each, least), warp_size));
        return {{}, 1 << shift, rank & ((1 << shift) - 1), rank >> shift, size >> shift};
    }

    /// `combine` must commute.
    template <class T, class Combine>
    [[nodiscard]] TEPHRA_DEVICE T reduce(T value, Combine combine) const {
        TEPHRA_UNROLL
        for (int mask = warp_size / 2; mask > 0; mask /= 2) {
            if (mask < lanes) value = combine(value, shuffle_xor(value, mask));
        }
        return value;
    }

    // These two are for the whole warp.

    static TEPHRA_DEVICE bool any(bool vote) { return any_lane(vote); }
    static TEPHRA_DEVICE void sync() { sync_warp(); }
};

/// All the teams of a warp have matrices of one shape, and take each step together.
struct GroupTeam {
    using Offset = int;
    static constexpr bool shares_warp = true;
    int size;
    int rank;

    [[nodiscard]] TEPHRA_DEVICE ColumnLanes for_columns(int count) const {
        return ColumnLanes::of(size, rank, count);
    }

    static TEPHRA_DEVICE void sync() { sync_warp(); }

    /// Of this team alone. A barrier too.
    [[nodiscard]] TEPHRA_DEVICE bool any(bool vote) const {
        sync_warp();
        return (ballot(vote) >> (lane() - rank) & ~0U >> (warp_size - size)) != 0;
    }
};

struct BlockTeam {
    using Offset = int;
    static constexpr bool shares_warp = false;
    int size = thread_count();
    int rank = thread();

    [[nodiscard]] TEPHRA_DEVICE ColumnLanes for_columns(int count) const {
        // One column gets a warp in any case, but now its sums can be unrolled.
        return ColumnLanes::of(size, rank, count, count == 1 ? warp_size : 1);
    }

    static TEPHRA_DEVICE void sync() { sync_block(); }

    /// A barrier too.
    static TEPHRA_DEVICE bool any(bool vote) { return any_in_block(vote); }
};

/// For a matrix in global memory, by columns. Several blocks need Start::cooperative.
struct GlobalTeam {
    using Offset = Index;
    static constexpr bool shares_warp = false;
    int size = thread_count();
    int rank = thread();
    Word* arrivals = nullptr;  ///< of several blocks at the barrier

    /// The blocks along x, whose count starts as 0.
    static TEPHRA_DEVICE GlobalTeam along_x(Word* arrivals) {
        return {static_cast<int>(block_count()) * thread_count(),
                static_cast<int>(block()) * thread_count() + thread(),
                block_count() > 1 ? arrivals : nullptr};
    }

    [[nodiscard]] TEPHRA_DEVICE ColumnLanes for_columns(int count) const {
        constexpr int coalesced = 16;
        return ColumnLanes::of(size, rank, count, coalesced);
    }

    TEPHRA_DEVICE void sync() const {
        sync_block();
        if (arrivals == nullptr) return;
        if (thread() == 0) {
            fence();
            const auto blocks = static_cast<Word>(block_count());
            const Word all = (atomic_add(*arrivals, 1) / blocks + 1) * blocks;
            while (load_acquire(*arrivals) < all) pause();
        }
        sync_block();
    }
};

}  // namespace tephra::device
