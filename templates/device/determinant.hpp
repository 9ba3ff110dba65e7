// A determinant leaves the range of floats at a modest order, so it is kept as a sign and the
// logarithm of its modulus.
#pragma once

#include <cmath>

#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// sign * exp(logarithm), where |sign| is 1, or 0 for zero.
template <class T>
struct Determinant {
    using Real = RealOf<T>;

    T sign = make_scalar<T>(1);
    Real logarithm = 0;

    static TEPHRA_HOST_DEVICE Determinant of(T value) {
        if (value == T{}) return {T{}, -Real(INFINITY)};
        if constexpr (is_complex<T>) {
            // The modulus of a finite number may overflow.
            const Real larger = std::fmax(std::abs(value.x), std::abs(value.y));
            const T scaled{value.x / larger, value.y / larger};
            const Real length = std::sqrt(abs2(scaled));
            return {scaled * (1 / length), std::log(larger) + std::log(length)};
        } else {
            return {std::isnan(value) ? value : std::copysign(Real(1), value),
                    std::log(std::abs(value))};
        }
    }

    /// What a step of LU contributes.
    static TEPHRA_HOST_DEVICE Determinant of_step(T pivot, bool swapped) {
        return of(swapped ? -pivot : pivot);
    }

    TEPHRA_HOST_DEVICE Determinant operator*(const Determinant& other) const {
        return {sign * other.sign, logarithm + other.logarithm};
    }
};

/// Where a batch's determinants go. Cholesky's have no signs.
template <class T>
struct Determinants {
    T* signs = nullptr;
    RealOf<T>* logarithms = nullptr;

    [[nodiscard]] TEPHRA_HOST_DEVICE bool given() const { return logarithms != nullptr; }

    TEPHRA_HOST_DEVICE void store(Index member, const Determinant<T>& whole) const {
        logarithms[member] = whole.logarithm;
        // Rounding has moved a complex sign off the unit circle.
        if (signs != nullptr) signs[member] = Determinant<T>::of(whole.sign).sign;
    }
};

}  // namespace tephra
