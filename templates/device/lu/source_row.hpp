#pragma once

#include "runtime/device/group.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::device {

/// For a group with a lane to each row: the row that the n swaps bring to this lane's, or, if they
/// are undone, the row that they take it to. `partner` is this lane's pivot, from 0.
template <int Lanes>
TEPHRA_DEVICE int source_row(int partner, int n, bool undo) {
    int row = Group<Lanes>::lane();
    for (int step = 0; step < n; ++step) {
        const int k = undo ? step : n - 1 - step;
        row = after_swap(row, k, shuffle_within<Lanes>(partner, k));
    }
    return row;
}

}  // namespace tephra::device
