// Gives each lane of a group a piece of its own row, from a matrix that is stored by rows. Lanes
// that read those directly would each be in another line, so the pieces pass through shared memory.
#pragma once

#include "runtime/device/group.hpp"
#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// The groups' tiles are at the start of the block's shared memory.
template <class T, int Lanes, int Length>
class RowTile {
public:
    /// An odd pitch keeps the lanes off each other's banks.
    static constexpr int pitch = Length + 1;
    static constexpr int bytes_per_thread = pitch * sizeof(T);

    /// All the groups of a warp call. Lane i gets the first count(i) entries of row i, then zeros.
    template <class View, class Count>
    static TEPHRA_DEVICE void load(T (&entries)[Length], View rows, Count count) {
        constexpr int down = Lanes / Length;
        const int lane = Group<Lanes>::lane();
        const SharedTile<T> tile{&shared<T>() + (thread() - lane) * pitch, pitch};
        const int j = lane % Length;
        const T* entry = rows.data + rows.distance(lane / Length, j);
        sync_warp();
        TEPHRA_UNROLL
        for (int top = 0; top < Lanes; top += down, entry += rows.distance(down, 0)) {
            const int i = top + lane / Length;
            cp_async_if(tile(i, j), entry, j < count(i));
        }
        cp_async_wait_all();
        sync_warp();
        TEPHRA_UNROLL
        for (int k = 0; k < Length; ++k) entries[k] = k < count(lane) ? tile(lane, k) : T{};
    }
};

}  // namespace tephra::device
