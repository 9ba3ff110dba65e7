// Cholesky of a square, and the solve that goes with it. Both go by inner blocks of columns: a
// thread works through eight entries of a row, and then the block takes their product from the
// rest.
#pragma once

#include "runtime/device/arena.hpp"
#include "templates/device/cholesky/inner_block.hpp"
#include "templates/device/gemm/block_tile.hpp"

namespace tephra::device {

/// The parts of the slab serve in turn: first as the ring of BlockTile::subtract, and then as
/// these.
template <class T, int Order>
struct CholeskyStorage {
    TEPHRA_HOST_DEVICE explicit CholeskyStorage(SharedArena& arena)
        : slab(arena.slab<T>(greater(BlockTile<T, Order>::ring_rows, Order + 2 * ib), Order)),
          diagonal(arena.array<RealOf<T>>(Order)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> triangle() const { return slab; }
    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> raw() const { return slab.from(Order, 0); }
    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> finished() const { return slab.from(Order + ib, 0); }

    SharedTile<T> slab;
    RealOf<T>* diagonal;  ///< the pivots of a factorisation, or the inverses of a solve
};

namespace cholesky_steps {

/// The rows below an inner block's diagonal square that one warp takes. Its first lanes take the
/// square.
constexpr int rows_below = warp_size - ib;

template <class T>
TEPHRA_DEVICE AlignedVector<T, ib> load_row(SharedTile<T> columns, int i) {
    AlignedVector<T, ib> row;
    TEPHRA_UNROLL
    for (int k = 0; k < ib; ++k) row[k] = columns(k, i);
    return row;
}

template <class T>
TEPHRA_DEVICE void store_row(SharedTile<T> columns, int i, const AlignedVector<T, ib>& row) {
    TEPHRA_UNROLL
    for (int k = 0; k < ib; ++k) columns(k, i) = row[k];
}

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

/// The loop of both routines. finish(first) turns the raw inner block into the finished one, and
/// returns the inner block of L that goes with it.
template <class T, int Order, class Finish>
TEPHRA_DEVICE void by_inner_blocks(BlockTile<T, Order>& C, Strided<T> target,
                                   const CholeskyStorage<T, Order>& shared, Finish finish) {
    ColumnWalk<T, Order> output(target, C.region());
    TEPHRA_NO_UNROLL
    for (int first = 0; first < C.region().cols; first += ib) {
        C.spill(first, shared.raw());
        sync_block();
        const SharedTile<T> L = finish(first);
        sync_block();
        C.subtract_inner_block(shared.finished(), L, first + ib);
        output.store(shared.finished());
    }
}

}  // namespace cholesky_steps

/// The block stores L, where L L^H is the matrix whose lower triangle is in C, and spoils C.
///
/// The first warp gets the first pivot that is not positive, from 1, or 0. Such a pivot stays on
/// L's diagonal, and the rest of its column is zero.
template <class T, int Order>
TEPHRA_DEVICE int cholesky(BlockTile<T, Order>& C, Strided<T> L,
                           const CholeskyStorage<T, Order>& shared) {
    using namespace cholesky_steps;
    static_assert(ib + square_threads / warp_size * rows_below >= Order);
    const int n = C.region().cols;
    const int own_warp = warp();
    by_inner_blocks(C, L, shared, [&](int first) {
        if (own_warp == 0 || first + ib + own_warp * rows_below < n)
            factor_columns(shared, n, first, own_warp);
        return shared.finished();
    });
    sync_block();
    if (const int k = thread(); k < n) L(k, k) = root_of<T>(shared.diagonal[k]);
    int failed = 0;
    TEPHRA_UNROLL
    for (int first = Order - warp_size; first >= 0; first -= warp_size) {
        const int k = first + lane();
        const unsigned bad = ballot(k < n && !(shared.diagonal[k] > 0));
        if (bad != 0) failed = first + first_set_bit(bad);
    }
    return failed;
}

/// The block stores X = C L^-H, for an L from `cholesky`, and spoils C.
template <class T, int Order>
TEPHRA_DEVICE void solve_from_right(BlockTile<T, Order>& C, Strided<T> L, Strided<T> X,
                                    const CholeskyStorage<T, Order>& shared) {
    using namespace cholesky_steps;
    const int n = C.region().cols;
    ColumnWalk<T, Order> from_L(L, {n, n, true});
    TEPHRA_NO_UNROLL
    for (int k = 0; k < n; k += ib) from_L.start_load(shared.triangle().from(k, 0));
    if (const int k = thread(); k < n) {
        const auto root = real(L(k, k));
        shared.diagonal[k] = root > 0 ? 1 / root : 0;
    }
    cp_async_wait_all();

    by_inner_blocks(C, X, shared, [&](int first) {
        const SharedTile<T> columns = shared.triangle().from(first, 0);
        if (const int i = thread(); i < C.region().rows) {
            const auto inverses =
                reinterpret_cast<AlignedVector<RealOf<T>, ib>&>(shared.diagonal[first]);
            AlignedVector<T, ib> row = load_row(shared.raw(), i);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                const AlignedVector<T, ib> l = columns.run(k, first);
                row[k] = row[k] * inverses[k];
                TEPHRA_UNROLL
                for (int j = k + 1; j < ib; ++j)
                    row[j] = subtract_product(row[j], row[k], conj(l[j]));
            }
            store_row(shared.finished(), i, row);
        }
        return columns;
    });
}

}  // namespace tephra::device
