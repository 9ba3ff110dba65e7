// Jacobi's method from both sides for a square R that is nearly diagonal, by a team of
// qr/teams.hpp, in place in any memory. U R V^H stays as it is.
//
// The pairs of a round that need a rotation are gathered in a list, and all threads share that
// work, so a round in which few pairs need one costs little. The list's order changes no result.
#pragma once

#include "templates/device/jacobi/rotations.hpp"
#include "templates/device/team_loops.hpp"

namespace tephra::jacobi {

template <class T>
struct RotatedPair {
    Pair pair;
    TwoSidedRotation<T> rotations;
};

/// A matrix whose columns turn with R. It has no rows if it is not wanted.
template <class T>
struct Basis {
    Strided<T> vectors;
    int rows;
};

template <class T, class Team>
class Sweeps {
    using Real = RealOf<T>;

    struct alignas(RotatedPair<T>) Counters {
        int board;
        int listed;  ///< in all rounds so far
    };

public:
    /// Of the team's memory, in entries.
    static Index room(int n) {
        return ceil_div(sizeof(Counters) + (Index{n} + 1) / 2 * sizeof(RotatedPair<T>), sizeof(T));
    }

    /// R has been brought near to 1. A team with an n of 0 only keeps its warp company.
    TEPHRA_DEVICE Sweeps(const Team& team, Matrix<T> R, int n, Basis<T> U, Basis<T> V, T* memory)
        : team_(team),
          R_(R.strided()),
          n_(n),
          U_(U),
          V_(V),
          counters_(reinterpret_cast<Counters*>(memory)),
          list_(reinterpret_cast<RotatedPair<T>*>(counters_ + 1)) {}

    /// Goes on until no entry off the diagonal is more than a rounding error of R's norm. Returns
    /// whether that was reached.
    TEPHRA_DEVICE bool diagonalise() {
        constexpr int most_sweeps = 100;
        const Real negligible = negligible_square();
        TEPHRA_NO_UNROLL
        for (int sweep = 0;; ++sweep) {
            first_ = first_coupled(negligible);
            if (sweep == most_sweeps || !device::goes_on<Team>(first_ < n_)) return first_ == n_;
            const int players = round_up(n_ - first_, 2);
            TEPHRA_NO_UNROLL
            for (int round = 0; device::goes_on<Team>(round < players - 1); ++round) {
                const int seats = round < players - 1 ? players / 2 : 0;
                for (int seat = team_.rank; seat < seats; seat += team_.size) {
                    const Pair pair = Pair::of(players, round, seat);
                    list_if_coupled(first_ + pair.p, first_ + pair.q, negligible);
                }
                rotate_listed();
            }
        }
    }

    /// Then puts the diagonal in descending order of size, by exchanges of neighbours.
    TEPHRA_DEVICE void sort() {
        const T one = make_scalar<T>(1);
        first_ = 0;
        int quiet_rounds = 0;
        TEPHRA_NO_UNROLL
        for (int parity = 0; device::goes_on<Team>(quiet_rounds < 2); parity ^= 1) {
            for (int p = 2 * team_.rank + parity; p + 1 < n_; p += 2 * team_.size) {
                if (Polar<T>::of(R_(p, p)).modulus < Polar<T>::of(R_(p + 1, p + 1)).modulus)
                    list({{p, p + 1}, {{T{}, one}, {0, one}}});
            }
            quiet_rounds = rotate_listed() ? 0 : quiet_rounds + 1;
        }
    }

private:
    [[nodiscard]] TEPHRA_DEVICE Real negligible_square() const {
        constexpr Real tolerance = 2 * epsilon_of<Real>;
        const device::ColumnLanes lanes = team_.for_columns(1);
        Real squares = 0;
        for (int k = lanes.lane; k < n_; k += lanes.lanes) squares += abs2(R_(k, k));
        return tolerance * tolerance * lanes.reduce(squares, [](Real a, Real b) { return a + b; });
    }

    /// The rows and columns before it need no more work. Empties the list too.
    TEPHRA_DEVICE int first_coupled(Real negligible) {
        const int order = n_ - first_;
        const Strided<T> rest = R_.from(first_, first_);
        int reach = 0;
        device::for_each_entry_in_order<4>(team_, order, order, [&](int i, int j) {
            if (i != j && abs2(rest(i, j)) > negligible)
                reach = greater(reach, order - lesser(i, j));
        });
        listed_ = 0;
        if (team_.rank == 0) counters_->listed = 0;
        return n_ - device::team_max(team_, reach, counters_->board);
    }

    TEPHRA_DEVICE void list_if_coupled(int p, int q, Real negligible) {
        if (q >= n_) return;
        const T above = R_(p, q);
        const T below = R_(q, p);
        if (abs2(above) > negligible || abs2(below) > negligible)
            list({{p, q}, TwoSidedRotation<T>::of(R_(p, p), above, below, R_(q, q))});
    }

    TEPHRA_DEVICE void list(const RotatedPair<T>& entry) {
        list_[device::atomic_add(counters_->listed, 1) - listed_] = entry;
    }

    /// Between two barriers. Returns whether any pair was listed.
    TEPHRA_DEVICE bool rotate_listed() {
        team_.sync();
        const int count = counters_->listed - listed_;
        listed_ += count;
        const int order = n_ - first_;
        const auto turn_columns = [&](Strided<T> X, int rows, auto side) {
            device::for_each_entry_in_order<1>(team_, rows, count, [&](int i, int item) {
                const RotatedPair<T>& entry = list_[item];
                T x = X(i, entry.pair.p);
                T y = X(i, entry.pair.q);
                (entry.rotations.*side).from_right(x, y);
                X(i, entry.pair.p) = x;
                X(i, entry.pair.q) = y;
            });
        };
        if (device::goes_on<Team>(count > 0)) {
            turn_columns(R_.from(first_, 0), order, &TwoSidedRotation<T>::right);
            turn_columns(U_.vectors, U_.rows, &TwoSidedRotation<T>::left);
            turn_columns(V_.vectors, V_.rows, &TwoSidedRotation<T>::right);
            team_.sync();
            device::for_each_entry_in_order<1>(team_, order, count, [&](int offset, int item) {
                const auto [p, q] = list_[item].pair;
                const int j = first_ + offset;
                T x = R_(p, j);
                T y = R_(q, j);
                list_[item].rotations.left.adjoint_from_left(x, y);
                R_(p, j) = j == q ? T{} : x;
                R_(q, j) = j == p ? T{} : y;
            });
        }
        team_.sync();
        return count > 0;
    }

    Team team_;
    Strided<T> R_;
    int n_;
    Basis<T> U_;
    Basis<T> V_;
    Counters* counters_;
    RotatedPair<T>* list_;
    int first_ = 0;
    int listed_ = 0;
};

}  // namespace tephra::jacobi
