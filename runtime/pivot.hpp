// LAPACK's rule for choosing a pivot, in a form that can be applied in any order.
#pragma once

#include "runtime/scalar.hpp"

namespace tephra {

template <class Real>
struct PivotCandidate {
    Real magnitude = -1;  ///< negative for one that cannot win
    int row = 0;

    /// LAPACK scans down from the diagonal and moves on only to a larger entry. So a NaN wins on
    /// the diagonal, and loses anywhere else.
    template <class T>
    static TEPHRA_HOST_DEVICE PivotCandidate of(T entry, int row, int diagonal) {
        const Real magnitude = abs1(entry);
        if (magnitude >= 0) return {magnitude, row};
        return {row == diagonal ? Real(INFINITY) : Real(-1), row};
    }

    static TEPHRA_HOST_DEVICE PivotCandidate better(PivotCandidate a, PivotCandidate b) {
        const bool b_wins =
            b.magnitude > a.magnitude || (b.magnitude == a.magnitude && b.row < a.row);
        return b_wins ? b : a;
    }
};

/// Where a row is after rows `first` and `second` have been swapped.
TEPHRA_HOST_DEVICE int after_swap(int row, int first, int second) {
    if (row == first) return second;
    return row == second ? first : row;
}

}  // namespace tephra
