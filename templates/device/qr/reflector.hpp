// Householder reflections, with the signs and the special cases of LAPACK's larfg.
#pragma once

#include <limits>

#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra {

template <class T>
TEPHRA_HOST_DEVICE RealOf<T> larger_part(T entry) {
    return std::fmax(std::fabs(real(entry)), std::fabs(imag(entry)));
}

/// A normal power of two that brings `size` near to 1.
template <class Real>
TEPHRA_HOST_DEVICE Real scale_for(Real size) {
    constexpr int most = std::numeric_limits<Real>::max_exponent - 2;
    return std::ldexp(Real(1), -lesser(greater(std::ilogb(size), -most), most));
}

/// H = I - tau v v^H, where v starts with a 1. H^H turns the column (alpha, x) into (beta, 0).
template <class T>
struct Reflector {
    using Real = RealOf<T>;

    Real beta;
    T tau;
    Real scale;  ///< a power of two, apart from `factor` since their product may overflow
    T factor;

    /// The entry of v that stands for this entry of x.
    TEPHRA_HOST_DEVICE T operator()(T entry) const { return entry * scale * factor; }

    /// x.fold(measure, combine) combines the measures of x's entries, and gives 0 if there are
    /// none. Threads that call it together must do so equally often, so x.any(vote) asks them all.
    /// Tail also says how to take a root and a reciprocal.
    template <class Tail>
    static TEPHRA_HOST_DEVICE Reflector of(T alpha, const Tail& x) {
        const auto add = [](Real a, Real b) { return a + b; };
        const Real squares = x.fold([](T entry) { return abs2(entry); }, add);
        const bool ordinary = is_moderate(squares) && abs2(alpha) < moderate_limit<Real>;
        Real scale = 1;
        Real unscale = 1;
        Real scaled_squares = squares;
        if (x.any(!ordinary)) [[unlikely]] {
            const Real largest = x.fold([](T entry) { return larger_part(entry); },
                                        [](Real a, Real b) { return std::fmax(a, b); });
            const Real needed = scale_for(std::fmax(largest, larger_part(alpha)));
            const Real again = x.fold([=](T entry) { return abs2(entry * needed); }, add);
            if (largest == 0 && squares == 0 && imag(alpha) == 0) return identity(alpha);
            if (!ordinary) {
                scale = needed;
                unscale = Tail::reciprocal(needed);
                scaled_squares = again;
            }
        }
        Reflector H = of_moderate<Tail>(alpha * scale, scaled_squares);
        H.beta *= unscale;
        H.scale = scale;
        return H;
    }

    /// For a column whose norm is not 0, and can be squared. `squares` is the sum of x's.
    template <class Arithmetic>
    static TEPHRA_HOST_DEVICE Reflector of_moderate(T alpha, Real squares) {
        const Real beta = -std::copysign(Arithmetic::root(abs2(alpha) + squares), real(alpha));
        const T first = alpha - beta;  // of v, before it is made 1
        const T factor = is_complex<T> ? conj(first) * Arithmetic::reciprocal(abs2(first))
                                       : make_scalar<T>(Arithmetic::reciprocal(real(first)));
        return {beta, first * -Arithmetic::reciprocal(beta), 1, factor};
    }

    /// For a real alpha and an x of zeros.
    static TEPHRA_HOST_DEVICE Reflector identity(T alpha) { return {real(alpha), {}, 1, {}}; }
};

}  // namespace tephra
