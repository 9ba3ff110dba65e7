// IEEE half precision, as a format to store in. It needs no CUDA header, so that every back end
// rounds alike.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "runtime/core/attributes.hpp"

namespace tephra {

struct Half {
    static constexpr unsigned sign = 0x8000;
    static constexpr unsigned infinity = 0x7c00;
    static constexpr unsigned not_a_number = 0x7e00;
    static constexpr int digits = 10;  ///< after the point

    std::uint16_t bits;
};

/// To nearest, and to even on a tie.
TEPHRA_HOST_DEVICE Half to_half(float value) {
    const auto bits_of = [](float x) {
        std::uint32_t bits = 0;
        memcpy(&bits, &x, sizeof bits);
        return bits;
    };
    const float size = std::fabs(value);
    std::uint32_t bits = std::isnan(value) ? Half::not_a_number : Half::infinity;
    if (size < 0x1p-14F) {
        // Floats from 1/2 up are as far apart as subnormal halves, so the sum does the rounding.
        bits = bits_of(size + 0.5F) - bits_of(0.5F);
    } else if (size < 0x1p16F) {
        constexpr int dropped = 23 - Half::digits;
        const std::uint32_t rebiased = bits_of(size) - bits_of(0x1p-15F);
        const std::uint32_t odd = (rebiased >> dropped) & 1;
        bits = (rebiased + (1U << (dropped - 1)) - 1 + odd) >> dropped;
    }
    return {static_cast<std::uint16_t>(bits | ((bits_of(value) >> 16) & Half::sign))};
}

TEPHRA_HOST_DEVICE float to_float(Half value) {
    constexpr int one = 1 << Half::digits;
    const int exponent = static_cast<int>(value.bits & Half::infinity) / one;
    const int fraction = value.bits % one;
    float size = fraction == 0 ? INFINITY : NAN;
    if (exponent == 0) {
        size = static_cast<float>(fraction) * 0x1p-24F;
    } else if (exponent < 31) {
        size = static_cast<float>(one + fraction) * static_cast<float>(1 << exponent) * 0x1p-25F;
    }
    return (value.bits & Half::sign) != 0 ? -size : size;
}

}  // namespace tephra
