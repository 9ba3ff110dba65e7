// What the reductions to tridiagonal and to bidiagonal form share. A team of qr/teams.hpp takes
// either, in any memory.
//
// A step leaves an update of low rank to the rest of the matrix, and the next one needs the product
// of that rest with its own reflection. One pass does both. An entry of the product is a sum down
// one column, which some lanes of one warp take. The work on vectors between two passes falls to
// the team's first warp.
#pragma once

#include "runtime/core/range.hpp"
#include "runtime/device/scalar_shuffles.hpp"
#include "templates/device/qr/columns.hpp"
#include "templates/device/team_loops.hpp"

namespace tephra::device {

/// The most columns that a thread takes at once, which share their loads of the vectors.
constexpr int columns_in_a_pass = 4;

/// Turns a column into beta and v, and copies v with its 1. One warp's lanes call. Returns tau.
template <class T, class View>
TEPHRA_DEVICE T reflect_and_copy(const ColumnLanes& lanes, View x, int rows, T* v) {
    const auto H = Reflector<T>::of(x(0, 0), ColumnTail<T, ColumnLanes, View>{lanes, x, rows});
    sync_warp();
    for (int i = lanes.lane; i < rows; i += lanes.lanes) {
        const T entry = H(x(i, 0));
        v[i] = i == 0 ? make_scalar<T>(1) : entry;
        x(i, 0) = i == 0 ? make_scalar<T>(H.beta) : entry;
    }
    return H.tau;
}

/// a -= left[0] right[0]^H + ..., and then product = a^H v, within some rows and columns.
template <class T, class Team, int Rank>
struct UpdateAndMultiply {
    Strided<T, typename Team::Offset> a;
    const T* left[Rank];
    const T* right[Rank];
    const T* v;
    T* product;

    [[nodiscard]] TEPHRA_DEVICE T updated(int i, int j) const {
        T entry = a(i, j);
        TEPHRA_UNROLL
        for (int r = 0; r < Rank; ++r)
            entry = subtract_product(entry, left[r][i], conj(right[r][j]));
        return entry;
    }

    /// Each column gets `lanes` lanes, which is a power of two.
    TEPHRA_DEVICE void run(const Team& team, int lanes, Range rows, Range cols) const {
        const int shift = set_bits(lanes - 1);
        const ColumnLanes own{
            {}, lanes, team.rank & (lanes - 1), team.rank >> shift, team.size >> shift};
        int first = is_on_chip ? cols.begin : cols.begin & -(warp_size >> shift);
        TEPHRA_NO_UNROLL
        for (; cols.end - first > 2 * own.columns; first += columns_in_a_pass * own.columns)
            take<columns_in_a_pass>(own, rows, cols, first);
        if (cols.end - first > own.columns) {
            take<2>(own, rows, cols, first);
        } else if (cols.end > first) {
            take<1>(own, rows, cols, first);
        }
    }

private:
    /// In global memory a warp's entries start at a multiple of their number, down and across. Its
    /// loads then meet no line that it has just written in part, which an H100 is slow at.
    static constexpr bool is_on_chip = !std::is_same_v<Team, GlobalTeam>;

    struct Column {
        T weights[Rank];
        T sum;
        int number;  ///< 0 for none
        T* entries;
    };

