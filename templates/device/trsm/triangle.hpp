// Forward substitution on the columns of a slab.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/gemm/fragment.hpp"
#include "templates/device/trsm/one_thread.hpp"

namespace tephra::device {

/// x = L^-1 x by one thread, where x is the first n rows of a slab's first column.
template <class T>
TEPHRA_DEVICE void solve_column(SharedTile<T> L, bool unit, SharedTile<T> column, int n) {
    TEPHRA_NO_UNROLL
    for (int first = 0; first < n; first += ib) {
        T x[ib];
        TEPHRA_UNROLL
        for (int i = 0; i < ib; ++i) x[i] = column(first + i, 0);
        TEPHRA_NO_UNROLL
        for (int earlier = 0; earlier < first; earlier += ib) {
            T known[ib];
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) known[k] = column(earlier + k, 0);
            TEPHRA_UNROLL
            for (int i = 0; i < ib; ++i) {
                const auto row = L.run(first + i, earlier);
                TEPHRA_UNROLL
                for (int k = 0; k < ib; ++k) x[i] = subtract_product(x[i], row[k], known[k]);
            }
        }
        substitute_in_thread(L.from(first, first), unit, x);
        TEPHRA_UNROLL
        for (int i = 0; i < ib; ++i) column(first + i, 0) = x[i];
    }
}

/// How many columns of L a substitution takes at a time: a warp holds 32 rows of them in 64
/// registers.
template <class T>
constexpr int strip_depth = is_complex<T> ? 16 : 32;

/// Shared memory for the triangle that a substitution is solving with.
template <class T>
TEPHRA_HOST_DEVICE SharedTile<T> triangle_stage(SharedArena& arena) {
    return arena.slab<T>(strip_depth<T>, strip_depth<T>);
}

/// 32 rows of a few columns of L, which go from global memory straight to a warp's registers.
template <class T, bool Runs>
class Strip {
public:
    template <class View>
    TEPHRA_DEVICE void load(View L, int height, int depth) {
        FragmentAStream<T, View, Runs> stream(L, height);
        TEPHRA_UNROLL
        for (int k = 0; k < strip_depth<T>; k += ib) {
            if (k < depth) stream.load_next(tiles_[k / ib]);
        }
    }

    /// C -= L B.
    TEPHRA_DEVICE void subtract_from(SharedTile<T> C, SharedTile<T> B, int height, int depth,
                                     int cols) const {
        FragmentC<T> tile;
        TEPHRA_NO_UNROLL
        for (int j = 0; j < cols; j += ib) {
            tile.load(C.from(0, j), height);
            TEPHRA_UNROLL
            for (int k = 0; k < strip_depth<T>; k += ib) {
                if (k < depth) subtract_tile_product(tile, tiles_[k / ib], B.from(k, j));
            }
            tile.store(C.from(0, j), height);
        }
    }

private:
    FragmentA<T> tiles_[strip_depth<T> / ib];
};

/// A lower trapezoid. If it is taller than wide, its width is whole inner blocks.
/// What is stored above its diagonal is never used, and is read only if it is `whole`.
template <class View>
struct Trapezoid {
    View entries;
    int rows;
    int cols;
    bool unit;  ///< its diagonal is ones, whatever is stored there
    bool whole = true;
};

/// Row swaps that come between groups of a trapezoid's columns. This kind has none.
struct NoSwaps {
    /// The columns from `first` to the end of its group.
    static TEPHRA_DEVICE int left_in_group(int /*first*/) { return INT32_MAX; }

    /// If a group starts at `first`, applies the swaps that come before it to a slab's first
    /// column.
    template <class T>
    TEPHRA_DEVICE void apply(int /*first*/, SharedTile<T> /*column*/) const {}
};

/// With L = [L1; L2] and X = [X1; X2], the block sets X1 = L1^-1 X1 and then X2 -= L2 X1.
/// X may still be loading. `stage` is a triangle_stage. For Runs, see suits_runs. Ends with a
/// barrier.
template <bool Runs = false, class T, class View, class Swaps = NoSwaps>
TEPHRA_DEVICE void substitute(const Trapezoid<View>& L, SharedTile<T> X, int cols,
                              SharedTile<T> stage, const Swaps& swaps = {}) {
    const auto depth_at = [&](int first) {
        return lesser(lesser(strip_depth<T>, L.cols - first), swaps.left_in_group(first));
    };
    const auto stage_triangle = [&](int first) {
        const View square = L.entries.from(first, first);
        const int depth = depth_at(first);
        if constexpr (!std::is_same_v<View, Strided<T, int>>) {
            if (L.whole) return start_load(stage, square, depth, depth);
        }
        if constexpr (!std::is_same_v<View, Matrix<T>>)
            start_triangle(stage.strided(), square, depth, lane(), {warp_count(), warp()});
    };
    const int own_warp = warp();
    stage_triangle(0);
    for (int first = 0, depth = 0; first < L.cols; first += depth) {
        depth = depth_at(first);
        await_loads();

        // The first warps solve with the triangle, while the last fetch the first strips below it.
        int row = first + depth + (warp_count() - 1 - own_warp) * tile_rows;
        const bool solves = own_warp * warp_size < cols;
        Strip<T, Runs> strip;
        if (solves) {
            for (int j = thread(); j < cols; j += thread_count()) {
                swaps.apply(first, X.from(0, j));
                solve_column(stage, L.unit, X.from(first, j), depth);
            }
            strip = {};
        } else {
            strip.load(L.entries.from(row, first), L.rows - row, depth);
        }
        sync_block();

        if (first + depth < L.cols) stage_triangle(first + depth);
        for (bool fetched = !solves; row < L.rows;
             row += warp_count() * tile_rows, fetched = false) {
            if (!fetched) strip.load(L.entries.from(row, first), L.rows - row, depth);
            strip.subtract_from(X.from(row, 0), X.from(first, 0), L.rows - row, depth, cols);
        }
    }
    sync_block();
}

}  // namespace tephra::device
