// Two ways for the lanes of a group to agree on a pivot and to learn its row. At each step every
// lane calls `max` or `skip_max`, then `offer`, and then `entry`, with the column indices known at
// compile time.
#pragma once

#include "templates/device/lu/small_rows.hpp"

namespace tephra::device::small_lu {

/// By shuffles, straight from the registers of the lane that holds the pivot row.
template <class Shape>
class ByShuffles {
    using Scalar = typename Shape::Scalar;

public:
    static constexpr std::size_t shared_bytes = 0;

    /// Every lane takes part in a shuffle, so entries wait in registers until they are used.
    static constexpr int entries_at_once = 64 / sizeof(Scalar);

    TEPHRA_DEVICE int max(int key) const { return Shape::Group::max(key); }
    TEPHRA_DEVICE void skip_max() const {}

    TEPHRA_DEVICE void offer(const Rows<Shape>& rows, int pivot_position, int /*first_column*/) {
        bool mine = false;
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            chosen_[r] = rows.position[r] == pivot_position;
            mine = mine || chosen_[r];
        }
        source_ = Shape::pivoting ? Shape::Group::find(mine) : Shape::home_lane(pivot_position);
    }

    TEPHRA_DEVICE Scalar entry(const Rows<Shape>& rows, int column) const {
        Scalar value = rows.entries[0][column];
        TEPHRA_UNROLL
        for (int r = 1; r < Shape::rows; ++r) {
            if (chosen_[r]) value = rows.entries[r][column];
        }
        return shuffle(value, source_);
    }

private:
    bool chosen_[Shape::rows] = {};
    int source_ = 0;
};

/// Through shared memory, which moves 16 bytes to an instruction where a shuffle moves 4.
template <class Shape>
class ByShared {
    using Scalar = typename Shape::Scalar;

    struct alignas(16) Mailbox {
        Scalar row[Shape::columns];
        alignas(16) int keys[Shape::lanes];  // so that no wide load takes in both
    };

public:
    /// An odd multiple of 16 bytes apart, the mailboxes of a warp start in different banks.
    union Slot {
        Mailbox mailbox;
        char spacing[sizeof(Mailbox) | 16];
    };

    using Storage = Slot[Shape::threads / Shape::lanes];

    static constexpr std::size_t shared_bytes = sizeof(Storage);
    static constexpr int entries_at_once = Shape::columns;

    /// With a Storage at the start of the block's shared memory.
    TEPHRA_DEVICE ByShared() : ByShared(shared<Storage>()[Shape::Group::index()]) {}
    TEPHRA_DEVICE explicit ByShared(Slot& slot) : mailbox_(slot.mailbox) {}

    TEPHRA_DEVICE int max(int key) const {
        if constexpr (Shape::lanes == warp_size) {
            sync_warp();  // the last row has been read
            return warp_max(key);
        } else {
            mailbox_.keys[Shape::Group::lane()] = key;
            sync_warp();
            TEPHRA_UNROLL
            for (const int other : mailbox_.keys) key = other > key ? other : key;
            return key;
        }
    }

    TEPHRA_DEVICE void skip_max() const { sync_warp(); }

    TEPHRA_DEVICE void offer(const Rows<Shape>& rows, int pivot_position, int first_column) {
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (rows.position[r] != pivot_position) continue;
            TEPHRA_UNROLL
            for (int j = first_column; j < Shape::columns; ++j)
                mailbox_.row[j] = rows.entries[r][j];
        }
        sync_warp();
    }

    TEPHRA_DEVICE Scalar entry(const Rows<Shape>& /*rows*/, int column) const {
        return mailbox_.row[column];
    }

private:
    Mailbox& mailbox_;
};

/// The one that is faster on the H100, for the kernels that are not built with both.
template <class Shape>
using UsualExchange =
    std::conditional_t<sizeof(typename Shape::Scalar) == 4 ||
                           (!is_complex<typename Shape::Scalar> && Shape::order == warp_size),
                       ByShuffles<Shape>, ByShared<Shape>>;

}  // namespace tephra::device::small_lu
