// The steps from a Hermitian matrix's eigenvalues to its rank, pseudoinverse and SVD. They run
// as those of actions.hpp do.
#pragma once

#include <limits>

#include "bindings/python/native/actions.hpp"

namespace tephra::python {

/// Each member's eigenvalues in ascending order, and which of them count.
template <class Real>
struct Eigenvalues {
    static constexpr Real largest_finite = std::numeric_limits<Real>::max();

    Real* values;
    int length;
    Real rtol = 0;
    Real atol = 0;

    [[nodiscard]] TEPHRA_HOST_DEVICE Real operator()(Index b, int k) const {
        return values[b * length + k];
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Real modulus(Index b, int k) const {
        return std::fabs((*this)(b, k));
    }

    /// The NaN of a member that failed does not count. A value that has overflowed does not take
    /// the others with it.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool counts(Index b, int k) const {
        const Real largest = std::fmax(modulus(b, 0), modulus(b, length - 1));
        return modulus(b, k) > atol && modulus(b, k) > rtol * std::fmin(largest, largest_finite);
    }
};

template <class T>
struct CountRank {
    Eigenvalues<RealOf<T>> eigenvalues;
    int* ranks;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        int rank = 0;
        for (int k = 0; k < eigenvalues.length; ++k)
            rank += eigenvalues.counts(s.member, k) ? 1 : 0;
        ranks[s.member] = rank;
    }
};

/// Divides each vector by its value, or multiplies it by 0, which keeps a failure's NaN. The
/// vectors are the rows, so that neighbouring threads take neighbours.
template <class T>
struct DivideVectors {
    Eigenvalues<RealOf<T>> eigenvalues;
    Matrices<T> source;
    Matrices<T> target;

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        for (int k = s.first; k < eigenvalues.length; k += s.step) {
            const T entry = source(s.member, k, s.column);
            target(s.member, k, s.column) = eigenvalues.counts(s.member, k)
                                                ? entry / eigenvalues(s.member, k)
                                                : entry * RealOf<T>{0};
        }
    }
};

/// Z diag(w) Z^H is an SVD once it is in descending order of |w|, with the signs of w in V.
template <class T>
struct SortByModulus {
    /// Each thread finds its column's place anew, so only a few share a column.
    static constexpr int threads_per_column = 8;

    Eigenvalues<RealOf<T>> eigenvalues;
    Matrices<T> Z;  ///< empty if no vectors are wanted
    Matrices<T> U;
    RealOf<T>* singular_values;
    Matrices<T> VH;

    /// Values that are equal, or NaN, keep their order.
    [[nodiscard]] TEPHRA_HOST_DEVICE int place_of(Index b, int k) const {
        const auto own = eigenvalues.modulus(b, k);
        int place = 0;
        for (int j = 0; j < eigenvalues.length; ++j) {
            const auto other = eigenvalues.modulus(b, j);
            if (j < k ? !(other < own) : other > own) ++place;
        }
        return place;
    }

    TEPHRA_HOST_DEVICE void operator()(Stripe s) const {
        const Index b = s.member;
        const int place = place_of(b, s.column);
        if (s.first == 0)
            singular_values[b * eigenvalues.length + place] = eigenvalues.modulus(b, s.column);
        const RealOf<T> sign = eigenvalues(b, s.column) < 0 ? -1 : 1;
        for (int i = s.first; i < Z.rows; i += s.step) {
            U(b, i, place) = Z(b, i, s.column);
            VH(b, place, i) = conj(Z(b, i, s.column)) * sign;
        }
    }
};

}  // namespace tephra::python
