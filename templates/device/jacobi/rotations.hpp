// The plane rotations that make a 2 x 2 matrix diagonal. It comes from a matrix that has been
// brought near to 1.
#pragma once

#include "runtime/device/reciprocal.hpp"
#include "runtime/scalar.hpp"

namespace tephra::jacobi {

/// Entries whose squares are smaller count as zeros.
template <class Real>
constexpr Real least_square = 1 / moderate_limit<Real> / moderate_limit<Real>;

/// [c, s; -conj(s), conj(c)]. Cosine is T, or its real type.
template <class T, class Cosine = RealOf<T>>
struct Rotation {
    Cosine c = make_scalar<Cosine>(1);
    T s{};

    /// The row (x, y) times the rotation.
    TEPHRA_HOST_DEVICE void from_right(T& x, T& y) const {
        const T first = subtract_product(x * c, y, conj(s));
        y = subtract_product(y * conj(c), x, -s);
        x = first;
    }

    /// Its adjoint times the column (x, y).
    TEPHRA_HOST_DEVICE void adjoint_from_left(T& x, T& y) const {
        Rotation{conj(c), conj(s)}.from_right(x, y);
    }
};

/// J^H [p, b; conj(b), q] J is diagonal, with the entries p - shift and q + shift. The angle is at
/// most 45 degrees.
template <class T>
struct HermitianRotation {
    using Real = RealOf<T>;

    Rotation<T> J;
    Real shift = 0;

    /// The identity unless it is `wanted`, in which case abs2(b) is at least least_square. There is
    /// no branch, so that several can be worked out side by side.
    static TEPHRA_HOST_DEVICE HermitianRotation of(Real p, Real q, T b, bool wanted) {
        const Real half_gap = (q - p) / 2;
        const Real inverse_radius = device::inverse_root(wanted ? abs2(half_gap) + abs2(b) : 1);
        const Real squared_cosine = (1 + std::fabs(half_gap) * inverse_radius) / 2;
        const Real secant = device::inverse_root(squared_cosine);
        const Real weight = wanted ? std::copysign(inverse_radius * secant / 2, half_gap) : 0;
        return {{wanted ? squared_cosine * secant : 1, b * weight}, abs2(b) * weight * secant};
    }
};

/// left^H [a, b; c, d] right is diagonal, to within rounding errors of its norm.
template <class T>
struct TwoSidedRotation {
    using Real = RealOf<T>;

    Rotation<T, T> left;
    Rotation<T> right;

    /// For a matrix whose squares add up to least_square or more. The right rotation makes its
    /// columns orthogonal, and the left one turns the longer of them onto its axis.
    static TEPHRA_HOST_DEVICE TwoSidedRotation of(T a, T b, T c, T d) {
        const Real scale = device::inverse_root(abs2(a) + abs2(b) + abs2(c) + abs2(d));
        a = a * scale;
        b = b * scale;
        c = c * scale;
        d = d * scale;
        const Real first = abs2(a) + abs2(c);
        const Real second = abs2(b) + abs2(d);
        const T cross = conj(a) * b + conj(c) * d;
        const Rotation<T> right =
            HermitianRotation<T>::of(first, second, cross, abs2(cross) >= least_square<Real>).J;
        right.from_right(a, b);
        right.from_right(c, d);
        const T cosine = first > second ? a : conj(d);
        const T sine = first > second ? -conj(c) : b;
        const Real length = device::inverse_root(abs2(cosine) + abs2(sine));
        return {{cosine * length, sine * length}, right};
    }
};

/// A diagonal entry as a singular value, and the factor that its right vector needs for that.
template <class T>
struct Polar {
    RealOf<T> modulus;
    T unwinding;  ///< the conjugate of its phase

    static TEPHRA_HOST_DEVICE Polar of(T entry) {
        using Real = RealOf<T>;
        if constexpr (is_complex<T>) {
            const Real boost = abs1(entry) < 1 / moderate_limit<Real> ? moderate_limit<Real> : 1;
            const T larger = entry * boost;
            if (abs2(larger) < least_square<Real>) return {abs1(entry), make_scalar<T>(1)};
            const Real modulus = std::sqrt(abs2(larger));
            return {modulus / boost, conj(larger) / modulus};
        } else {
            return {std::fabs(entry), std::copysign(Real(1), entry)};
        }
    }
};

/// The pairs of a round-robin tournament. Those of one round have no index in common.
struct Pair {
    int p;
    int q;  ///< greater than p

    /// Of the `players` - 1 rounds, each with `players` / 2 seats. `players` is even.
    static TEPHRA_HOST_DEVICE constexpr Pair of(int players, int round, int seat) {
        const int last = players - 1;
        if (seat == 0) return {round, last};
        const int up = round + seat - (round + seat < last ? 0 : last);
        const int down = round - seat + (round < seat ? last : 0);
        return up < down ? Pair{up, down} : Pair{down, up};
    }
};

}  // namespace tephra::jacobi
