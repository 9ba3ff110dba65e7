// One step of LU on a panel in memory, by LAPACK's rules whatever the panel holds.
#pragma once

#include "runtime/device/team.hpp"
#include "templates/device/lu/pivot_keys.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::device {

/// Shared memory for the pivot searches of a WholeBlock.
template <class T>
struct PivotBoard {
    static constexpr int most_warps = 16;
    int keys[most_warps];
    PivotCandidate<RealOf<T>> candidates[most_warps];
};

/// The row of column k's pivot, for every thread of the team. A FirstWarp needs no board.
template <class T, class View, class Workers>
TEPHRA_DEVICE_COLD int find_pivot_exactly(View a, int rows, int k, Workers team,
                                          PivotCandidate<RealOf<T>>* board) {
    using Candidate = PivotCandidate<RealOf<T>>;
    Candidate best;
    TEPHRA_NO_UNROLL
    for (Index i = k + thread(); i < rows; i += team.threads()) {
        const int row = static_cast<int>(i);
        best = Candidate::better(best, Candidate::of(a(row, k), row, k));
    }
    const auto best_of_warp = [](Candidate mine) {
        return Group<warp_size>::reduce(
            mine, [](Candidate x, Candidate y) { return Candidate::better(x, y); });
    };
    best = team.reduce(best, Candidate{}, board, best_of_warp);
    sync_warp();  // the column has been read
    return best.row;
}

/// The same by the first warp alone, for a panel of 64 rows at most, and usually much sooner.
template <class T, class View>
TEPHRA_DEVICE int find_pivot_in_warp(View a, int rows, int k) {
    using Keys = PivotKeys<T>;
    constexpr Keys code{2 * warp_size - 1};
    const auto key = [&](int i) { return i < rows ? code.key(a(i, k), i) : Keys::none; };
    const int upper = key(k + lane());
    const int lower = key(k + lane() + warp_size);
    const int best = warp_max(greater(upper, lower));
    const bool doubtful = !Keys::names_moderate_pivot(best) ||
                          code.too_close_to_call(upper, best) ||
                          code.too_close_to_call(lower, best);
    return FirstWarp::any(doubtful) ? find_pivot_exactly<T>(a, rows, k, FirstWarp{}, nullptr)
                                    : code.position(best);
}

/// Eliminates below row k. Ends with a team barrier, and returns whether the pivot is zero.
template <class T, class View, class Workers>
TEPHRA_DEVICE bool eliminate_below(View a, int rows, int cols, int k, Workers team) {
    const bool singular = a(k, k) == T{};
    const Divisor<T> divide(a(k, k));
    TEPHRA_NO_UNROLL
    for (int left = rows - (k + 1) - thread(); left > 0; left -= team.threads()) {
        const int i = rows - left;
        const T multiplier = singular ? a(i, k) : divide(a(i, k));
        a(i, k) = multiplier;
        TEPHRA_NO_UNROLL
        for (int j = k + 1; j < cols; ++j) a(i, j) = subtract_product(a(i, j), multiplier, a(k, j));
    }
    team.sync();
    return singular;
}

/// The same after swapping the pivot's row with row k. The panel has no more columns than a warp
/// has lanes.
template <class T, class View, class Workers>
TEPHRA_DEVICE bool swap_and_eliminate(View a, int rows, int cols, int k, int pivot, Workers team) {
    if (thread() < cols) swap(a(k, thread()), a(pivot, thread()));
    team.sync();
    return eliminate_below<T>(a, rows, cols, k, team);
}

/// The same without pivoting, after raising a small pivot to the tolerance. The first thread learns
/// whether it was deficient, and the others only whether it is zero.
template <class T, class View, class Workers>
TEPHRA_DEVICE bool raise_and_eliminate(View a, int rows, int cols, int k, RealOf<T> tolerance,
                                       Workers team) {
    bool raised = false;
    if (tolerance > 0) {
        if (thread() == 0) {
            const RaisedPivot<T> pivot = raise_small_pivot(tolerance, a(k, k));
            a(k, k) = pivot.value;
            raised = pivot.deficient;
        }
        team.sync();
    }
    return eliminate_below<T>(a, rows, cols, k, team) || raised;
}

struct Elimination {
    int pivot;  ///< its row before the swap
    bool singular;
};

/// All of step k. Starts and ends with a team barrier.
template <class T, class View, class Workers>
TEPHRA_DEVICE_COLD Elimination eliminate_column(View a, int rows, int cols, int k, Workers team,
                                                PivotBoard<T>& board) {
    team.sync();
    const int pivot = find_pivot_exactly<T>(a, rows, k, team, board.candidates);
    return {pivot, swap_and_eliminate<T>(a, rows, cols, k, pivot, team)};
}

}  // namespace tephra::device
