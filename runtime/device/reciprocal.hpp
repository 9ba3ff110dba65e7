// A reciprocal and an inverse root with no branch, for ordinary arguments. The host has them too.
#pragma once

#include <cmath>

#include "runtime/core/attributes.hpp"

namespace tephra::device {

#ifdef __CUDA_ARCH__

/// 1 / x, where x and 1 / x are both normal: a division without its branch for the other cases.
TEPHRA_HOST_DEVICE float reciprocal(float x) {
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return fmaf(r, fmaf(-x, r, 1), r);
}

TEPHRA_HOST_DEVICE double reciprocal(double x) {
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double error = fma(-x, r, 1.0);
    r = fma(r, fma(error, error, error), r);
    return fma(r, fma(-x, r, 1.0), r);
}

/// 1 / sqrt(x) to within a unit in the last place, where x is normal and positive. It has no
/// branch.
TEPHRA_HOST_DEVICE float inverse_root(float x) {
    float r;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return fmaf(0.5F * r, fmaf(-x * r, r, 1), r);
}

TEPHRA_HOST_DEVICE double inverse_root(double x) {
    double r;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double error = fma(-x * r, r, 1.0);
    return fma(fma(0.375, error, 0.5), r * error, r);
}

#else

/// Outside its range a GPU's gives garbage, so this does too, which shows a misuse in the tests.
template <class Real>
TEPHRA_HOST_DEVICE Real reciprocal(Real x) {
    return std::isnormal(x) && std::isnormal(1 / x) ? 1 / x : Real(NAN);
}

template <class Real>
TEPHRA_HOST_DEVICE Real inverse_root(Real x) {
    return std::isnormal(x) ? 1 / std::sqrt(x) : Real(NAN);
}

#endif

}  // namespace tephra::device
