// Least squares for an upper triangle of any rank, by a team of columns.hpp.
//
// Most triangles are provably well conditioned, and need only a substitution. The others get a
// complete orthogonal factorisation: pivoted QR, and then QR of the adjoint of the rows that count.
#pragma once

#include "templates/device/qr/pivoted.hpp"
#include "templates/device/qr/rank.hpp"

namespace tephra {

/// W is an order n triangle with a real diagonal, and after it the right-hand sides. All of it is
/// overwritten, below the diagonal too.
template <class T, class Team>
class MinimumNorm {
public:
    using Real = RealOf<T>;
    using View = Strided<T, typename Team::Offset>;

    TEPHRA_HOST_DEVICE MinimumNorm(const Team& team, View W, int n, int nrhs, T* space)
        : team_(team), W_(W), n_(n), nrhs_(nrhs), space_(space) {}

    /// Returns whether a bound proves full rank, and if so calls store(i, j, x) for each entry of
    /// the solutions.
    template <class Store>
    [[nodiscard]] TEPHRA_HOST_DEVICE bool solve_if_full_rank(Real rcond, Store store) const {
        const bool has_full_rank = proves_full_rank(
            condition_bound<T>(team_, W_, n_, reinterpret_cast<Real*>(space_)), rcond);
        substitute(has_full_rank, store);
        return has_full_rank;
    }

    /// Stores the solutions likewise for any rank, and returns that. A team that is `done`, with
    /// full rank, only keeps its warp company.
    template <class Store>
    [[nodiscard]] TEPHRA_HOST_DEVICE int finish(bool done, Real rcond, Store store) const {
        if (!is_wanted(!done)) return n_;
        team_.sync();
        for_each(n_, [&](int i, int j) {
            if (i > j) W_(i, j) = {};
        });
        const PivotingSpace<T> pivoting(space_, n_);
        factor_with_pivoting(team_, W_, n_, n_, nrhs_, pivoting);
        const int rank =
            estimate_rank(team_, W_, n_, rcond, space_ + Index{n_} * PivotingSpace<T>::arrays);

        const auto in_order = [&](int i, int j, T x) { store(pivoting.order[i], j, x); };
        const bool has_full_rank = !done && rank == n_;
        const bool is_deficient = !done && rank < n_;
        if (is_wanted(has_full_rank)) substitute(has_full_rank, in_order);
        if (is_wanted(is_deficient)) shorten(rank, pivoting.taus, is_deficient, in_order);
        return done ? n_ : rank;
    }

private:
    /// By this team, or by another of its warp.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool is_wanted(bool vote) const {
        return team_.for_columns(1).any(vote);
    }

    /// Over W's first columns. Ends with a barrier.
    template <class Visit>
    TEPHRA_HOST_DEVICE void for_each(int cols, Visit visit) const {
        for_each_team_entry(team_, n_, cols, visit);
        team_.sync();
    }

    template <class Store>
    TEPHRA_HOST_DEVICE void substitute(bool wanted, Store store) const {
        const View C = W_.from(0, n_);
        substitute_columns<T>(team_, W_, n_, C, nrhs_, wanted);
        for_each_team_entry(team_, wanted ? n_ : 0, nrhs_,
                            [&](int i, int j) { store(i, j, C(i, j)); });
    }

    /// For the first `rank` rows R of the triangle. With R^T = Z U, the shortest solution of R x =
    /// c is conj(Z) U^-T c. The other rows become zeros, so that the teams of a warp can take the
    /// same steps.
    template <class Store>
    TEPHRA_HOST_DEVICE void shorten(int rank, T* taus, bool wanted, Store store) const {
        const View W = W_;
        const View C = W.from(0, n_);
        const int steps = Team::shares_warp ? n_ : greater(rank, 1);
        team_.sync();
        for_each(n_ + nrhs_, [&](int i, int j) {
            if (i > j) return;
            const T entry = i < rank ? W(i, j) : T{};
            W(i, j) = j < n_ ? T{} : entry;
            if (j < n_) W(j, i) = entry;
        });
        factor_columns(team_, W, n_, steps, taus);
        for (int k = rank + team_.rank; k < steps; k += team_.size) W(k, k) = make_scalar<T>(1);
        team_.sync();
        const View upside_down{C.from(steps - 1, 0).data, -C.row_step, C.column_step};
        substitute_columns<T>(team_, W.transpose().reversed(steps), steps, upside_down, nrhs_,
                              true);
        for_each(nrhs_, [&](int i, int j) { C(i, j) = conj(C(i, j)); });
        apply_columns(team_, W, taus, steps, false, C, n_, nrhs_);
        for_each_team_entry(team_, wanted ? n_ : 0, nrhs_,
                            [&](int i, int j) { store(i, j, conj(C(i, j))); });
    }

    Team team_;
    View W_;
    int n_;
    int nrhs_;
    T* space_;
};

/// The entries of a MinimumNorm's `space`.
TEPHRA_HOST_DEVICE constexpr Index minimum_norm_space(Index n) {
    return (PivotingSpace<float>::arrays + 2) * n;
}

}  // namespace tephra
