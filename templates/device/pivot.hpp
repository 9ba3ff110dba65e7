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

// An entry that equals its pivot has the multiplier 1 exactly, so that equal rows cancel. Neither a
// product with the pivot's inverse nor a complex quotient need be 1.

/// Given that product, for a pivot that is_moderate.
template <class T>
TEPHRA_HOST_DEVICE T multiplier_from(T product, T entry, T pivot) {
    return entry == pivot ? make_scalar<T>(1) : product;
}

/// For any pivot but zero.
template <class T>
TEPHRA_HOST_DEVICE T multiplier_by_division(T entry, T pivot) {
    return entry - pivot == T{} ? make_scalar<T>(1) : entry / pivot;
}

/// Equal rows cancel only if both meet the same products in the same order, which tensor cores and
/// BLAS do not keep. So matrices that are promised to show equal rows go a column at a time.
TEPHRA_HOST_DEVICE constexpr bool must_show_equal_rows(int m, int n) {
    return m == n && n <= 32;
}

/// LU's info after more steps, whose own info is `later`. It names the first zero pivot, from 1.
/// But with a tolerance above 0 no pivot stays zero, and it `counts` those that were raised.
TEPHRA_HOST_DEVICE int merged_info(int info, int earlier_steps, int later, bool counts) {
    if (counts) return info + later;
    return info == 0 && later != 0 ? earlier_steps + later : info;
}

/// Whether a step without pivoting shows in info: its pivot is zero, or is to be raised.
template <class T>
TEPHRA_HOST_DEVICE bool is_deficient(T pivot, RealOf<T> tolerance) {
    return pivot == T{} || std::hypot(real(pivot), imag(pivot)) < tolerance;
}

/// The number with the tolerance for its modulus, and a deficient pivot's sign or phase.
template <class T>
TEPHRA_HOST_DEVICE T raised_to(RealOf<T> tolerance, T pivot) {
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
