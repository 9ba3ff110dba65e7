// The pivot search of the small LU kernels.
//
// When the keys cannot name the pivot, the whole warp takes an exact path. Both paths give the
// same bits, so no matrix can tell what its neighbours held.
#pragma once

#include "templates/device/divide.hpp"
#include "templates/device/lu/pivot_keys.hpp"
#include "templates/device/lu/small_rows.hpp"

namespace tephra::device::small_lu {

/// A lane's part of one column.
template <class T, int Count>
struct Column {
    T entry[Count];
    int position[Count];
};

template <class T, int Count>
struct ExactStep {
    T entry[Count];  ///< the column, with multipliers below the pivot
    int pivot_position;
    unsigned zero_steps;  ///< bit k, if the pivot of step k is zero
};

/// Finds the pivot of step k by LAPACK's rule, and divides by it, whatever the column holds.
template <int Lanes, class T, int Count>
TEPHRA_DEVICE_COLD ExactStep<T, Count> exact_step(Column<T, Count> column, int k) {
    using Group = device::Group<Lanes>;
    using Candidate = PivotCandidate<RealOf<T>>;

    Candidate best;
    TEPHRA_UNROLL
    for (int r = 0; r < Count; ++r) {
        if (column.position[r] < k) continue;
        best = Candidate::better(best, Candidate::of(column.entry[r], column.position[r], k));
    }
    best = Group::reduce(best, [](Candidate a, Candidate b) { return Candidate::better(a, b); });

    T pivot{};
    bool mine = false;
    TEPHRA_UNROLL
    for (int r = 0; r < Count; ++r) {
        if (column.position[r] != best.row) continue;
        pivot = column.entry[r];
        mine = true;
    }
    pivot = shuffle(pivot, Group::find(mine));

    const Divisor<T> divide(pivot);
    const bool singular = pivot == T{};
    ExactStep<T, Count> step{{}, best.row, singular ? 1U << k : 0U};
    TEPHRA_UNROLL
    for (int r = 0; r < Count; ++r) {
        const bool scaled = !singular && column.position[r] >= k && column.position[r] != best.row;
        step.entry[r] = scaled ? divide(column.entry[r]) : column.entry[r];
    }
    return step;
}

struct Pivot {
    int position;
    bool divided;  ///< the exact path has already turned the column into multipliers
};

/// Sets bit k of `zero_steps` if the pivot is zero.
template <class Shape, class Exchange>
TEPHRA_DEVICE Pivot find_pivot(Rows<Shape>& rows, int k, const Exchange& exchange,
                               unsigned& zero_steps) {
    using Keys = PivotKeys<typename Shape::Scalar>;
    constexpr Keys code{warp_size - 1};
    int keys[Shape::rows];
    int best = Keys::none;
    TEPHRA_UNROLL
    for (int r = 0; r < Shape::rows; ++r) {
        keys[r] =
            rows.position[r] >= k ? code.key(rows.entries[r][k], rows.position[r]) : Keys::none;
        best = r == 0 || keys[r] > best ? keys[r] : best;
    }
    best = exchange.max(best);

    bool doubtful = !Keys::names_moderate_pivot(best);
    TEPHRA_UNROLL
    for (const int key : keys) doubtful |= code.too_close_to_call(key, best);
    Pivot pivot{code.position(best), any_lane(doubtful)};

    if (pivot.divided) [[unlikely]] {
        Column<typename Shape::Scalar, Shape::rows> column;
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            column.entry[r] = rows.entries[r][k];
            column.position[r] = rows.position[r];
        }
        const auto step = exact_step<Shape::lanes>(column, k);
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) rows.entries[r][k] = step.entry[r];
        pivot.position = step.pivot_position;
        zero_steps |= step.zero_steps;
    }
    return pivot;
}

template <class T>
struct DiagonalStep {
    T entry;
    unsigned deficient_steps;
};

/// What a row at `position` keeps in column k, given any pivot. Sets bit k if that is deficient.
template <class T>
TEPHRA_DEVICE_COLD DiagonalStep<T> exact_diagonal_step(DiagonalStep<T> step, int position, int k,
                                                       T pivot, RealOf<T> tolerance) {
    const auto raised = raise_small_pivot(tolerance, pivot);
    if (raised.deficient) step.deficient_steps |= 1U << k;
    if (position == k) step.entry = raised.value;
    if (position > k) step.entry = multiplier_for(step.entry, raised.value);
    return step;
}

/// The same without pivoting, for a pivot that is deficient.
template <class Shape, class Exchange>
TEPHRA_DEVICE Pivot take_diagonal(Rows<Shape>& rows, int k,
                                  RealOf<typename Shape::Scalar> tolerance,
                                  const Exchange& exchange, unsigned& deficient_steps) {
    using Scalar = typename Shape::Scalar;
    static_assert(Shape::rows == 1);
    Scalar& entry = rows.entries[0][k];
    const Scalar pivot = shuffle(entry, Shape::home_lane(k));
    const bool repeats_pivot = entry == pivot && rows.position[0] > k;
    const bool ordinary = !any_lane(repeats_pivot || !is_ordinary(pivot, tolerance));
    if (!ordinary) [[unlikely]] {
        const auto step = exact_diagonal_step<Scalar>({entry, deficient_steps}, rows.position[0], k,
                                                      pivot, tolerance);
        entry = step.entry;
        deficient_steps = step.deficient_steps;
    }
    exchange.skip_max();
    return {k, !ordinary};
}

}  // namespace tephra::device::small_lu
