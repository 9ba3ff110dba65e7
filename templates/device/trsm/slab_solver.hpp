// A block's solve for a slab of right-hand sides, which it keeps in shared memory.
#pragma once

#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/trsm/substitution.hpp"
#include "templates/device/trsm/sweep.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::device {

/// One right-hand side at a time. If it stays InPlace, its entries must be neighbours.
template <class T, bool InPlace = false>
class OneColumn {
public:
    static constexpr int registers = InPlace ? 128 : 64;
    static constexpr bool in_place = InPlace;

    TEPHRA_HOST_DEVICE OneColumn(SharedArena& arena, int n, int /*width*/)
        : room_(arena.array<T>(InPlace ? 1 : n)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> slab_for(T* column) const {
        return {InPlace ? column : room_, 1};
    }

    template <class View>
    static TEPHRA_DEVICE void substitute(View L, int n, bool unit, SharedTile<T> x, int /*cols*/) {
        await_loads();
        if constexpr (sizeof(T) == 4) {
            // Floats leave registers for longer pieces, which make fewer trips to memory one after
            // another. Up to five inner blocks, too much of the second piece would be empty.
            if (n > 5 * ib) return sweep<T, warp_size>(L, n, unit, x);
        }
        sweep(L, n, unit, x);
    }

private:
    T* room_;
};

/// Up to a warp's lanes of them.
template <class T>
class ManyColumns {
public:
    static constexpr int registers = 128;
    static constexpr bool in_place = false;

    /// An inner block of rows goes first, so that the slab can be turned upside down.
    TEPHRA_HOST_DEVICE ManyColumns(SharedArena& arena, int n, int width)
        : stage_(triangle_stage<T>(arena)), room_(arena.slab<T>(ib + n, width)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> slab_for(T* /*first_column*/) const {
        return room_.from(ib, 0);
    }

    template <class View>
    TEPHRA_DEVICE void substitute(View L, int n, bool unit, SharedTile<T> x, int cols) const {
        device::substitute(Trapezoid<View>{L, n, n, unit}, x, cols, stage_);
    }

private:
    SharedTile<T> stage_;
    SharedTile<T> room_;
};

/// The columns of X and B from `first` on.
template <class T>
struct SlabSides {
    Strided<T> B;
    Strided<T> X;
    int first;
    int cols;
    bool identity = false;  ///< in place of B, for a solve that does not swap first
    T alpha = make_scalar<T>(1);
};

template <class T, class Columns>
class SlabSolver {
public:
    TEPHRA_HOST_DEVICE SlabSolver(SharedArena& arena, int n, int width, bool pivoted)
        : columns_(arena, n, width), partners_(arena.array<int>(pivoted ? n : 0)) {}

    /// Null `pivots` swap no rows. If one is bad, it fills the slab of X with NaN and returns
    /// false. A barrier must come before the next solve.
    template <class View>
    [[nodiscard]] TEPHRA_DEVICE bool solve(const Substitution& how, View L, const int* pivots,
                                           const SlabSides<T>& sides) const {
        const int n = how.n;
        const int cols = sides.cols;
        const Strided<T> target = sides.X.from(0, sides.first);
        const SharedTile<T> X = columns_.slab_for(target.data);
        const auto for_all = [&](auto visit) { for_each_stored(X, target, n, cols, visit); };

        start(how, sides, X);
        if (pivots != nullptr) {
            if (!take_pivots(pivots, n)) [[unlikely]] {
                fill_with_nan(target, n, cols);
                return false;
            }
            if (how.swaps_first()) swap_rows(X, n, cols, false);
        }

        // Above its ones, the identity's zeros stay.
        const int top = sides.identity ? sides.first / ib * ib : 0;
        columns_.substitute(L.from(top, top), n - top, how.unit, X.from(top, 0), cols);
        if (is_complex<T> && how.is_cholesky())
            for_all([](T& smem, const T& /*gmem*/) { smem = conj(smem); });
        if (how.factors != Factors::triangle)
            columns_.substitute(how.backward(L), n, how.unit_upper(), X.upside_down(n), cols);

        if (pivots != nullptr && !how.swaps_first()) {
            swap_rows(X, n, cols, true);
            sync_block();
        }
        for_all([&](const T& smem, T& gmem) { gmem = how.leaving(smem); });
        return true;
    }

private:
    /// Starts to fill the slab.
    static TEPHRA_DEVICE void start(const Substitution& how, const SlabSides<T>& sides,
                                    SharedTile<T> X) {
        if (sides.identity) {
            return for_each_entry(sides.cols, how.n, [&](int j, int i) {
                X(i, j) = make_scalar<T>(i == sides.first + j ? 1 : 0);
            });
        }
        const Strided<T> B = sides.B.from(0, sides.first);
        if constexpr (!Columns::in_place) start_load(X, B, how.n, sides.cols);
        if (!(is_complex<T> && how.conjugates) && sides.alpha == RealOf<T>(1)) return;
        cp_async_wait_all();
        for_each_stored(X, B, how.n, sides.cols, [&](T& smem, const T& /*gmem*/) {
            smem = how.entering(scaled_by(sides.alpha, smem));
        });
    }

    /// Returns whether all are good. Ends with a barrier, by which the slab is loaded.
    [[nodiscard]] TEPHRA_DEVICE bool take_pivots(const int* pivots, int n) const {
        bool bad = false;
        for (int k = thread(); k < n; k += thread_count()) {
            const int pivot = pivots[k];
            bad |= !is_pivot(pivot, k, n - 1 - k);
            partners_[k] = static_cast<int>(pivot - 1U);
        }
        cp_async_wait_all();
        return !block_finds(bad);
    }

    /// A thread takes each column.
    TEPHRA_DEVICE void swap_rows(SharedTile<T> X, int n, int cols, bool undo) const {
        if (thread() >= cols) return;
        TEPHRA_UNROLL_BY(4)
        for (int step = 0; step < n; ++step) {
            const int k = undo ? n - 1 - step : step;
            swap(X(k, thread()), X(partners_[k], thread()));
        }
    }

    Columns columns_;
    int* partners_;
};

template <class T, class Columns>
TEPHRA_HOST_DEVICE std::size_t solver_bytes(int n, int width, bool pivoted) {
    return SharedArena::bytes_for<SlabSolver<T, Columns>>(n, width, pivoted);
}

/// How many of `cols` columns to take at a time, or 0 if not even an inner block of them fits.
template <class T>
TEPHRA_HOST_DEVICE int columns_at_a_time(int n, int cols, bool pivoted, std::size_t budget) {
    if (n >= beyond_shared_memory) return 0;
    return even_width(cols, [&](int width) {
        return width <= warp_size && solver_bytes<T, ManyColumns<T>>(n, width, pivoted) <= budget;
    });
}

/// The largest order at which one does, even with pivots.
template <class T>
int largest_in_slabs(std::size_t budget) {
    const std::size_t fixed = solver_bytes<T, ManyColumns<T>>(0, ib, true);
    const std::size_t per_inner_block = solver_bytes<T, ManyColumns<T>>(ib, ib, true) - fixed;
    return static_cast<int>((budget - fixed) / per_inner_block * ib);
}

}  // namespace tephra::device
