// A block's check of the pivots that a solve is given.
#pragma once

#include "runtime/core/given_pivots.hpp"
#include "runtime/device/device.hpp"

namespace tephra::device {

/// any_in_block, to leave a kernel by. Only after the vote does the compiler know that a warp stays
/// together, and go on using uniform registers. Without them, solves spill.
TEPHRA_DEVICE bool block_finds(bool fault) {
    return any_lane(any_in_block(fault));
}

/// The row from 0 for a pivot from 1. Even for a bad one, it is one of the n.
TEPHRA_DEVICE int row_within(int pivot, int n) {
    const unsigned row = pivot - 1U;
    const unsigned last = n - 1U;
    return static_cast<int>(row < last ? row : last);
}

/// Whether any of an order n matrix's pivots is bad. A barrier too.
TEPHRA_DEVICE bool has_bad_pivot(const int* pivots, int n) {
    bool bad = false;
    TEPHRA_NO_UNROLL
    for (int left = n - 1 - thread(); left >= 0; left -= thread_count())
        bad |= !is_pivot(pivots[n - 1 - left], n - 1 - left, left);
    return block_finds(bad);
}

/// The block fills a matrix with NaN.
template <class View>
TEPHRA_DEVICE void fill_with_nan(View result, int rows, int cols) {
    using T = std::remove_pointer_t<decltype(result.data)>;
    TEPHRA_NO_UNROLL
    for (int j = 0; j < cols; ++j) {
        TEPHRA_NO_UNROLL
        for (int i = rows - 1 - thread(); i >= 0; i -= thread_count()) result(i, j) = nan_of<T>();
    }
}

/// Pivots::rejects by a block, for member b of a batch of results. A barrier too, if they have a
/// check.
template <class T>
TEPHRA_DEVICE bool rejects(const Pivots& pivots, Index b, const Batch<T>& results) {
    if (!pivots.check.given() || !has_bad_pivot(pivots[b].data, pivots.rows)) [[likely]]
        return false;
    if (block_y() > 0) return true;
    if (thread() == 0) pivots.check.fail(b);
    fill_with_nan(results[b], results.rows, results.cols);
    return true;
}

}  // namespace tephra::device
