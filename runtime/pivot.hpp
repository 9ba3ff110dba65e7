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

    [[nodiscard]] TEPHRA_HOST_DEVICE bool beats(PivotCandidate other) const {
        return magnitude > other.magnitude || (magnitude == other.magnitude && row < other.row);
    }

    static TEPHRA_HOST_DEVICE PivotCandidate better(PivotCandidate a, PivotCandidate b) {
        return b.beats(a) ? b : a;
    }
};

/// Without pivoting: the pivot, or, if its modulus is below the tolerance, the number of that
/// modulus with the pivot's sign or phase.
template <class T>
TEPHRA_HOST_DEVICE T raised_to(RealOf<T> tolerance, T pivot) {
    if (!(std::hypot(real(pivot), imag(pivot)) < tolerance)) return pivot;
    if (imag(pivot) == 0) return make_scalar<T>(std::copysign(tolerance, real(pivot)));
    const T scaled = pivot / abs1(pivot);  // a subnormal modulus has too few digits
    return scaled / std::hypot(real(scaled), imag(scaled)) * tolerance;
}

/// Where a row is after rows `first` and `second` have been swapped.
TEPHRA_HOST_DEVICE int after_swap(int row, int first, int second) {
    if (row == first) return second;
    return row == second ? first : row;
}

}  // namespace tephra
