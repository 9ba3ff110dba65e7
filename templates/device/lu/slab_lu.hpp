// Right-looking LU of a slab by its block, an inner block of columns at a time.
#pragma once

#include "templates/device/lu/panel.hpp"
#include "templates/device/lu/unpivoted.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::device {

/// Keeps LAPACK's pivots and info for a panel whose first entry is (first, first) of its matrix.
template <class T>
class PivotLog {
public:
    /// Without pivoting, `pivots` is not used. With it, `tolerance` is not.
    TEPHRA_DEVICE PivotLog(int* pivots, int first, RealOf<T> tolerance)
        : pivots_(pivots), first_(first), tolerance_(tolerance) {}

    /// Factors the inner block of columns from step k of the panel on: see Panels::factor.
    template <class Panels>
    TEPHRA_DEVICE void factor(SharedTile<T> panel, int k, int height, int steps, Moves& moves,
                              PivotBoard<T>& board, PostedRow<T>* posted) {
        unsigned deficient_steps = 0;
        if constexpr (Panels::pivoting) {
            const PanelOutcome outcome = Panels::factor(panel, height, steps, moves, board, posted);
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): pivots are given
            if (thread() < steps) pivots_[first_ + k + thread()] = first_ + k + outcome.pivot + 1;
            deficient_steps = outcome.zero_steps;
        } else {
            deficient_steps = Panels::factor(panel, height, steps, tolerance_);
        }
        const bool counts = !Panels::pivoting && tolerance_ > 0;
        if (deficient_steps != 0)
            info_ = merged_info(info_, k, info_of(deficient_steps, counts), counts);
    }

    /// In the first thread. See merged_info.
    [[nodiscard]] TEPHRA_DEVICE int info() const { return info_; }

private:
    int* pivots_;
    int first_;
    RealOf<T> tolerance_;
    int info_ = 0;
};

/// The shared memory that factor_slab needs besides the slab, for `steps` steps in all.
template <class T>
struct SlabPivots {
    PivotBoard<T>* board;
    PostedRow<T>* posted;
    Moves* moves;  ///< for each inner block of steps

    /// SpeculativePanels need the slab's rows too.
    TEPHRA_HOST_DEVICE SlabPivots(SharedArena& arena, int steps, int rows = 0)
        : board(arena.array<PivotBoard<T>>(1)),
          posted(arena.array<PostedRow<T>>(
              2 * lesser((rows + warp_size - 1) / warp_size, PivotBoard<T>::most_warps))),
          moves(arena.array<Moves>(round_up(steps, ib) / ib)) {}

    /// The row that the swaps of the steps from `begin` up to `end` bring to this one.
    [[nodiscard]] TEPHRA_DEVICE int source(int row, int begin, int end) const {
        TEPHRA_NO_UNROLL
        for (int k = (end - 1) / ib * ib; k >= begin; k -= ib)
            row = k + moves[k / ib].source_of(row - k);
        return row;
    }

    /// One thread makes the swaps of the steps from `begin` up to `end` in a slab's first column.
    TEPHRA_DEVICE void swap(SharedTile<T> column, int begin, int end) const {
        TEPHRA_NO_UNROLL
        for (int k = begin; k < end; k += ib) moves[k / ib].apply(column.from(k, 0));
    }
};

/// Makes the swaps of the panel at column j in the other columns, and solves for U in those on its
/// right. These go to the first threads, so that few warps have to solve.
template <bool Pivoting, class T>
TEPHRA_DEVICE void swap_and_solve(SharedTile<T> rows, int j, int cols, bool with_spare,
                                  const Moves& moves) {
    const int on_right = cols - lesser(cols, j + ib);
    const int to_solve = with_spare ? on_right + 1 : on_right;
    for (int item = thread(); item < (Pivoting ? to_solve + j : to_solve); item += thread_count()) {
        int index = item < on_right ? j + ib + item : item - to_solve;
        if (index < 0) index = rows.pitch - 1;
        const SharedTile<T> column = rows.from(0, index);
        T top[ib];
        if constexpr (Pivoting) {
            moves.gather(column, top);
        } else {
            TEPHRA_UNROLL
            for (int i = 0; i < ib; ++i) top[i] = column(i, 0);
        }
        if (item < to_solve) substitute_in_thread(rows.from(0, j), true, top);
        TEPHRA_UNROLL
        for (int i = 0; i < ib; ++i) column(i, 0) = top[i];
    }
}

/// Eliminates in the spare column with the panel at column j. The last threads take it, as their
/// warps have the fewest tiles.
template <class T>
TEPHRA_DEVICE void update_spare_column(SharedTile<T> rows, int j, int height) {
    const SharedTile<T> x = rows.spare_column();
    for (int i = ib + thread_count() - 1 - thread(); i < height; i += thread_count()) {
        const auto multipliers = rows.run(i, j);
        T entry = x(i, 0);
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) entry = subtract_product(entry, multipliers[k], x(k, 0));
        x(i, 0) = entry;
    }
}

/// Factors a slab that holds `cols` columns, from column `begin` on, of a matrix with m rows. All
/// earlier columns have been applied to it. If `with_spare`, the spare column of a square matrix
/// gets the swaps and the solve with L. Ends with a barrier.
template <class Panels, class T>
TEPHRA_DEVICE void factor_slab(SharedTile<T> slab, int m, int begin, int cols, bool with_spare,
                               const SlabPivots<T>& pivots, PivotLog<T>& log) {
    for (int j = 0; j < cols && j < m - begin; j += ib) {
        const int k = begin + j;
        const int height = m - k;
        const SharedTile<T> rows = slab.from(k, 0);
        Moves& moves = pivots.moves[k / ib];
        const int steps = lesser(ib, lesser(cols - j, height));
        log.template factor<Panels>(rows.from(0, j), k, height, steps, moves, *pivots.board,
                                    pivots.posted);
        sync_block();

        swap_and_solve<Panels::pivoting>(rows, j, cols, with_spare, moves);
        sync_block();

        const int right = j + ib;
        if (right >= cols || height <= ib) continue;
        subtract_inner_product(rows.from(ib, right), rows.from(ib, j), rows.from(0, right),
                               height - ib, cols - right);
        if (with_spare) update_spare_column(rows, j, height);
        sync_block();
    }
}

}  // namespace tephra::device
