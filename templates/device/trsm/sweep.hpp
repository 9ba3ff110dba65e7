// Forward substitution for one right-hand side, which is in shared memory. Each thread takes a row,
// so the matrix is read once, down its columns.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/divide.hpp"

namespace tephra::device {

/// Row i of a few columns of a lower triangle, from column `first` on.
template <class T, int Length>
class RowPiece {
public:
    /// Reads the first `count` entries.
    template <class View>
    TEPHRA_DEVICE void load(View row, int count) {
        const T* entry = row.data;
        TEPHRA_UNROLL
        for (int k = 0; k < Length; ++k, entry += row.distance(0, 1))
            entries_[k] = k < count ? *entry : T{};
    }

    /// For a warp whose first `depth` lanes hold a triangle, and the others rows below it. Each
    /// passes its entry of the right-hand side; divide(x) is its entry of the solution, if it has
    /// one.
    template <class Divide>
    TEPHRA_DEVICE T sweep(T x, int depth, Divide divide) const {
        TEPHRA_UNROLL
        for (int k = 0; k < Length; ++k) {
            if (k == depth) break;
            const T known = shuffle(divide(x), k);
            if (lane() > k) x = subtract_product(x, entries_[k], known);
        }
        return lane() < depth ? divide(x) : x;
    }

    /// x - row . known
    TEPHRA_DEVICE T reduce(T x, SharedTile<T> known) const {
        TEPHRA_UNROLL
        for (int k = 0; k < Length; ++k) x = subtract_product(x, entries_[k], known(k, 0));
        return x;
    }

private:
    T entries_[Length];
};

/// The block sets x = L^-1 x, where x is a slab's first column. Ends with a barrier.
template <class T, int Length = sizeof(T) == 16 ? 8 : 16, class View>
TEPHRA_DEVICE void sweep(View L, int n, bool unit, SharedTile<T> x) {
    const bool first_warp = warp() == 0;
    RowPiece<T, Length> piece;
    for (int first = 0; first < n; first += Length) {
        const int depth = lesser(Length, n - first);
        const int mine = first + thread();
        const bool present = mine < n;
        piece.load(L.from(lesser(mine, n - 1), first), present ? thread() : 0);
        if (first_warp) {
            T entry = present ? x(mine, 0) : T{};
            if (unit) {
                entry = piece.sweep(entry, depth, [](T value) { return value; });
            } else {
                const int diagonal = first + lesser(thread(), depth - 1);
                entry = piece.sweep(entry, depth, ExactDivisor<T>(L(diagonal, diagonal)));
            }
            if (present) x(mine, 0) = entry;
        }
        sync_block();
        for (int i = first_warp ? mine + thread_count() : mine; i < n; i += thread_count()) {
            if (i != mine) piece.load(L.from(i, first), Length);
            x(i, 0) = piece.reduce(x(i, 0), x.from(first, 0));
        }
        sync_block();
    }
}

}  // namespace tephra::device
