// Least squares scales a matrix that is near an end of the range, as LAPACK does. Otherwise its
// norms could overflow, or its rounding errors be those of subnormal numbers.
#pragma once

#include <limits>

#include "runtime/scalar.hpp"

namespace tephra {

/// The kinds of entry that a matrix has. It starts as zeros. Threads may note entries at once,
/// since they all write the same.
template <class Real>
struct Magnitudes {
    static constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
    static constexpr Real largest = std::numeric_limits<Real>::max();
    static constexpr Real tiny = std::numeric_limits<Real>::min() / epsilon;

    int above_tiny;
    int huge;
    int not_finite;

    template <class T>
    TEPHRA_HOST_DEVICE void note(T entry) {
        note_part(std::fabs(real(entry)));
        if constexpr (is_complex<T>) note_part(std::fabs(imag(entry)));
    }

    /// A power of two, which is 1 for nearly every matrix.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real scale() const {
        if (huge != 0) return epsilon;
        return above_tiny != 0 ? 1 : 1 / epsilon / epsilon;
    }

private:
    TEPHRA_HOST_DEVICE void note_part(Real size) {
        if (size >= tiny && above_tiny == 0) above_tiny = 1;
        if (size <= largest * epsilon) return;
        if (size <= largest) huge = 1;
        if (!(size <= largest)) not_finite = 1;
    }
};

/// Those of one member's A and B.
template <class Real>
struct Scaling {
    Magnitudes<Real> A;
    Magnitudes<Real> B;

    /// From the scaled problem's solution to the true one.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real of_solution() const { return A.scale() / B.scale(); }
};

}  // namespace tephra
