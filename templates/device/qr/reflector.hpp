// Householder reflections, with the signs and the special cases of LAPACK's larfg.
#pragma once

#include <limits>

#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra {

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
            if (largest == 0 && squares == 0 && imag(alpha) == 0) return {real(alpha), {}, 1, {}};
            if (!ordinary) {
                scale = needed;
                unscale = Tail::reciprocal(needed);
                scaled_squares = again;
            }
        }
        const T head = alpha * scale;
        const Real beta = -std::copysign(Tail::root(abs2(head) + scaled_squares), real(head));
        const T first = head - beta;  // of v, before it is made 1
        const T factor = is_complex<T> ? conj(first) * Tail::reciprocal(abs2(first))
                                       : make_scalar<T>(Tail::reciprocal(real(first)));
        return {beta * unscale, first * -Tail::reciprocal(beta), scale, factor};
    }

private:
    static TEPHRA_HOST_DEVICE Real larger_part(T entry) {
        return std::fmax(std::fabs(real(entry)), std::fabs(imag(entry)));
    }

    /// A normal power of two that brings `size` near to 1.
    static TEPHRA_HOST_DEVICE Real scale_for(Real size) {
        constexpr int most = std::numeric_limits<Real>::max_exponent - 2;
        return std::ldexp(Real(1), -lesser(greater(std::ilogb(size), -most), most));
    }
};

}  // namespace tephra
