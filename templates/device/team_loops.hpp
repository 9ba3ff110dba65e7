// Loops and reductions over all the threads of a team of qr/teams.hpp.
#pragma once

#include "templates/device/convergence.hpp"
#include "templates/device/qr/teams.hpp"

namespace tephra::device {

/// Calls visit(i, j) for each entry of a matrix that has rows. Neighbouring threads take
/// neighbouring entries, and each has `Unrolled` of its own in flight.
template <int Unrolled, class Team, class Visit>
TEPHRA_DEVICE void for_each_entry_in_order(const Team& team, int rows, int cols, Visit visit) {
    const int across = team.size / rows;
    const int down = team.size - across * rows;
    unsigned j = team.rank / rows;  // it may pass INT_MAX after the end
    int i = team.rank % rows;
    const auto end = static_cast<unsigned>(cols);
    TEPHRA_NO_UNROLL
    while (j < end) {
        TEPHRA_UNROLL
        for (int turn = 0; turn < Unrolled; ++turn) {
            if (j < end) visit(i, static_cast<int>(j));
            const bool wraps = i >= rows - down;
            i += wraps ? down - rows : down;
            j += wraps ? across + 1 : across;
        }
    }
}

/// The same for a triangle of order n, which is folded into a rectangle.
template <class Team, class Visit>
TEPHRA_DEVICE void for_each_in_triangle(const Team& team, int n, bool lower, Visit visit) {
    for_each_entry_in_order<1>(team, n | 1, (n + 1) / 2, [&](int row, int column) {
        const int below = row - (n % 2 == 0 ? 1 : 0);
        const bool is_folded = below < column;
        const int i = is_folded ? n - 1 - row : below;
        const int j = is_folded ? n - column - (n % 2 == 0 ? 1 : 0) : column;
        visit(lower ? i : n - 1 - i, lower ? j : n - 1 - j);
    });
}

/// Gives every thread the largest of their values, which are not negative. A barrier too.
template <class Team>
TEPHRA_DEVICE int team_max(const Team& team, int value, int& board) {
    const ColumnLanes lanes = team.for_columns(1);
    value = lanes.reduce(value, [](int a, int b) { return greater(a, b); });
    if constexpr (!Team::shares_warp) {
        if (team.rank == 0) board = 0;
        team.sync();
        if (lanes.lane == 0) atomic_max(board, value);
        team.sync();
        value = board;
    }
    team.sync();
    return value;
}

/// From the largest size_or_infinity that each thread has seen. A barrier too.
template <class Team, class Real>
TEPHRA_DEVICE Normalisation<Real> team_normalisation(const Team& team, Real largest, int& board) {
    constexpr int beyond = 1 << 12;  // any exponent
    const int exponent = lesser(greater(std::ilogb(largest), -beyond), beyond);
    const int most = team_max(team, exponent + beyond, board) - beyond;
    return Normalisation<Real>::of(std::ldexp(Real(1), most));
}

}  // namespace tephra::device
