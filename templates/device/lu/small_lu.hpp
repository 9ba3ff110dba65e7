// LU of a small square matrix in the registers of a group of lanes, and a solve that stays there.
#pragma once

#include "templates/device/determinant.hpp"
#include "templates/device/lu/args.hpp"
#include "templates/device/lu/small_exchange.hpp"
#include "templates/device/lu/small_pivot.hpp"

namespace tephra::device::small_lu {

/// Takes multiples of the pivot row, which is now at position k, from the rows below it.
///
/// Finished rows sit out by a branch around many columns. A condition on each column would cost
/// two selects to each fma, and a zero multiplier would let an infinity below spoil them.
template <class Shape, class Exchange>
TEPHRA_DEVICE void eliminate(Rows<Shape>& rows, int k, bool divided, const Exchange& exchange) {
    using Scalar = Shape::Scalar;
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

    /// This lane's share of the determinant.
    [[nodiscard]] TEPHRA_DEVICE auto share(const Rows<Shape>& rows, int corner) const {
        using Product = Determinant<typename Shape::Scalar>;
        Product product;
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (Shape::home(r) >= corner)
                product =
                    product * Product::of_step(rows.diagonal(r), swapped_with[r] != Shape::home(r));
        }
        return product;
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

/// Reads a matrix, factors it, and, if `wanted`, writes it back. Returns its info.
template <class Shape, class Exchange>
TEPHRA_DEVICE int factor_member(Rows<Shape>& rows, const lu::Member<typename Shape::Scalar>& member,
                                bool wanted) {
    const int corner = Shape::order - member.n;
    rows.load(member.a, corner);
    Exchange exchange;
    const Steps<Shape> steps = factor(rows, corner, member.tolerance, exchange);
    if (wanted) {
        rows.store(member.a, corner);
        if constexpr (Shape::pivoting) steps.store(member.pivots, corner);
    }
    return info_of(steps.deficient >> corner, !Shape::pivoting && member.tolerance > 0);
}

/// After `factor`, with one row to a lane: the solution's entry at this lane's position, given
/// U's diagonal there. Reading that back from a stored matrix is cheaper than Rows::diagonal.
template <class Shape, class Scalar>
TEPHRA_DEVICE Scalar substitute_back(const Rows<Shape>& rows, int corner, Scalar diagonal) {
    static_assert(Shape::solves && Shape::rows == 1);
    const ExactDivisor<Scalar> divide(diagonal);
    const int position = rows.position[0];
    Scalar x = rows.entries[0][Shape::order];
    TEPHRA_UNROLL
    for (int k = Shape::order - 1; k > 0; --k) {
        if (!Shape::has_column(k - 1, corner)) break;
        const Scalar known = shuffle(divide(x), Shape::Group::find(position == k));
        if (position < k) x = subtract_product(x, rows.entries[0][k], known);
    }
    return divide(x);
}

}  // namespace tephra::device::small_lu
