// What makes a whole matrix of a factor: zeros above its diagonal, or NaN throughout.
#pragma once

#include "runtime/core/given_pivots.hpp"
#include "runtime/core/oriented.hpp"
#include "runtime/device/transfer.hpp"

namespace tephra::device {

template <class T>
TEPHRA_DEVICE_COLD void fill_square(Matrix<T> A, int n, T value, ThreadGroup group) {
    for (int entry = group.rank; entry < n * n; entry += group.size)
        A(entry % n, entry / n) = value;
}

/// The block clears those of rows x cols entries that are above the diagonal, which goes through
/// (lowered, 0). Each warp takes lines along which memory is contiguous.
template <class T>
TEPHRA_DEVICE void clear_above(Oriented<T> A, int rows, int cols, int lowered = 0) {
    const int lines = A.transposed ? rows : cols;
    TEPHRA_NO_UNROLL
    for (int line = warp(); line < lines; line += warp_count()) {
        const int begin = A.transposed ? greater(line + 1 - lowered, 0) : 0;
        const int end = A.transposed ? cols : lesser(line + lowered, rows);
        TEPHRA_NO_UNROLL
        for (int k = begin + lane(); k < end; k += warp_size) A.stored(k, line) = T{};
    }
}

}  // namespace tephra::device
