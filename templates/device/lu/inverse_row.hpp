// The inverse from small factors, by a group of lanes.
#pragma once

#include "templates/device/divide.hpp"
#include "templates/device/trsm/vector.hpp"

namespace tephra::device {

/// Row i of U^-1 L^-1, whose columns have yet to be swapped. U's diagonal holds its inverses.
template <int Order, int Smallest = 0, class T>
TEPHRA_DEVICE Vector<T, Order, Smallest> row_of_inverse(SharedTile<T> LU, int n, int i) {
    Vector<T, Order, Smallest> row;
    TEPHRA_UNROLL
    for (int j = 0; j < Order; ++j) row.entries[j] = make_scalar<T>(j == i ? 1 : 0);
    row.solve_upper(LU, n, [&](int k, T entry) { return multiply(entry, LU(k, k)); });
    row.solve_lower(LU, n, [](int /*k*/, T entry) { return entry; });
    return row;
}

/// That for lane i of a warp's group. The lanes must all see the factors, and they overwrite the
/// diagonal.
template <int Order, class T>
TEPHRA_DEVICE Vector<T, Order> inverse_row(SharedTile<T> LU, int n, int i) {
    if (i < n) LU(i, i) = inverse_of_any(LU(i, i));
    sync_warp();
    return row_of_inverse<Order>(LU, n, i);
}

}  // namespace tephra::device
