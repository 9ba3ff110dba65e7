// What Cholesky makes of a pivot.
#pragma once

#include "runtime/device/reciprocal.hpp"
#include "runtime/scalar.hpp"

namespace tephra::device {

template <class Real>
constexpr Real least_normal = Real(std::is_same_v<Real, float> ? 0x1p-126 : 0x1p-1022);

template <class Real>
constexpr Real most_finite =
    Real(std::is_same_v<Real, float> ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);

/// 1 / sqrt(pivot) with no branch, or 0 if the pivot is infinite or not positive.
template <class Real>
TEPHRA_HOST_DEVICE Real column_scale(Real pivot) {
    const Real lift = pivot < least_normal<Real> ? 0x1p32F : 1;
    const Real scale = inverse_root(pivot * (lift * lift)) * lift;
    return pivot > 0 && pivot <= most_finite<Real> ? scale : 0;
}

/// L's diagonal entry. A pivot that is not positive stays, as in LAPACK.
template <class T>
TEPHRA_HOST_DEVICE T root_of(RealOf<T> pivot) {
    return make_scalar<T>(pivot > 0 ? std::sqrt(pivot) : pivot);
}

}  // namespace tephra::device
