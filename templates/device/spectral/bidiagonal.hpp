// Householder's reduction of a matrix that is not wide to a real upper bidiagonal one.
//
// A reflection from the right is one from the left on the transpose, so a step is two like halves,
// between which the view turns. Those from the right stand for their conjugates.
#pragma once

#include "templates/device/spectral/two_sided.hpp"

namespace tephra::device {

template <class T, class Team>
class BidiagonalReduction {
public:
    using View = Strided<T, typename Team::Offset>;

    /// For each row and for each column.
    static constexpr int vectors = 2;

    /// A barrier must follow.
    TEPHRA_DEVICE BidiagonalReduction(const Team& team, View a, int m, int n, T* memory)
        : team_(team),
          a_(a),
          rows_{0, m},
          cols_{0, n},
          left_(memory),
          v_(left_ + m),
          right_(v_ + m),
          product_(right_ + n) {
        for (int i = team.rank; i < vectors * (m + n); i += team.size) memory[i] = T{};
    }

    /// Takes up to n steps, with so many lanes to a column and to a row. Calls keep(k, from_right,
    /// tau) from one thread for each reflection, and ends with a barrier.
    template <class Keep>
    TEPHRA_DEVICE void reduce(int steps, int lanes, int other_lanes, Keep keep) {
        const ColumnLanes first = team_.for_columns(1);
        T tau{};
        TEPHRA_NO_UNROLL
        for (bool turned = false;; turned = !turned) {
            const int k = cols_.begin;
            const int top = rows_.begin;
            const bool reflects = k < steps && top < rows_.end;
            if (first.column == 0) update_column(first, tau);
            if (first.column == 0 && reflects) {
                tau = reflect_and_copy(first, a_.from(top, k), rows_.end - top, v_ + top);
                if (first.lane == 0) keep(k, turned, tau);
            }
            team_.sync();
            if (!reflects) {
                if (turned) turn();
                return;
            }
            ++cols_.begin;
            pass().run(team_, lanes, rows_, cols_);
            team_.sync();
            turn();
            swap(lanes, other_lanes);
        }
    }

    /// As LAPACK's gebrd stores it, but for that conjugation. The rows and columns after the steps
    /// have the matrix that is still to be reduced.
    [[nodiscard]] TEPHRA_DEVICE T result(int i, int j) const {
        return i >= rows_.begin && j > cols_.begin ? pass().updated(i, j) : a_(i, j);
    }

private:
    [[nodiscard]] TEPHRA_DEVICE UpdateAndMultiply<T, Team, 1> pass() const {
        return {a_, {left_}, {right_}, v_, product_};
    }

    TEPHRA_DEVICE void turn() {
        a_ = a_.transpose();
        swap(rows_, cols_);
        swap(left_, product_);
        swap(right_, v_);
    }

    /// The half before subtracts v (tau product)^H. Writes its transpose as left right^H, and
    /// brings this half's column up to date.
    TEPHRA_DEVICE void update_column(const ColumnLanes& lanes, T tau) {
        const int k = cols_.begin;
        for (int i = rows_.begin + lanes.lane; i < rows_.end; i += lanes.lanes) {
            left_[i] = conj(tau * left_[i]);
            a_(i, k) = subtract_product(a_(i, k), left_[i], right_[k]);
        }
        if constexpr (is_complex<T>) {
            for (int j = k + 1 + lanes.lane; j < cols_.end; j += lanes.lanes)
                right_[j] = conj(right_[j]);
        }
        sync_warp();
    }

    Team team_;
    View a_;
    Range rows_;
    Range cols_;
    T* left_;
    T* v_;
    T* right_;
    T* product_;
};

}  // namespace tephra::device
