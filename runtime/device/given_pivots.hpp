// A block's check of the pivots that a solve is given.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/given_pivots.hpp"

namespace tephra::device {

/// Whether any of an order n matrix's pivots is bad. A barrier too.
TEPHRA_DEVICE bool has_bad_pivot(const int* pivots, int n) {
    bool bad = false;
    TEPHRA_NO_UNROLL
    for (int left = n - 1 - thread(); left >= 0; left -= thread_count())
        bad |= !is_pivot(pivots[n - 1 - left], n - 1 - left, left);
    return any_in_block(bad);
}

/// The block fills a matrix with NaN.
template <class T>
TEPHRA_DEVICE void fill_with_nan(Matrix<T> result, int rows, int cols) {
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
    if (layer() > 0) return true;
    if (thread() == 0) pivots.check.fail(b);
    fill_with_nan(results[b], results.rows, results.cols);
    return true;
}

}  // namespace tephra::device
