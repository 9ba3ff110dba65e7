// LU without pivoting of an inner block of a slab's columns. With no search to wait for, the first
// warp factors the top rows, and then every other row is solved on its own.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/lu/eliminate.hpp"

namespace tephra::device {

/// Step k on a row whose entry k has become its multiplier.
template <class T>
TEPHRA_DEVICE void subtract_multiple(AlignedVector<T, ib>& row, int k,
                                     const AlignedVector<T, ib>& above) {
    TEPHRA_UNROLL
    for (int j = k + 1; j < ib; ++j) row[j] = subtract_product(row[j], row[k], above[j]);
}

/// Solves for one row, whatever U's diagonal holds.
template <class T>
TEPHRA_DEVICE_COLD void solve_row_carefully(SharedTile<T> U, int steps, SharedTile<T> row) {
    for (int k = 0; k < steps; ++k) {
        const T multiplier = multiplier_for(row(0, k), U(k, k));
        row(0, k) = multiplier;
        for (int j = k + 1; j < steps; ++j)
            row(0, j) = subtract_product(row(0, j), multiplier, U(k, j));
    }
}

/// The block turns `height` rows into their multipliers for U, an upper triangle of order `steps`.
template <class T>
TEPHRA_DEVICE void solve_rows(SharedTile<T> U, int steps, SharedTile<T> rows, int height) {
    const int own_step = lane() % ib;
    const T own_pivot = own_step < steps ? U(own_step, own_step) : T{};
    if (any_lane(!is_moderate(own_pivot))) {
        for (int i = thread(); i < height; i += thread_count())
            solve_row_carefully(U, steps, rows.from(i, 0));
        return;
    }
    const T own_inverse = inverse(own_pivot);
    TEPHRA_NO_UNROLL
    for (int i = thread(); i - lane() < height; i += thread_count()) {
        AlignedVector<T, ib> row{};
        if (i < height) row = rows.run(i, 0);
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            const T factor = shuffle(own_inverse, k);
            const AlignedVector<T, ib> above = U.run(k, 0);
            row[k] = multiplier_for(row[k], above[k], factor);
            subtract_multiple(row, k, above);
        }
        if (i < height) rows.run(i, 0) = row;
    }
}

struct UnpivotedPanels {
    static constexpr bool pivoting = false;

    /// Every warp of the block calls. The first thread gets bit k, if step k's pivot is deficient.
    template <class T>
    static TEPHRA_DEVICE unsigned factor(SharedTile<T> panel, int height, int steps,
                                         RealOf<T> tolerance) {
        unsigned deficient_steps = 0;
        if (warp() == 0) {
            deficient_steps = height <= warp_size ? factor_top<1>(panel, height, steps, tolerance)
                                                  : factor_top<2>(panel, height, steps, tolerance);
        }
        constexpr int top = 2 * warp_size;
        if (height > top) {
            sync_block();
            solve_rows(panel, steps, panel.from(top, 0), height - top);
        }
        return deficient_steps;
    }

private:
    template <int Rows, class T>
    static TEPHRA_DEVICE unsigned factor_top(SharedTile<T> panel, int height, int steps,
                                             RealOf<T> tolerance) {
        height = lesser(height, Rows * warp_size);
        const int taken = steps_in_registers<Rows>(panel, height, steps, tolerance);
        return taken < steps ? steps_in_slab(panel, height, taken, steps, tolerance) : 0;
    }

    /// Stops at a pivot that is not ordinary, and returns its step. As in RegisterPanel, a pivot
    /// row goes to the slab, and is dead in the registers from then on.
    template <int Rows, class T>
    static TEPHRA_DEVICE int steps_in_registers(SharedTile<T> panel, int height, int steps,
                                                RealOf<T> tolerance) {
        AlignedVector<T, ib> rows[Rows];
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r)
            rows[r] = panel.run(lesser(lane() + r * warp_size, height - 1), 0);
        sync_warp();
        int next = 0;
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            if (k == steps) break;
            if (k > 0) {
                if (lane() == k) panel.run(k, 0) = rows[0];
                sync_warp();
            }
            const AlignedVector<T, ib> above = panel.run(k, 0);
            if (!is_ordinary(above[k], tolerance)) break;
            const T factor = inverse(above[k]);
            TEPHRA_UNROLL
            for (AlignedVector<T, ib>& row : rows) {
                row[k] = multiplier_for(row[k], above[k], factor);
                subtract_multiple(row, k, above);
            }
            ++next;
        }
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const int i = lane() + r * warp_size;
            if (i >= lesser(next + 1, steps) && i < height) panel.run(i, 0) = rows[r];
        }
        return next;
    }

    template <class T>
    static TEPHRA_DEVICE_COLD unsigned steps_in_slab(SharedTile<T> panel, int height, int first,
                                                     int steps, RealOf<T> tolerance) {
        unsigned deficient_steps = 0;
        sync_warp();
        for (int k = first; k < steps; ++k) {
            if (raise_and_eliminate<T>(panel, height, ib, k, tolerance, FirstWarp{}))
                deficient_steps |= 1U << k;
        }
        return deficient_steps;
    }
};

}  // namespace tephra::device
