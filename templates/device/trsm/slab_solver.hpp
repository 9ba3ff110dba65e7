// A block's solve for a slab of right-hand sides, which it keeps in shared memory.
#pragma once

#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/substitution.hpp"
#include "templates/device/trsm/sweep.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::device {

/// One right-hand side at a time. If it stays InPlace, its entries must be neighbours, and no rows
/// are swapped. For Tiled, see sweep.
template <class T, bool InPlace = false, bool Tiled = false>
class OneColumn {
public:
    static constexpr int registers = [] {
        if (InPlace) return 128;
        return 64 + (sizeof(T) == 16 ? 16 : 0) + (Tiled && sizeof(T) > 4 ? 16 : 0);
    }();
    static constexpr bool in_place = InPlace;
    static constexpr bool shares_code = false;

    /// Floats leave registers for longer pieces, which make fewer trips to memory one after
    /// another.
    static constexpr int longest = sizeof(T) == 4 ? warp_size : sweep_length<T>;
    using Tile = RowTile<T, warp_size, longest>;

    /// At the start of the block's shared memory.
    static constexpr int bytes_per_thread = Tiled ? Tile::bytes_per_thread : 0;

    TEPHRA_HOST_DEVICE OneColumn(SharedArena& arena, int n, int /*width*/)
        : room_(arena.array<T>(InPlace ? 1 : n)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> slab_for(T* column) const {
        return {InPlace ? column : room_, 1};
    }

    // As for_each_entry_of and for_each_stored.

    template <class Visit>
    static TEPHRA_DEVICE void for_each(Strided<T> /*matrix*/, int n, int /*cols*/, Visit visit) {
        TEPHRA_NO_UNROLL
        for (int i = thread(); i < n; i += thread_count()) visit(i, 0);
    }

    template <class Visit>
    static TEPHRA_DEVICE void for_each_pair(SharedTile<T> x, Strided<T> column, int n, int cols,
                                            Visit visit) {
        for_each(column, n, cols, [&](int i, int /*j*/) { visit(x(i, 0), column(i, 0)); });
    }

    template <class View>
    static TEPHRA_DEVICE void substitute(const Trapezoid<View>& triangle, SharedTile<T> x,
                                         int /*cols*/) {
        const auto& [L, n, cols, unit, whole] = triangle;
        await_loads();
        if constexpr (longest > sweep_length<T>) {
            // Up to five inner blocks, too much of the second piece would be empty.
            if (n > 5 * ib) return sweep<T, longest, Tiled>(L, n, unit, x);
        }
        sweep<T, sweep_length<T>, Tiled>(L, n, unit, x);
    }

private:
    T* room_;
};

/// Up to a warp's lanes of them. For Runs, see suits_runs.
///
/// If it SharesCode, a solve's two triangles go through one copy of that. This spares an H100's
/// instruction cache, and up to a third of the time in c, but takes a tenth more in d.
template <class T, bool Runs = false, bool SharesCode = is_complex<T>>
class ManyColumns {
public:
    /// z would spill with fewer, and its slabs leave room for few warps anyway.
    static constexpr int registers = sizeof(T) == 16 ? 168 : 128;
    static constexpr bool in_place = false;

    static constexpr bool shares_code = SharesCode;
    static constexpr int bytes_per_thread = 0;

    /// An inner block of rows goes first, so that the slab can be turned upside down.
    TEPHRA_HOST_DEVICE ManyColumns(SharedArena& arena, int n, int width)
        : stage_(triangle_stage<T>(arena)), room_(arena.slab<T>(ib + n, width)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> slab_for(T* /*first_column*/) const {
        return room_.from(ib, 0);
    }

    template <class Visit>
    static TEPHRA_DEVICE void for_each(Strided<T> matrix, int n, int cols, Visit visit) {
        for_each_entry_of(matrix, n, cols, visit);
    }

    template <class Visit>
    static TEPHRA_DEVICE void for_each_pair(SharedTile<T> X, Strided<T> matrix, int n, int cols,
                                            Visit visit) {
        for_each_stored(X, matrix, n, cols, visit);
    }

    template <class View>
    TEPHRA_DEVICE void substitute(const Trapezoid<View>& L, SharedTile<T> x, int cols) const {
        device::substitute<Runs>(L, x, cols, stage_);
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
        : columns_(arena, n, width), order_(arena, pivoted ? n : 0, pivoted ? n : 0) {}

    /// Null `pivots` swap no rows. If one is bad, it fills the slab of X with NaN and returns
    /// false. A barrier must come before the next solve.
    template <class View>
    [[nodiscard]] TEPHRA_DEVICE bool solve(const Substitution& how, View L, const int* pivots,
                                           const SlabSides<T>& sides) const {
        const int n = how.n;
        const int cols = sides.cols;
        const Strided<T> target = sides.X.from(0, sides.first);
        const SharedTile<T> X = columns_.slab_for(target.data);
        const auto for_all = [&](auto visit) { Columns::for_each_pair(X, target, n, cols, visit); };

        // LU's swaps are made on the way in, or undone on the way out.
        const bool swaps = !Columns::in_place && pivots != nullptr;
        if (swaps && !order_.build_checked(pivots, n)) [[unlikely]] {
            fill_with_nan(target, n, cols);
            return false;
        }
        if (swaps && how.swaps_first()) {
            const Strided<T> B = sides.B.from(0, sides.first);
            Columns::for_each(B, n, cols,
                              [&](int i, int j) { cp_async(X(i, j), B(order_[i], j)); });
        } else {
            start(how, sides, X);
        }

        // Above its ones, the identity's zeros stay.
        const int top = sides.identity ? sides.first / ib * ib : 0;
        const bool whole = how.factors == Factors::lu;
        Trapezoid<View> triangle{L.from(top, top), n - top, n - top, how.unit, whole};
        SharedTile<T> rows = X.from(top, 0);
        const auto turn_back = [&] {
            if (is_complex<T> && how.is_cholesky())
                for_all([](T& smem, const T& /*gmem*/) { smem = conj(smem); });
            triangle = {how.backward(L), n, n, how.unit_upper(), whole};
            rows = X.upside_down(n);
        };
        if constexpr (Columns::shares_code) {
            TEPHRA_NO_UNROLL
            for (int left = how.factors == Factors::triangle ? 1 : 2; left > 0; --left) {
                columns_.substitute(triangle, rows, cols);
                if (left == 2) turn_back();
            }
        } else {
            columns_.substitute(triangle, rows, cols);
            if (how.factors != Factors::triangle) {
                turn_back();
                columns_.substitute(triangle, rows, cols);
            }
        }

        if (swaps && !how.swaps_first()) {
            Columns::for_each(target, n, cols,
                              [&](int i, int j) { target(order_[i], j) = how.leaving(X(i, j)); });
        } else {
            for_all([&](const T& smem, T& gmem) { gmem = how.leaving(smem); });
        }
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
        if constexpr (!Columns::in_place)
            Columns::for_each_pair(X, B, how.n, sides.cols,
                                   [](T& smem, const T& gmem) { cp_async(smem, gmem); });
        if (!(is_complex<T> && how.conjugates) && sides.alpha == RealOf<T>(1)) return;
        cp_async_wait_all();
        Columns::for_each_pair(X, B, how.n, sides.cols, [&](T& smem, const T& /*gmem*/) {
            smem = how.entering(scaled_by(sides.alpha, smem));
        });
    }

    Columns columns_;
    RowOrder order_;
};

/// Those of `warps`, or as many as the registers allow.
template <class Columns>
int solver_threads(int warps) {
    return lesser(warps * warp_size, threads_that_fit(Columns::registers));
}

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
