// A triangular solve from the right for a square that is in a block's registers. It goes by inner
// blocks of columns: a thread works through eight entries of a row, and then the block takes their
// product from the rest. Cholesky of a square has the same loop.
#pragma once

#include "runtime/device/arena.hpp"
#include "templates/device/divide.hpp"
#include "templates/device/gemm/block_tile.hpp"

namespace tephra::device {

/// The parts of the slab serve in turn: first as the ring of BlockTile::subtract, and then as
/// these. A Diagonal applies the inverse of an entry of the triangle's diagonal.
template <class T, int Order, class Diagonal>
struct SquareStorage {
    TEPHRA_HOST_DEVICE explicit SquareStorage(SharedArena& arena)
        : slab(arena.slab<T>(greater(BlockTile<T, Order>::ring_rows, Order + 2 * ib), Order)),
          diagonal(arena.array<Diagonal>(Order)),
          word(arena.array<int>(1)) {}

    static std::size_t bytes() { return SharedArena::bytes_for<SquareStorage>(); }

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> triangle() const { return slab; }
    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> raw() const { return slab.from(Order, 0); }
    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> finished() const { return slab.from(Order + ib, 0); }

    SharedTile<T> slab;
    Diagonal* diagonal;
    int* word;  ///< through which a block hears how far the others are
};

namespace square_steps {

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

/// finish(first) turns the raw inner block into the finished one, and returns the inner block of L
/// that goes with it.
template <bool Conjugates, class T, int Order, class Diagonal, class Finish>
TEPHRA_DEVICE void by_inner_blocks(BlockTile<T, Order>& C, Strided<T> target,
                                   const SquareStorage<T, Order, Diagonal>& shared, Finish finish) {
    ColumnWalk<T, Order> output(target, C.region());
    TEPHRA_NO_UNROLL
    for (int first = 0; first < C.region().cols; first += ib) {
        C.spill(first, shared.raw());
        sync_block();
        const SharedTile<T> L = finish(first);
        sync_block();
        C.template subtract_inner_block<Conjugates>(shared.finished(), L, first + ib);
        output.store(shared.finished());
    }
}

}  // namespace square_steps

/// The block stores X = C L^-H, or C L^-T unless it Conjugates, and spoils C. diagonal_for(k) makes
/// the Diagonal for column k.
template <bool Conjugates, class T, int Order, class Diagonal, class DiagonalFor>
TEPHRA_DEVICE void solve_from_right(BlockTile<T, Order>& C, Strided<T> L, Strided<T> X,
                                    const SquareStorage<T, Order, Diagonal>& shared,
                                    DiagonalFor diagonal_for) {
    using namespace square_steps;
    const int n = C.region().cols;
    ColumnWalk<T, Order> from_L(L, {n, n, true});
    TEPHRA_NO_UNROLL
    for (int k = 0; k < n; k += ib) from_L.start_load(shared.triangle().from(k, 0));
    if (const int k = thread(); k < Order) shared.diagonal[k] = diagonal_for(lesser(k, n - 1));
    cp_async_wait_all();

    by_inner_blocks<Conjugates>(C, X, shared, [&](int first) {
        const SharedTile<T> columns = shared.triangle().from(first, 0);
        if (const int i = thread(); i < C.region().rows) {
            const auto& diagonal =
                reinterpret_cast<const AlignedVector<Diagonal, ib>&>(shared.diagonal[first]);
            AlignedVector<T, ib> row = load_row(shared.raw(), i);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                const AlignedVector<T, ib> l = columns.run(k, first);
                row[k] = diagonal[k](row[k]);
                TEPHRA_UNROLL
                for (int j = k + 1; j < ib; ++j)
                    row[j] = subtract_product(row[j], row[k], conj_if(Conjugates, l[j]));
            }
            store_row(shared.finished(), i, row);
        }
        return columns;
    });
}

}  // namespace tephra::device
