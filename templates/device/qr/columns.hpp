// Householder QR a column at a time, of a matrix in any memory. A team of teams.hpp takes it, or a
// OneThreadTeam. Each column belongs to some lanes of one warp, so no sum passes between warps.
#pragma once

#include "templates/device/qr/reflector.hpp"

namespace tephra {

/// For lambdas, which NVRTC does not let have an `auto` parameter.
template <class Team>
using LanesOf = decltype(Team().for_columns(1));

/// The team calls visit(lanes, j, there) for the columns from `begin` up to `end`. Lanes that have
/// none keep their warp company, with the last one and `there` false.
template <class Team, class Visit>
TEPHRA_HOST_DEVICE void for_each_column(const Team& team, int begin, int end, Visit visit) {
    const auto lanes = team.for_columns(end - begin);
    TEPHRA_NO_UNROLL
    for (int left = end - begin; left > 0; left -= lanes.columns) {
        const bool there = lanes.column < left;
        visit(lanes, there ? end - left + lanes.column : end - 1, there);
    }
}

/// The team calls visit(i, j) for each entry of a rows x cols matrix.
template <class Team, class Visit>
TEPHRA_HOST_DEVICE void for_each_team_entry(const Team& team, int rows, int cols, Visit visit) {
    for_each_column(team, 0, cols, [&](const LanesOf<Team>& lanes, int j, bool there) {
        for (int i = lanes.lane; i < rows && there; i += lanes.lanes) visit(i, j);
    });
}

/// The entries of a column from row `first` on, as a Reflector asks for them.
template <class T, class Lanes, class View>
struct ColumnTail : Lanes {
    View entries;
    int rows;
    int first = 1;

    template <class Measure, class Combine>
    [[nodiscard]] TEPHRA_HOST_DEVICE RealOf<T> fold(Measure measure, Combine combine) const {
        RealOf<T> total = 0;
        for (int i = first + this->lane; i < rows; i += this->lanes)
            total = combine(total, measure(entries(i, 0)));
        return this->reduce(total, combine);
    }
};

/// Turns a column, from its diagonal entry down, into beta and v. Each warp goes through all of it,
/// and so needs no word from the others. Returns tau, after a barrier.
template <class T, class Team, class View>
TEPHRA_HOST_DEVICE T make_reflector(const Team& team, View v, int rows) {
    using Tail = ColumnTail<T, decltype(team.for_columns(1)), View>;
    const auto H = Reflector<T>::of(v(0, 0), Tail{team.for_columns(1), v, rows});
    team.sync();
    for (int i = team.rank; i < rows; i += team.size)
        v(i, 0) = i == 0 ? make_scalar<T>(H.beta) : H(v(i, 0));
    team.sync();
    return H.tau;
}

/// c -= tau v v^H c, for the v that is below the first entry of a column. Lanes with no rows only
/// keep their warp company.
template <class T, class Lanes, class Left, class View>
TEPHRA_HOST_DEVICE void apply_reflector(const Lanes& lanes, Left v, T tau, View c, int rows) {
    if (tau == T{}) rows = 0;
    const bool has_first = lanes.lane == 0 && rows > 0;
    T dot = has_first ? c(0, 0) : T{};
    TEPHRA_UNROLL_BY(4)
    for (int i = 1 + lanes.lane; i < rows; i += lanes.lanes)
        dot = subtract_product(dot, -conj(v(i, 0)), c(i, 0));
    const T weight = tau * lanes.reduce(dot, [](T a, T b) { return a + b; });
    if (has_first) c(0, 0) -= weight;
    // In global memory, an H100 can take three times as long if loads overtake the stores.
    TEPHRA_UNROLL_BY((std::is_same_v<View, Matrix<T>> ? 1 : 4))
    for (int i = 1 + lanes.lane; i < rows; i += lanes.lanes)
        c(i, 0) = subtract_product(c(i, 0), v(i, 0), weight);
}

/// Ends with a barrier.
template <class T, class Team, class View>
TEPHRA_HOST_DEVICE void factor_columns(const Team& team, View a, int rows, int cols, T* taus) {
    TEPHRA_NO_UNROLL
    for (int k = 0; k < lesser(rows, cols); ++k) {
        const View v = a.from(k, k);
        const T tau = make_reflector<T>(team, v, rows - k);
        if (team.rank == 0) taus[k] = tau;
        for_each_column(team, k + 1, cols, [&](const LanesOf<Team>& lanes, int j, bool there) {
            apply_reflector(lanes, v, conj(tau), a.from(k, j), there ? rows - k : 0);
        });
        team.sync();
    }
}

/// C = Q C, or Q^H C, for the Q of `steps` reflections. Ends with a barrier.
template <class T, class Team, class Left, class View>
TEPHRA_HOST_DEVICE void apply_columns(const Team& team, Left V, const T* taus, int steps,
                                      bool adjoint, View C, int rows, int cols) {
    for_each_column(team, 0, cols, [&](const LanesOf<Team>& lanes, int j, bool there) {
        TEPHRA_NO_UNROLL
        for (int turn = 0; turn < steps; ++turn) {
            const int k = adjoint ? turn : steps - 1 - turn;
            apply_reflector(lanes, V.from(k, k), conj_if(adjoint, taus[k]), C.from(k, j),
                            there ? rows - k : 0);
            lanes.sync();
        }
    });
    team.sync();
}

/// C = R^-1 C, if it is `wanted`, for an upper triangle with a real diagonal. Ends with a barrier.
template <class T, class Team, class Left, class View>
TEPHRA_HOST_DEVICE void substitute_columns(const Team& team, Left R, int n, View C, int cols,
                                           bool wanted) {
    for_each_column(team, 0, cols, [&](const LanesOf<Team>& lanes, int j, bool there) {
        const bool works = there && wanted;
        TEPHRA_NO_UNROLL
        for (int k = n - 1; k >= 0; --k) {
            const T x = works ? C(k, j) / real(R(k, k)) : T{};
            lanes.sync();
            for (int i = lanes.lane; i <= k && works; i += lanes.lanes)
                C(i, j) = i == k ? x : subtract_product(C(i, j), R(i, k), x);
            lanes.sync();
        }
    });
    team.sync();
}

/// From 1, or 0 if the diagonal has none. Each warp looks for itself.
template <class T, class Team, class View>
TEPHRA_HOST_DEVICE int first_zero_on_diagonal(const Team& team, View R, int n) {
    const auto lanes = team.for_columns(1);
    int first = n;
    for (int k = n - 1 - lanes.lane; k >= 0; k -= lanes.lanes) first = R(k, k) == T{} ? k : first;
    first = lanes.reduce(first, [](int a, int b) { return lesser(a, b); });
    return first < n ? first + 1 : 0;
}

}  // namespace tephra
