// Cholesky of an inner block of columns by one warp. Each lane holds a row: the first eight those
// of the square on the diagonal, and the others any rows below it.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/cholesky/root.hpp"

namespace tephra::device {

template <class T>
struct FactoredInnerBlock {
    AlignedVector<T, ib> row;  ///< of L, but see root_of for its diagonal
    AlignedVector<RealOf<T>, ib> pivots;
    AlignedVector<RealOf<T>, ib> scales;  ///< 1 / sqrt(pivot), or 0 for one that is not positive

    /// Every lane works out every pivot, so that no shuffle comes between one root and the next.
    template <class InverseRoot>
    TEPHRA_DEVICE FactoredInnerBlock(const AlignedVector<T, ib>& raw, InverseRoot inverse_root_of)
        : row(raw) {
        pivots[0] = shuffle(real(row[0]), 0);
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            const T unscaled = row[k];
            scales[k] = inverse_root_of(pivots[k]);
            row[k] = unscaled * scales[k];
            TEPHRA_UNROLL
            for (int j = k + 1; j < ib; ++j) {
                const T l = shuffle(unscaled, j) * scales[k];
                if (j == k + 1)
                    pivots[j] = real(
                        subtract_product(make_scalar<T>(shuffle(real(row[j]), j)), l, conj(l)));
                row[j] = subtract_product(row[j], row[k], conj(l));
            }
        }
    }
};

/// Columns from `cols` on are garbage. load() gives the lane's row, and is called again if a pivot
/// needs more care than the fast root takes.
template <class T, class Load>
TEPHRA_DEVICE FactoredInnerBlock<T> factor_inner_block(int cols, Load load) {
    using Real = RealOf<T>;
    FactoredInnerBlock<T> done(load(), [](Real pivot) { return inverse_root(pivot); });
    bool ordinary = true;
    TEPHRA_UNROLL
    for (int k = 0; k < ib; ++k)
        ordinary &= (done.pivots[k] >= least_normal<Real> && done.pivots[k] <= most_finite<Real>) ||
                    k >= cols;
    if (any_lane(!ordinary))
        done = {load(), [](Real pivot) { return pivot > 0 ? 1 / std::sqrt(pivot) : 0; }};
    return done;
}

}  // namespace tephra::device
