// QR with column pivoting, by a team of columns.hpp.
//
// Each step takes the columns' norms anew, while their entries are at hand. So there is no
// downdating, which can lose all of a norm's digits.
#pragma once

#include "templates/device/qr/columns.hpp"

namespace tephra {

/// Of the rows from `first` on, at any scale.
template <class T, class Lanes, class View>
TEPHRA_HOST_DEVICE RealOf<T> column_norm(const Lanes& lanes, View column, int first, int rows) {
    using Real = RealOf<T>;
    const ColumnTail<T, Lanes, View> x{lanes, column, rows, first};
    const auto add = [](Real a, Real b) { return a + b; };
    const Real squares = x.fold([](T entry) { return abs2(entry); }, add);
    const bool ordinary = first >= rows || is_moderate(squares);
    if (!lanes.any(!ordinary)) return std::sqrt(squares);
    const Real scale = scale_for(x.fold([](T entry) { return larger_part(entry); },
                                        [](Real a, Real b) { return std::fmax(a, b); }));
    const Real again = x.fold([=](T entry) { return abs2(entry * scale); }, add);
    return ordinary ? std::sqrt(squares) : std::sqrt(again) / scale;
}

/// The first of the largest from `begin` on. NaN is never the largest.
template <class Lanes, class Real>
TEPHRA_HOST_DEVICE int first_largest(const Lanes& lanes, const Real* norms, int begin, int end) {
    Real own = -1;
    int place = begin;
    for (int j = begin + lanes.lane; j < end; j += lanes.lanes) {
        if (!(norms[j] > own)) continue;
        own = norms[j];
        place = j;
    }
    const Real largest = lanes.reduce(own, [](Real a, Real b) { return greater<Real>(a, b); });
    return lanes.reduce(own == largest ? place : end, [](int a, int b) { return lesser(a, b); });
}

/// Arrays with an entry for each column.
template <class T>
struct PivotingSpace {
    static constexpr int arrays = 3;

    T* taus;
    RealOf<T>* norms;
    int* order;  ///< the column that came to each place, from 0

    TEPHRA_HOST_DEVICE PivotingSpace(T* memory, Index cols)
        : taus(memory),
          norms(reinterpret_cast<RealOf<T>*>(memory + cols)),
          order(reinterpret_cast<int*>(memory + 2 * cols)) {}
};

/// A P = Q R. The `sides` columns after A's become Q^H times themselves. Ends with a barrier.
template <class T, class Team, class View>
TEPHRA_HOST_DEVICE void factor_with_pivoting(const Team& team, View a, int rows, int cols,
                                             int sides, PivotingSpace<T> space) {
    for_each_column(team, 0, cols, [&](const auto& lanes, int j, bool there) {
        const auto norm = column_norm<T>(lanes, a.from(0, j), 0, there ? rows : 0);
        if (!there || lanes.lane > 0) return;
        space.norms[j] = norm;
        space.order[j] = j;
    });
    team.sync();

    const auto exchange = [](auto& x, auto& y) {
        const auto held = x;
        x = y;
        y = held;
    };
    TEPHRA_NO_UNROLL
    for (int k = 0; k < lesser(rows, cols); ++k) {
        const int pivot = first_largest(team.for_columns(1), space.norms, k, cols);
        for (int i = team.rank; i < rows; i += team.size) exchange(a(i, k), a(i, pivot));
        if (team.rank == 0) exchange(space.order[k], space.order[pivot]);
        team.sync();

        const View v = a.from(k, k);
        const T tau = make_reflector<T>(team, v, rows - k);
        if (team.rank == 0) space.taus[k] = tau;
        for_each_column(team, k + 1, cols + sides, [&](const auto& lanes, int j, bool there) {
            apply_reflector(lanes, v, conj(tau), a.from(k, j), there ? rows - k : 0);
            const bool competes = there && j < cols;
            const auto norm = column_norm<T>(lanes, a.from(k, j), 1, competes ? rows - k : 0);
            if (competes && lanes.lane == 0) space.norms[j] = norm;
        });
        team.sync();
    }
}

}  // namespace tephra
