// Right-looking Cholesky of a lower triangle whose rows are in registers: those of one thread, or
// of a group's lanes in turn. What the registers hold above the diagonal is garbage.
//
// A finished column reaches the other lanes through some Columns, which have
//   lanes, lane(), from_lane(value, lane), sync()    as ColumnsOfGroup has
//   put(i, k, entry, scaled)                         for the lane that has row i, which may be
//                                                    above k. It keeps `entry` if that is the pivot
//   run(i, k)                                        `length` entries of column k, from row i down
#pragma once

#include "templates/device/cholesky/root.hpp"

namespace tephra::device {

/// Returns the pivot.
template <class T, int Rows, int Order, class Columns>
TEPHRA_HOST_DEVICE RealOf<T> finish_column(T (&entries)[Rows][Order], int k, const Columns& L) {
    constexpr int lanes = Columns::lanes;
    const RealOf<T> pivot = L.from_lane(real(entries[k / lanes][k]), k % lanes);
    const RealOf<T> scale = column_scale(pivot);
    TEPHRA_UNROLL
    for (int r = k / lanes; r < Rows; ++r) {
        const int i = r * lanes + L.lane();
        const T entry = entries[r][k];
        entries[r][k] = entry * scale;
        L.put(i, k, entry, entries[r][k]);
    }
    return pivot;
}

template <class T, int Rows, int Order, class Columns>
TEPHRA_HOST_DEVICE void subtract_column(T (&entries)[Rows][Order], int k, const Columns& L) {
    constexpr int length = Columns::length;
    TEPHRA_UNROLL
    for (int first = (k + 1) / length * length; first < Order; first += length) {
        const auto column = L.run(first, k);
        TEPHRA_UNROLL
        for (int item = 0; item < length * Rows; ++item) {
            const int j = first + item / Rows;
            const int r = item % Rows;
            if (j <= k || j >= Order || r < j / Columns::lanes) continue;
            entries[r][j] = subtract_product(entries[r][j], entries[r][k], conj(column[j - first]));
        }
    }
}

/// For a matrix that starts at (corner, corner). Returns its info. The caller has yet to take the
/// root_of each pivot.
template <class T, int Rows, int Order, class Columns>
TEPHRA_HOST_DEVICE int cholesky_of_rows(T (&entries)[Rows][Order], int corner, const Columns& L) {
    int failed = 0;
    TEPHRA_UNROLL
    for (int k = 0; k < Order; ++k) {
        if (k < corner) continue;
        const RealOf<T> pivot = finish_column(entries, k, L);
        if (failed == 0 && !(pivot > 0)) failed = k + 1 - corner;
        L.sync();
        subtract_column(entries, k, L);
    }
    return failed;
}

}  // namespace tephra::device
