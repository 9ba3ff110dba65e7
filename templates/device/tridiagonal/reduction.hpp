// Householder's reduction of a Hermitian matrix to a real tridiagonal one, by a team of
// qr/teams.hpp, in any memory.
//
// A step subtracts v w^H + w v^H from the rest of the matrix, and the next one needs the product of
// that rest with its own reflection. One pass over the matrix does both. Both triangles are kept,
// so that an entry of the product is a sum down one column, which some lanes of one warp take. The
// work on vectors between two passes falls to the team's first warp.
#pragma once

#include "runtime/device/scalar_shuffles.hpp"
#include "templates/device/qr/columns.hpp"
#include "templates/device/team_loops.hpp"

namespace tephra::device {

/// The columns that a thread takes at once, which share their loads of the vectors.
constexpr int reduced_columns = 4;

template <class T, class Team>
class TridiagonalReduction {
    using Real = RealOf<T>;

public:
    using View = Strided<T, typename Team::Offset>;

    /// Of n entries each.
    static constexpr int vectors = 4;

    /// `a` is stored by columns, each of which gets `lanes` lanes. A barrier must follow.
    TEPHRA_DEVICE TridiagonalReduction(const Team& team, View a, int n, T* memory, int lanes)
        : team_(team),
          a_(a),
          n_(n),
          lanes_{{},
                 lanes,
                 team.rank & (lanes - 1),
                 team.rank >> highest_bit(lanes),
                 team.size >> highest_bit(lanes)},
          v_(memory),
          w_(v_ + n),
          next_v_(w_ + n),
          product_(next_v_ + n) {
        for (int i = team.rank; i < n; i += team.size) v_[i] = product_[i] = T{};
    }

    /// Takes fewer than n steps, and calls keep(k, tau) from one thread for each. Ends with a
    /// barrier.
    template <class Keep>
    TEPHRA_DEVICE void reduce(int steps, Keep keep) {
        const ColumnLanes first = team_.for_columns(1);
        T tau{};
        TEPHRA_NO_UNROLL
        for (done_ = 0;; ++done_) {
            if (first.column == 0) {
                update_column(first, tau);
                if (done_ < steps) tau = reflect_column(first);
                if (done_ < steps && first.lane == 0) keep(done_, tau);
            }
            team_.sync();
            if (done_ == steps) return;
            update_and_multiply();
            team_.sync();
            swap(v_, next_v_);
        }
    }

    /// For i >= j, as LAPACK's hetrd stores a lower triangle. The columns after the steps have the
    /// matrix that is still to be reduced.
    [[nodiscard]] TEPHRA_DEVICE T result(int i, int j) const {
        return j <= done_ ? a_(i, j) : updated(a_(i, j), v_[i], w_[i], v_[j], w_[j]);
    }

private:
    static TEPHRA_DEVICE T updated(T entry, T v_i, T w_i, T v_j, T w_j) {
        return subtract_product(subtract_product(entry, v_i, conj(w_j)), w_i, conj(v_j));
    }

    /// Makes w for the step before, and brings this step's column up to date.
    TEPHRA_DEVICE void update_column(const ColumnLanes& lanes, T tau) {
        const int k = done_;
        Real energy = 0;
        for (int i = k + lanes.lane; i < n_; i += lanes.lanes)
            energy += real(conj(v_[i]) * product_[i]);
        const Real along_v =
            abs2(tau) / 2 * lanes.reduce(energy, [](Real a, Real b) { return a + b; });
        const T v_k = v_[k];
        const T w_k = tau * product_[k] - v_k * along_v;
        for (int i = k + lanes.lane; i < n_; i += lanes.lanes) {
            const T v_i = v_[i];
            const T w_i = tau * product_[i] - v_i * along_v;
            a_(i, k) = updated(a_(i, k), v_i, w_i, v_k, w_k);
            w_[i] = w_i;
        }
        lanes.sync();
    }

