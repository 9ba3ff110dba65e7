// What a pivoted inner block of columns leaves for the rest of its slab.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/lu/eliminate.hpp"

namespace tephra::device {

/// The net effect of a panel's swaps, in a form with no chain of dependent steps. Rows count from
/// the panel's top. A row that lands below the top inner block can only have come from within it.
struct alignas(16) Moves {
    short source[ib];  ///< of the row that lands in top row k
    short target[ib];  ///< of the row that was top row k

    /// The row that lands in this one, which may be above the panel.
    [[nodiscard]] TEPHRA_DEVICE int source_of(int row) const {
        if (static_cast<unsigned>(row) < ib) return source[row];
        const Moves moves = *this;
        int found = row;
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) found = moves.target[k] == row ? k : found;
        return found;
    }

    /// Moves the rows of a slab's first column, but leaves the top ones in `top` for the caller to
    /// store.
    template <class T>
    TEPHRA_DEVICE void gather(SharedTile<T> column, T (&top)[ib]) const {
        const Moves moves = *this;
        T displaced[ib];
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            top[k] = column(moves.source[k], 0);
            displaced[k] = column(k, 0);
        }
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) column(moves.target[k], 0) = displaced[k];
    }

    template <class T>
    TEPHRA_DEVICE void apply(SharedTile<T> column) const {
        T top[ib];
        gather(column, top);
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) column(k, 0) = top[k];
    }
};

/// What the panel's steps tell its first threads.
struct PanelOutcome {
    int pivot = 0;            ///< in thread k, the row that step k chose
    unsigned zero_steps = 0;  ///< bit k, if its pivot was zero
};

}  // namespace tephra::device
