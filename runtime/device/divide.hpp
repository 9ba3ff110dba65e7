// Division by a pivot in kernels: fast for ordinary pivots, and safe at the ends of the range.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/scalar.hpp"

namespace tephra::device {

// The complex forms spell out which products fuse. Left to the compiler, two copies of the same
// expression might round differently, and a result might depend on the path that reached it.

/// 1 / pivot, for a pivot that is_moderate.
template <class T>
TEPHRA_DEVICE T inverse(T pivot) {
    if constexpr (is_complex<T>) {
        const auto scale = reciprocal(std::fma(pivot.x, pivot.x, pivot.y * pivot.y));
        return {pivot.x * scale, -pivot.y * scale};
    } else {
        return reciprocal(pivot);
    }
}

template <class T>
TEPHRA_DEVICE T multiply(T a, T b) {
    if constexpr (is_complex<T>) {
        return {std::fma(a.x, b.x, -(a.y * b.y)), std::fma(a.x, b.y, a.y * b.x)};
    } else {
        return a * b;
    }
}

template <class T>
TEPHRA_DEVICE_COLD T divide_by_extreme(T entry, T pivot) {
    return entry / pivot;
}

/// Divides by any pivot. If it is moderate, that is multiply(entry, inverse(pivot)) to the bit.
template <class T>
class Divisor {
public:
    TEPHRA_DEVICE explicit Divisor(T pivot)
        : pivot_(pivot), moderate_(is_moderate(pivot)), inverse_(inverse(pivot)) {}

    TEPHRA_DEVICE T operator()(T entry) const {
        return moderate_ ? multiply(entry, inverse_) : divide_by_extreme(entry, pivot_);
    }

    /// Corrects for the rounding of the inverse, so that 49 / 49 is 1, as after a true division.
    [[nodiscard]] TEPHRA_DEVICE T refined(T entry) const {
        const T quotient = (*this)(entry);
        if (!moderate_ || !is_moderate(quotient)) return quotient;
        const T remainder = subtract_product(entry, quotient, pivot_);
        return subtract_product(quotient, -remainder, inverse_);
    }

private:
    T pivot_;
    bool moderate_;
    T inverse_;
};

}  // namespace tephra::device
