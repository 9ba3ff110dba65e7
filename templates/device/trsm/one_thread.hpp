// Forward substitution by one thread, with the right-hand sides in its registers.
#pragma once

#include "templates/device/divide.hpp"

namespace tephra::device {

/// x = L^-1 x, where L(i, k) gives the entries of a lower triangle. It is asked for each once.
template <bool Unit, class T, int Order, int Cols, class Triangle>
TEPHRA_HOST_DEVICE void substitute_in_thread(const Triangle& L, T (&x)[Order][Cols]) {
    TEPHRA_UNROLL
    for (int k = 0; k < Order; ++k) {
        if constexpr (!Unit) {
            const ExactDivisor<T> divide(L(k, k));
            TEPHRA_UNROLL
            for (int j = 0; j < Cols; ++j) x[k][j] = divide(x[k][j]);
        }
        TEPHRA_UNROLL
        for (int i = k + 1; i < Order; ++i) {
            const T entry = L(i, k);
            TEPHRA_UNROLL
            for (int j = 0; j < Cols; ++j) x[i][j] = subtract_product(x[i][j], entry, x[k][j]);
        }
    }
}

}  // namespace tephra::device
