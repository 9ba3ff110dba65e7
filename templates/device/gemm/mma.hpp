// A warp's product on the tensor cores, which serve double precision alone. On the H100, ordinary
// fused multiply-adds are as fast in single precision.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/scalar.hpp"

namespace tephra::device {

template <class T>
constexpr bool by_mma = has_mma && std::is_same_v<RealOf<T>, double>;

template <class T>
TEPHRA_DEVICE RealOf<T>& part(T& entry, [[maybe_unused]] int which) {
    if constexpr (is_complex<T>) {
        return which == 0 ? entry.x : entry.y;
    } else {
        return entry;
    }
}

/// C -= A B, for a C of 32 x 8 and a B of 8 x 8. Lane 4 g + t holds four rows by two columns of C,
/// the same rows by two columns of A as a(r, k), and those two rows of B in one column. The lanes
/// with one g share their rows of C, and their column of B is C's column g % 2 in lanes t = g / 2.
/// Within that, a caller may number the rows and the columns as it likes. With `upper_half`, only
/// the lane's first two rows are done.
template <class T, class Left>
TEPHRA_DEVICE void subtract_by_mma(T (&C)[4][2], Left a, T b0, T b1, bool upper_half = false) {
    TEPHRA_UNROLL
    for (int r = 0; r < 4; r += 2) {
        if (r > 0 && upper_half) break;
        // Each part is 0 for the real one, and 1 for the imaginary.
        const auto add = [&](int of_c, int of_a, double first, double second) {
            const auto left = [&](int row, int k) {
                return of_a == 0 ? real(a(row, k)) : imag(a(row, k));
            };
            mma(part(C[r][0], of_c), part(C[r][1], of_c), part(C[r + 1][0], of_c),
                part(C[r + 1][1], of_c), {left(r, 0), left(r + 1, 0), left(r, 1), left(r + 1, 1)},
                {first, second});
        };
        add(0, 0, -real(b0), -real(b1));
        if constexpr (is_complex<T>) {
            add(1, 1, -b0.x, -b1.x);
            add(0, 1, b0.y, b1.y);
            add(1, 0, -b0.y, -b1.y);
        }
    }
}

}  // namespace tephra::device