    /// Lanes that have no column read column 0, which no pass writes. That spares their loads a
    /// condition.
    template <int Columns>
    TEPHRA_DEVICE void take(const ColumnLanes& own, Range rows, Range cols, int first) const {
        Column columns[Columns];
        TEPHRA_UNROLL
        for (int c = 0; c < Columns; ++c) {
            const int wanted = first + own.column + c * own.columns;
            const bool there = wanted < cols.end && (is_on_chip || wanted >= cols.begin);
            const int j = there ? wanted : 0;
            columns[c] = {{}, {}, j, &a(0, j)};
            TEPHRA_UNROLL
            for (int r = 0; r < Rank; ++r) columns[c].weights[r] = conj(right[r][j]);
        }
        int i = rows.begin + own.lane;
        if constexpr (!is_on_chip) {
            i = first + own.column < cols.end ? (rows.begin & -own.lanes) + own.lane : rows.end;
            // Global memory needs many loads in flight.
            constexpr int at_once = greater<int>(64 / sizeof(T), 8) / Columns;
            TEPHRA_NO_UNROLL
            for (; i < rows.end - (at_once - 1) * own.lanes; i += at_once * own.lanes)
                take_rows<at_once>(columns, i, own.lanes, rows.begin);
        }
        TEPHRA_NO_UNROLL
        for (; i < rows.end; i += own.lanes) take_rows<1>(columns, i, own.lanes, rows.begin);

        TEPHRA_NO_UNROLL
        for (int mask = own.lanes >> 1; mask > 0; mask >>= 1) {
            TEPHRA_UNROLL
            for (int c = 0; c < Columns; ++c)
                columns[c].sum += shuffle_scalar_xor(columns[c].sum, mask);
        }
        TEPHRA_UNROLL
        for (int c = 0; c < Columns; ++c) {
            if (columns[c].number > 0 && own.lane == 0) product[columns[c].number] = columns[c].sum;
        }
    }

    template <int Rows, int Columns>
    TEPHRA_DEVICE void take_rows(Column (&columns)[Columns], int top, int step,
                                 int first_row) const {
        T entries[Rows][Columns];
        TEPHRA_UNROLL
        for (int item = 0; item < Rows * Columns; ++item) {
            entries[item / Columns][item % Columns] =
                columns[item % Columns].entries[a.distance(top + item / Columns * step, 0)];
        }
        TEPHRA_UNROLL
        for (int row = 0; row < Rows; ++row) {
            const int i = top + row * step;
            const bool counts = is_on_chip || row > 0 || i >= first_row;
            const T factor = counts ? v[i] : T{};
            T lefts[Rank];
            TEPHRA_UNROLL
            for (int r = 0; r < Rank; ++r) lefts[r] = counts ? left[r][i] : T{};
            TEPHRA_UNROLL
            for (int c = 0; c < Columns; ++c) {
                T entry = entries[row][c];
                TEPHRA_UNROLL
                for (int r = 0; r < Rank; ++r)
                    entry = subtract_product(entry, lefts[r], columns[c].weights[r]);
                if (columns[c].number > 0) columns[c].entries[a.distance(i, 0)] = entry;
                columns[c].sum = subtract_product(columns[c].sum, -conj(entry), factor);
            }
        }
    }
};

/// The threads of a team on chip, of which each gets about `entries_each` entries, and the lanes of
/// a column.
struct PassShares {
    int threads;
    int lanes;

    PassShares(int rows, int cols, int entries_each, int most_threads)
        : threads(power_of_two(Index{rows} * cols * 3 / 2 / entries_each, 4, most_threads)),
          lanes(power_of_two(Index{threads} * columns_in_a_pass / cols, 1,
                             lesser(threads, warp_size))) {}

    /// Whether so many lanes down a column meet every bank of shared memory.
    template <class T>
    static TEPHRA_HOST_DEVICE constexpr bool fill_banks(int lanes) {
        return lanes * sizeof(T) >= 128;
    }

    /// An odd multiple of a column's lanes, so that those of a warp meet no bank twice.
    template <class T>
    static TEPHRA_HOST_DEVICE int ld_for(int rows, int lanes) {
        return fill_banks<T>(lanes) ? rows | 1 : ((rows + lanes - 1) & -lanes) | lanes;
    }

private:
    static int power_of_two(Index wanted, int least, int most) {
        int power = least;
        while (Index{2} * power <= lesser<Index>(wanted, most)) power *= 2;
        return power;
    }
};

}  // namespace tephra::device
