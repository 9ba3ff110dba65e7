// Forward substitution for one right-hand side, which is in shared memory. Each thread takes a row,
// so the matrix is read once, down its columns.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/divide.hpp"
#include "templates/device/trsm/row_tile.hpp"

namespace tephra::device {

/// Row i of a few columns of a lower triangle, from column `first` on.
template <class T, int Length>
class RowPiece {
public:
    /// Reads the first `count` entries.
    template <class View>
    TEPHRA_DEVICE void load(View row, int count) {
        TEPHRA_UNROLL
        for (int k = 0; k < Length; ++k, row = row.from(0, 1))
            entries_[k] = k < count ? row(0, 0) : T{};
    }

    /// Of row i of an order n triangle, for a whole warp whose lanes have neighbouring rows. A row
    /// past the last gets zeros.
    template <bool Tiled, class View>
    TEPHRA_DEVICE void load_in_warp(View L, int n, int i, int first, bool tiled) {
        if (!tiled) return load(L.from(lesser(i, n - 1), first), i < n ? i - first : 0);
        if constexpr (Tiled) {
            const int top = i - lane();
            if (top >= n) return;
            RowTile<T, warp_size, Length>::load(entries_, L.from(top, first), [&](int row) {
                return row < n - top ? top - first + row : 0;
            });
        }
    }

    /// The first warp solves for x's entries from `first` on, as far as its pieces reach.
    template <class View>
    TEPHRA_DEVICE void solve(View L, int n, int first, bool unit, SharedTile<T> x) const {
        const int depth = lesser(Length, n - first);
        const int mine = first + thread();
        T entry = mine < n ? x(mine, 0) : T{};
        if (unit) {
            entry = sweep(entry, depth, [](T value) { return value; });
        } else {
            const int diagonal = first + lesser(thread(), depth - 1);
            entry = sweep(entry, depth, ExactDivisor<T>(L(diagonal, diagonal)));
        }
        if (mine < n) x(mine, 0) = entry;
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

template <class T>
constexpr int sweep_length = sizeof(T) == 16 ? 8 : 16;

/// The block sets x = L^-1 x, where x is a slab's first column. If it is Tiled, it has the room for
/// RowTiles, and uses them for an L that is stored by rows. Ends with a barrier.
template <class T, int Length = sweep_length<T>, bool Tiled = false, class View>
TEPHRA_DEVICE void sweep(View L, int n, bool unit, SharedTile<T> x) {
    const bool first_warp = warp() == 0;
    bool tiled = false;
    if constexpr (Tiled) tiled = L.by_rows();
    const int end = tiled ? n + lane() : n;  // a warp goes through its tile together
    RowPiece<T, Length> piece;
    for (int first = 0; first < n; first += Length) {
        const int mine = first + thread();
        piece.template load_in_warp<Tiled>(L, n, mine, first, tiled);
        if (first_warp) piece.solve(L, n, first, unit, x);
        sync_block();
        for (int i = first_warp ? mine + thread_count() : mine; i < end; i += thread_count()) {
            if (i != mine && tiled) piece.template load_in_warp<Tiled>(L, n, i, first, true);
            if (i != mine && !tiled) piece.load(L.from(i, first), Length);
            if (!tiled || i < n) x(i, 0) = piece.reduce(x(i, 0), x.from(first, 0));
        }
        sync_block();
    }
}

}  // namespace tephra::device
