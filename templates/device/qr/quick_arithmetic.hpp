#pragma once

#include "runtime/device/device.hpp"
#include "templates/device/qr/reflector.hpp"

namespace tephra::device {

/// The arithmetic of a Reflector in kernels. It has no branches, and takes only normal numbers.
struct QuickArithmetic {
    template <class Real>
    static TEPHRA_DEVICE Real root(Real x) {
        const Real inverse = inverse_root(x);
        const Real guess = x * inverse;
        return std::fma(std::fma(-guess, guess, x), inverse / 2, guess);
    }

    template <class Real>
    static TEPHRA_DEVICE Real reciprocal(Real x) {
        return device::reciprocal(x);
    }
};

}  // namespace tephra::device
