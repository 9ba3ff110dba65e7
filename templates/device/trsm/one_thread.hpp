// Forward substitution by one thread, with the right-hand side in its registers.
#pragma once

#include "templates/device/divide.hpp"

namespace tephra::device {

/// x = L^-1 x, for the lower triangle of a SharedTile or a Computed. It reads each entry once.
template <class Triangle, class T, int Order>
TEPHRA_HOST_DEVICE void substitute_in_thread(Triangle L, bool unit, T (&x)[Order]) {
    TEPHRA_UNROLL
    for (int i = 0; i < Order; ++i) {
        const auto row = L.template run<Order>(i, 0);
        TEPHRA_UNROLL
        for (int k = 0; k < i; ++k) x[i] = subtract_product(x[i], row[k], x[k]);
        if (!unit) x[i] = ExactDivisor<T>(row[i])(x[i]);
    }
}

}  // namespace tephra::device
