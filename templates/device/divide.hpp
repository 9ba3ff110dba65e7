// Division by a pivot: fast for ordinary pivots, and safe at the ends of the range.
#pragma once

#include <cstdint>
#include <cstring>

#include "runtime/device/reciprocal.hpp"
#include "runtime/matrix.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::device {

/// Exponent and first digits: these order magnitudes as the numbers themselves do.
template <class Real>
TEPHRA_HOST_DEVICE int leading_bits(Real value) {
    int words[sizeof(Real) / sizeof(int)];
    memcpy(words, &value, sizeof(Real));
    return words[sizeof(Real) / sizeof(int) - 1] & INT32_MAX;
}

template <class Real>
TEPHRA_HOST_DEVICE Real from_leading_bits(int bits) {
    int words[sizeof(Real) / sizeof(int)] = {};
    words[sizeof(Real) / sizeof(int) - 1] = bits;
    Real value;
    memcpy(&value, words, sizeof(Real));
    return value;
}

// The complex forms spell out which products fuse. Left to the compiler, two copies of the same
// expression might round differently, and a result might depend on the path that reached it.

/// 1 / pivot, for a pivot that is_moderate.
template <class T>
TEPHRA_HOST_DEVICE T inverse(T pivot) {
    if constexpr (is_complex<T>) {
        const auto scale = reciprocal(std::fma(pivot.x, pivot.x, pivot.y * pivot.y));
        return {pivot.x * scale, -pivot.y * scale};
    } else {
        return reciprocal(pivot);
    }
}

template <class T>
TEPHRA_HOST_DEVICE T multiply(T a, T b) {
    if constexpr (is_complex<T>) {
        return {std::fma(a.x, b.x, -(a.y * b.y)), std::fma(a.x, b.y, a.y * b.x)};
    } else {
        return a * b;
    }
}

template <class T>
TEPHRA_HOST_DEVICE_COLD T divide_by_extreme(T entry, T pivot) {
    return multiplier_by_division(entry, pivot);
}

template <class T>
TEPHRA_HOST_DEVICE T inverse_of_any(T pivot) {
    const T quick = inverse(pivot);
    return is_moderate(pivot) ? quick : divide_by_extreme(make_scalar<T>(1), pivot);
}

/// What LU keeps below a pivot that is_moderate. After a search by PivotKeys that had no doubt,
/// no entry equals the pivot, and `multiply` gives the same bits.
template <class T>
TEPHRA_HOST_DEVICE T multiplier_for(T entry, T pivot, T its_inverse) {
    return multiplier_from(multiply(entry, its_inverse), entry, pivot);
}

/// Divides by any pivot. If it is moderate, that is the above to the bit.
template <class T>
class Divisor {
public:
    TEPHRA_HOST_DEVICE explicit Divisor(T pivot)
        : pivot_(pivot), moderate_(is_moderate(pivot)), inverse_(inverse(pivot)) {}

    TEPHRA_HOST_DEVICE T operator()(T entry) const {
        return moderate_ ? multiplier_for(entry, pivot_, inverse_)
                         : divide_by_extreme(entry, pivot_);
    }

private:
    T pivot_;
    bool moderate_;
    T inverse_;
};

/// What LU keeps below any pivot. A zero divides nothing, as in LAPACK.
template <class T>
TEPHRA_HOST_DEVICE T multiplier_for(T entry, T pivot) {
    if (is_moderate(pivot)) [[likely]]
        return multiplier_for(entry, pivot, inverse(pivot));
    return pivot == T{} ? entry : divide_by_extreme(entry, pivot);
}

template <class T>
struct RaisedPivot {
    T value;
    bool deficient;
};

template <class T>
TEPHRA_HOST_DEVICE_COLD RaisedPivot<T> raise_small_pivot(RealOf<T> tolerance, T pivot) {
    const bool deficient = is_deficient(pivot, tolerance);
    return {deficient && tolerance > 0 ? raised_to(tolerance, pivot) : pivot, deficient};
}

/// Without pivoting: whether a pivot is moderate, and too large for the tolerance to change.
template <class T>
TEPHRA_HOST_DEVICE bool is_ordinary(T pivot, RealOf<T> tolerance) {
    return is_moderate(pivot) && abs1(pivot) >= 2 * tolerance;
}

/// Divides as a solve must, with the inverse's rounding corrected, so that 49 / 49 is 1. It has no
/// branch: the divisor is scaled to about 1 by a power of two, and so is each entry.
template <class T>
class ExactDivisor {
    using Real = RealOf<T>;

public:
    TEPHRA_HOST_DEVICE explicit ExactDivisor(T divisor)
        : scale_(scale_for(divisor)), scaled_(divisor * scale_), inverse_(inverse(scaled_)) {
        if (scaled_ == T{}) inverse_ = make_scalar<T>(Real(INFINITY));
        if (abs1(scaled_) == Real(INFINITY)) inverse_ = T{};
    }

    TEPHRA_HOST_DEVICE T operator()(T entry) const {
        const T dividend = entry * scale_;
        const T quotient = multiply(dividend, inverse_);
        const T excess = subtract_product(-dividend, -quotient, scaled_);
        return std::isfinite(abs1(excess)) ? subtract_product(quotient, excess, inverse_)
                                           : quotient;
    }

    /// What LU keeps below this divisor, which must not be zero. Its chain is half as long.
    [[nodiscard]] TEPHRA_HOST_DEVICE T multiplier(T entry) const {
        return multiplier_for(entry * scale_, scaled_, inverse_);
    }

private:
    /// A normal power of two that brings `divisor` near to 1. A small one stops short of 1, so that
    /// a scaled entry overflows only if its quotient does.
    static TEPHRA_HOST_DEVICE Real scale_for(T divisor) {
        constexpr int unit = std::is_same_v<Real, float> ? 1 << 23 : 1 << 20;
        constexpr int bias = INT32_MAX / unit / 2;
        constexpr int margin = is_complex<T> ? 2 : 1;
        const int exponent =
            greater(leading_bits(real(divisor)), leading_bits(imag(divisor))) / unit - bias;
        const int shift =
            exponent < 0 ? greater(-exponent - margin, 0) : -lesser(exponent, bias - 1);
        return from_leading_bits<Real>((bias + shift) * unit);
    }

    Real scale_;
    T scaled_;
    T inverse_;
};

}  // namespace tephra::device
