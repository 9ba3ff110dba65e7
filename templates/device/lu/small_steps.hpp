// The steps of LU on a small square matrix in the registers of a group of lanes.
#pragma once

#include "templates/device/lu/small_exchange.hpp"
#include "templates/device/lu/small_pivot.hpp"

namespace tephra::device::small_lu {

/// Takes multiples of the pivot row, which is now at position k, from the rows below it.
///
/// Finished rows sit out by a branch around many columns. A condition on each column would cost
/// two selects to each fma, and a zero multiplier would let an infinity below spoil them.
template <class Shape, class Exchange>
TEPHRA_DEVICE void eliminate(Rows<Shape>& rows, int k, bool divided, const Exchange& exchange) {
    using Scalar = typename Shape::Scalar;
    constexpr int width = Exchange::entries_at_once;
    TEPHRA_UNROLL
    for (int first = k; first < Shape::columns; first += width) {
        Scalar above[width] = {};
        TEPHRA_UNROLL
        for (int j = first; j < first + width; ++j) {
            if (j < Shape::columns) above[j - first] = exchange.entry(rows, j);
        }
        if (first == k) above[0] = inverse(above[0]);

        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (rows.position[r] <= k) continue;
            Scalar* const row = rows.entries[r];
            if (first == k && !divided) row[k] = multiply(row[k], above[0]);
            TEPHRA_UNROLL
            for (int j = first; j < first + width; ++j) {
                if (j > k && j < Shape::columns)
                    row[j] = subtract_product(row[j], row[k], above[j - first]);
            }
        }
    }
}

template <class Shape>
struct Steps {
    int swapped_with[Shape::rows] = {};  ///< at the steps that match this lane's home positions
    unsigned deficient = 0;              ///< a bit for each step whose pivot is zero, or was raised

    TEPHRA_DEVICE void store(int* pivots, int corner) const {
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (Shape::home(r) >= corner)
                // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): pivots are given
                pivots[Shape::home(r) - corner] = swapped_with[r] - corner + 1;
        }
    }
};

template <class Shape, class Exchange>
TEPHRA_DEVICE Steps<Shape> factor(Rows<Shape>& rows, int corner,
                                  RealOf<typename Shape::Scalar> tolerance, Exchange& exchange) {
    Steps<Shape> steps;
    TEPHRA_UNROLL
    for (int k = 0; k < Shape::order; ++k) {
        if (!Shape::has_column(k, corner)) continue;
        Pivot pivot{};
        if constexpr (Shape::pivoting) {
            pivot = find_pivot(rows, k, exchange, steps.deficient);
        } else {
            pivot = take_diagonal(rows, k, tolerance, exchange, steps.deficient);
        }
        if (Shape::home(Shape::slot(k)) == k) steps.swapped_with[Shape::slot(k)] = pivot.position;
        if (k == Shape::order - 1) break;
        exchange.offer(rows, pivot.position, k);
        if constexpr (Shape::pivoting) rows.swap(k, pivot.position);
        eliminate(rows, k, pivot.divided, exchange);
    }
    return steps;
}

}  // namespace tephra::device::small_lu
