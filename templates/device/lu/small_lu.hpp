// What the library's small LU kernels do around its steps: a whole member, its determinant, and a
// solve that stays in the registers.
#pragma once

#include "templates/device/determinant.hpp"
#include "templates/device/lu/args.hpp"
#include "templates/device/lu/small_shape.hpp"
#include "templates/device/lu/small_steps.hpp"

namespace tephra::device::small_lu {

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

/// This lane's share of the determinant.
template <class Shape>
TEPHRA_DEVICE auto determinant_share(const Steps<Shape>& steps, const Rows<Shape>& rows,
                                     int corner) {
    using Product = Determinant<typename Shape::Scalar>;
    Product product;
    TEPHRA_UNROLL
    for (int r = 0; r < Shape::rows; ++r) {
        if (Shape::home(r) >= corner)
            product = product *
                      Product::of_step(rows.diagonal(r), steps.swapped_with[r] != Shape::home(r));
    }
    return product;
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