    TEPHRA_DEVICE T reflect_column(const ColumnLanes& lanes) {
        const int top = done_ + 1;
        const View x = a_.from(top, done_);
        const auto H =
            Reflector<T>::of(x(0, 0), ColumnTail<T, ColumnLanes, View>{lanes, x, n_ - top});
        lanes.sync();
        for (int i = lanes.lane; i < n_ - top; i += lanes.lanes) {
            const T entry = H(x(i, 0));
            next_v_[top + i] = i == 0 ? make_scalar<T>(1) : entry;
            x(i, 0) = i == 0 ? make_scalar<T>(H.beta) : entry;
        }
        return H.tau;
    }

    TEPHRA_DEVICE void update_and_multiply() {
        const int at_once = lanes_.columns;
        int first = done_ + 1;
        TEPHRA_NO_UNROLL
        for (; n_ - first > 2 * at_once; first += reduced_columns * at_once)
            update_and_multiply<reduced_columns>(first);
        if (n_ - first > at_once) {
            update_and_multiply<2>(first);
        } else if (n_ > first) {
            update_and_multiply<1>(first);
        }
    }

    /// Global memory needs several rows in flight.
    static constexpr int rows_at_once =
        std::is_same_v<Team, GlobalTeam> ? greater<int>(16 / sizeof(T), 2) : 1;

    template <int Columns>
    TEPHRA_DEVICE void update_and_multiply(int first) {
        struct Column {
            bool there;
            T* entries;
            T v, w, sum;
        } columns[Columns];
        TEPHRA_UNROLL
        for (int c = 0; c < Columns; ++c) {
            const int j = first + lanes_.column + c * lanes_.columns;
            const int own = lesser(j, n_ - 1);
            columns[c] = {j < n_, &a_(0, own), v_[own], w_[own], T{}};
        }
        TEPHRA_NO_UNROLL
        for (int top = done_ + 1 + lanes_.lane; top < n_; top += rows_at_once * lanes_.lanes) {
            T entries[rows_at_once][Columns] = {};
            TEPHRA_UNROLL
            for (int item = 0; item < rows_at_once * Columns; ++item) {
                const int i = top + item / Columns * lanes_.lanes;
                if (const Column& column = columns[item % Columns]; column.there && i < n_)
                    entries[item / Columns][item % Columns] = column.entries[i];
            }
            TEPHRA_UNROLL
            for (int r = 0; r < rows_at_once; ++r) {
                if (const int i = top + r * lanes_.lanes; i < n_)
                    update_row(i, entries[r], columns);
            }
        }
        TEPHRA_NO_UNROLL
        for (int mask = lanes_.lanes / 2; mask > 0; mask /= 2) {
            TEPHRA_UNROLL
            for (int c = 0; c < Columns; ++c)
                columns[c].sum += shuffle_scalar_xor(columns[c].sum, mask);
        }
        TEPHRA_UNROLL
        for (int c = 0; c < Columns; ++c) {
            if (columns[c].there && lanes_.lane == 0)
                product_[first + lanes_.column + c * lanes_.columns] = columns[c].sum;
        }
    }

    template <class Column, int Columns>
    TEPHRA_DEVICE void update_row(int i, const T (&entries)[Columns], Column (&columns)[Columns]) {
        const T v_i = v_[i];
        const T w_i = w_[i];
        const T next = next_v_[i];
        TEPHRA_UNROLL
        for (int c = 0; c < Columns; ++c) {
            Column& column = columns[c];
            const T entry = updated(entries[c], v_i, w_i, column.v, column.w);
            if (column.there) column.entries[i] = entry;
            column.sum = subtract_product(column.sum, -conj(entry), next);
        }
    }

    Team team_;
    View a_;
    int n_;
    ColumnLanes lanes_;
    int done_ = 0;
    T* v_;
    T* w_;
    T* next_v_;
    T* product_;  ///< of the matrix and next_v_
};

}  // namespace tephra::device
