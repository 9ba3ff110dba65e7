// How an iteration for eigenvalues or singular values ends, and the scale at which it works.
#pragma once

#include "runtime/device/reciprocal.hpp"
#include "templates/device/qr/reflector.hpp"

namespace tephra {

/// For kernels, which may not call numeric_limits.
template <class Real>
constexpr Real epsilon_of = std::numeric_limits<Real>::epsilon();

/// The positive values of info. Such a member's results are all NaN.
constexpr int info_not_finite = 1;
constexpr int info_not_converged = 2;

/// The larger part of an entry, which is infinite for a NaN too.
template <class T>
TEPHRA_HOST_DEVICE RealOf<T> size_or_infinity(T entry) {
    const bool is_number = real(entry) == real(entry) && imag(entry) == imag(entry);
    return is_number ? larger_part(entry) : RealOf<T>(INFINITY);
}

/// A matrix is brought near to 1 by a power of two, so that its entries can be squared. One that
/// is not finite is taken as zeros, which cost no more time than any other matrix.
template <class Real>
struct Normalisation {
    Real factor;  ///< 0 if the matrix is not finite

    /// From the largest size_or_infinity of its entries.
    static TEPHRA_HOST_DEVICE Normalisation of(Real largest) {
        return {largest < Real(INFINITY) ? scale_for(largest) : 0};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE int info() const { return factor > 0 ? 0 : info_not_finite; }

    template <class T>
    TEPHRA_HOST_DEVICE T operator()(T entry) const {
        return factor > 0 ? entry * factor : T{};
    }

    /// An eigenvalue or a singular value of the matrix as it was given.
    [[nodiscard]] TEPHRA_HOST_DEVICE Real undo(Real value) const {
        return factor > 0 ? value * device::reciprocal(factor) : Real(NAN);
    }
};

/// What multiplies a member's results: 1, or NaN if it has failed.
template <class Real>
TEPHRA_HOST_DEVICE Real nan_if_failed(int info) {
    return info == 0 ? 1 : Real(NAN);
}

}  // namespace tephra
