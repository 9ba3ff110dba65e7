// The reciprocal of reciprocal.hpp without its last refinement, for sums that are mostly divisions.
#pragma once

#include "runtime/device/reciprocal.hpp"

namespace tephra::device {

#ifdef __CUDA_ARCH__

/// 1 / x to within a unit in the last place, where x and 1 / x are both normal.
TEPHRA_HOST_DEVICE float near_reciprocal(float x) {
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return r;
}

TEPHRA_HOST_DEVICE double near_reciprocal(double x) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double error = fma(-x, r, 1.0);
    return fma(r, fma(error, error, error), r);
}

#else

template <class Real>
TEPHRA_HOST_DEVICE Real near_reciprocal(Real x) {
    return reciprocal(x);
}

#endif

}  // namespace tephra::device
