// A warp's product on the tensor cores, which serve double precision alone. On the H100, ordinary
// fused multiply-adds are as fast in single precision.
#pragma once

#include "runtime/device/device.hpp"

namespace tephra::device {

template <class T>
constexpr bool by_mma = has_mma && std::is_same_v<RealOf<T>, double>;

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
        const auto add = [&](auto of_c, auto of_a, double first, double second) {
            mma(of_c(C[r][0]), of_c(C[r][1]), of_c(C[r + 1][0]), of_c(C[r + 1][1]),
                {of_a(a(r, 0)), of_a(a(r + 1, 0)), of_a(a(r, 1)), of_a(a(r + 1, 1))},
                {first, second});
        };
        if constexpr (is_complex<T>) {
            const auto re = [](auto&& entry) -> auto& { return entry.x; };
            const auto im = [](auto&& entry) -> auto& { return entry.y; };
            add(re, re, -b0.x, -b1.x);
            add(im, im, -b0.x, -b1.x);
            add(re, im, b0.y, b1.y);
            add(im, re, -b0.y, -b1.y);
        } else {
            const auto whole = [](auto&& entry) -> auto& { return entry; };
            add(whole, whole, -b0, -b1);
        }
    }
}

}  // namespace tephra::device
