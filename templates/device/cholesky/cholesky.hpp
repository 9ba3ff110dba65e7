// Cholesky of a square that is in a block's registers, and the solve that goes with it.
#pragma once

#include "templates/device/cholesky/inner_block.hpp"
#include "templates/device/trsm/square.hpp"

namespace tephra::device {

/// The inverse of an entry of L's diagonal. While a square is factored, it holds the pivot.
template <class T>
struct RealFactor {
    RealOf<T> value;

    TEPHRA_DEVICE T operator()(T entry) const { return entry * value; }
};

template <class T, int Order>
using CholeskyStorage = SquareStorage<T, Order, RealFactor<T>>;

namespace square_steps {

/// The rows below an inner block's diagonal square that one warp takes. Its first lanes take the
/// square.
constexpr int rows_below = warp_size - ib;

/// One warp's share of the inner block that starts at `first`, of a square of order n.
template <class T, int Order>
TEPHRA_DEVICE void factor_columns(const CholeskyStorage<T, Order>& shared, int n, int first,
                                  int own_warp) {
    const bool below = lane() >= ib;
    const int i = first + lane() + (below ? own_warp * rows_below : 0);
    const FactoredInnerBlock<T> done = factor_inner_block<T>(
        n - first, [&] { return load_row(shared.raw(), lesser(i, Order - 1)); });
    if (i < n && (below || own_warp == 0)) store_row(shared.finished(), i, done.row);
    if (thread() == 0)
        reinterpret_cast<AlignedVector<RealOf<T>, ib>&>(shared.diagonal[first]) = done.pivots;
}

}  // namespace square_steps

/// The block stores L, where L L^H is the matrix whose lower triangle is in C, and spoils C.
///
/// The first warp gets the first pivot that is not positive, from 1, or 0. Such a pivot stays on
/// L's diagonal, and the rest of its column is zero.
template <class T, int Order>
TEPHRA_DEVICE int cholesky(BlockTile<T, Order>& C, Strided<T> L,
                           const CholeskyStorage<T, Order>& shared) {
    using namespace square_steps;
    static_assert(ib + square_threads / warp_size * rows_below >= Order);
    const int n = C.region().cols;
    const int own_warp = warp();
    by_inner_blocks<true>(C, L, shared, [&](int first) {
        if (own_warp == 0 || first + ib + own_warp * rows_below < n)
            factor_columns(shared, n, first, own_warp);
        return shared.finished();
    });
    sync_block();
    if (const int k = thread(); k < n) L(k, k) = root_of<T>(shared.diagonal[k].value);
    int failed = 0;
    TEPHRA_UNROLL
    for (int first = Order - warp_size; first >= 0; first -= warp_size) {
        const int k = first + lane();
        const unsigned bad = ballot(k < n && !(shared.diagonal[k].value > 0));
        if (bad != 0) failed = first + first_set_bit(bad);
    }
    return failed;
}

/// The block stores X = C L^-H, for an L from `cholesky`, and spoils C.
template <class T, int Order>
TEPHRA_DEVICE void solve_from_right(BlockTile<T, Order>& C, Strided<T> L, Strided<T> X,
                                    const CholeskyStorage<T, Order>& shared) {
    solve_from_right<true>(C, L, X, shared, [&](int k) {
        const auto root = real(L(k, k));
        return RealFactor<T>{root > 0 ? 1 / root : 0};
    });
}

}  // namespace tephra::device
