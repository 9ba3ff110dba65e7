// Householder's reduction of a Hermitian matrix to a real tridiagonal one. A step subtracts
// v w^H + w v^H from the rest, of which both triangles are kept.
#pragma once

#include "templates/device/spectral/two_sided.hpp"

namespace tephra::device {

template <class T, class Team>
class TridiagonalReduction {
    using Real = RealOf<T>;

public:
    using View = Strided<T, typename Team::Offset>;

    /// Of n entries each.
    static constexpr int vectors = 4;

    /// `a` is stored by columns. A barrier must follow.
    TEPHRA_DEVICE TridiagonalReduction(const Team& team, View a, int n, T* memory)
        : team_(team),
          a_(a),
          n_(n),
          v_(memory),
          w_(v_ + n),
          next_v_(w_ + n),
          product_(next_v_ + n) {
        for (int i = team.rank; i < n; i += team.size) v_[i] = next_v_[i] = product_[i] = T{};
    }

    /// Takes fewer than n steps, with so many lanes to a column. Calls keep(k, tau) from one thread
    /// for each, and ends with a barrier.
    template <class Keep>
    TEPHRA_DEVICE void reduce(int steps, int lanes, Keep keep) {
        const ColumnLanes first = team_.for_columns(1);
        T tau{};
        TEPHRA_NO_UNROLL
        for (done_ = 0;; ++done_) {
            const int top = done_ + 1;
            if (first.column == 0) update_column(first, tau);
            if (first.column == 0 && done_ < steps) {
                tau = reflect_and_copy(first, a_.from(top, done_), n_ - top, next_v_ + top);
                if (first.lane == 0) keep(done_, tau);
            }
            team_.sync();
            if (done_ == steps) return;
            pass().run(team_, lanes, {top, n_}, {top, n_});
            team_.sync();
            swap(v_, next_v_);
        }
    }

    /// For i >= j, as LAPACK's hetrd stores a lower triangle. The columns after the steps have the
    /// matrix that is still to be reduced.
    [[nodiscard]] TEPHRA_DEVICE T result(int i, int j) const {
        return j <= done_ ? a_(i, j) : pass().updated(i, j);
    }

private:
    [[nodiscard]] TEPHRA_DEVICE UpdateAndMultiply<T, Team, 2> pass() const {
        return {a_, {v_, w_}, {w_, v_}, next_v_, product_};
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
            a_(i, k) = subtract_product(subtract_product(a_(i, k), v_i, conj(w_k)), w_i, conj(v_k));
            w_[i] = w_i;
        }
        sync_warp();
    }

    Team team_;
    View a_;
    int n_;
    int done_ = 0;
    T* v_;
    T* w_;
    T* next_v_;
    T* product_;  ///< of the matrix and next_v_
};

}  // namespace tephra::device
