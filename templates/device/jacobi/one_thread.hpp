// Jacobi's methods in one thread's registers, on the host or in a kernel.
//
// A smaller matrix is padded with zeros, which no rotation mixes with its own entries. The results
// are in no order: place_of says where each belongs.
#pragma once

#include "templates/device/convergence.hpp"
#include "templates/device/jacobi/rotations.hpp"

namespace tephra::jacobi {

/// Far more than any matrix of these orders has been seen to need.
constexpr int most_sweeps = 60;

/// Calls visit(i, j) for each entry of a square, in a loop that is unrolled.
template <int N, class Visit>
TEPHRA_HOST_DEVICE void for_each_index(Visit visit) {
    TEPHRA_UNROLL
    for (int k = 0; k < N * N; ++k) visit(k % N, k / N);
}

/// Calls visit(p, q) for each p < q likewise, in an order in which neighbours are independent.
template <int N, class Visit>
TEPHRA_HOST_DEVICE void for_each_pair(Visit visit) {
    constexpr int players = N + N % 2;
    constexpr int seats = players / 2;
    TEPHRA_UNROLL
    for (int k = 0; k < (players - 1) * seats; ++k) {
        const Pair pair = Pair::of(players, k / seats, k % seats);
        if (pair.q < N) visit(pair.p, pair.q);
    }
}

/// Calls sweep() until coupled(p, q) holds for no pair. Returns whether that was reached.
template <int N, class Coupled, class Sweep>
TEPHRA_HOST_DEVICE bool sweep_until_diagonal(Coupled coupled, Sweep sweep) {
    TEPHRA_NO_UNROLL
    for (int done = 0; done < most_sweeps; ++done) {
        int pairs = 0;
        for_each_pair<N>([&](int p, int q) { pairs += coupled(p, q) ? 1 : 0; });
        if (pairs == 0) return true;
        sweep();
    }
    return false;
}

/// Whether an entry with this square matters beside one with that.
template <class Real>
TEPHRA_HOST_DEVICE bool matters(Real square, Real beside) {
    constexpr Real roundoff = epsilon_of<Real> / 2;
    return square > roundoff * roundoff * beside + least_square<Real>;
}

/// The place of values[j] when the first n are in order. Ties keep theirs.
template <bool Ascending, class Real, int N>
TEPHRA_HOST_DEVICE int place_of(const Real (&values)[N], int j, int n) {
    int place = 0;
    TEPHRA_UNROLL
    for (int k = 0; k < N; ++k) {
        const bool earlier = Ascending ? values[k] < values[j] : values[k] > values[j];
        const bool later = Ascending ? values[k] > values[j] : values[k] < values[j];
        place += k < n && (k < j ? !later : earlier) ? 1 : 0;
    }
    return place;
}

/// A = vectors diag(values) vectors^H.
template <class T, int N, bool Vectors>
struct Eigensystem {
    using Real = RealOf<T>;

    Real values[N];
    T vectors[N][N];  ///< (row, column)
    int info;

    /// upper(i, j) is asked once for each i <= j.
    template <class Entries>
    TEPHRA_HOST_DEVICE explicit Eigensystem(Entries upper) {
        T a[N][N];
        Real largest = 0;
        for_each_index<N>([&](int i, int j) {
            if (i > j) return;
            a[i][j] = i < j ? upper(i, j) : make_scalar<T>(real(upper(i, j)));
            largest = std::fmax(largest, size_or_infinity(a[i][j]));
        });
        const auto normalised = Normalisation<Real>::of(largest);
        for_each_index<N>([&](int i, int j) {
            if (i <= j) a[i][j] = normalised(a[i][j]);
            if (i == j) values[i] = real(a[i][i]);
            if (Vectors) vectors[i][j] = make_scalar<T>(i == j ? 1 : 0);
        });

        const auto coupled = [&](int p, int q) {
            return matters(abs2(a[p][q]), std::fabs(values[p] * values[q]));
        };
        const bool converged = sweep_until_diagonal<N>(coupled, [&] {
            for_each_pair<N>([&](int p, int q) { annihilate(a, p, q, coupled(p, q)); });
        });

        info = converged ? normalised.info() : info_not_converged;
        const Real mark = nan_if_failed<Real>(info);
        for_each_index<N>([&](int i, int j) {
            if (i == j) values[i] = normalised.undo(values[i]) * mark;
            if (Vectors) vectors[i][j] = vectors[i][j] * mark;
        });
    }

private:
    /// a has the entries above the diagonal.
    TEPHRA_HOST_DEVICE void annihilate(T (&a)[N][N], int p, int q, bool wanted) {
        const auto rotation = HermitianRotation<T>::of(values[p], values[q], a[p][q], wanted);
        values[p] -= rotation.shift;
        values[q] += rotation.shift;
        a[p][q] = T{};
        TEPHRA_UNROLL
        for (int k = 0; k < N; ++k) {
            if (Vectors) rotation.J.from_right(vectors[k][p], vectors[k][q]);
            if (k == p || k == q) continue;
            T& with_p = k < p ? a[k][p] : a[p][k];
            T& with_q = k < q ? a[k][q] : a[q][k];
            T x = conj_if(k > p, with_p);
            T y = conj_if(k > q, with_q);
            rotation.J.from_right(x, y);
            with_p = conj_if(k > p, x);
            with_q = conj_if(k > q, y);
        }
    }
};

/// A = left diag(values) right^H, by rotations from both sides, so that both sets of vectors are
/// orthonormal whatever the rank. Padding may add columns of zeros to a square, but not rows alone:
/// a wide matrix has to be transposed.
template <class T, int N, bool Vectors>
struct SingularSystem {
    using Real = RealOf<T>;

    Real values[N];
    T left[N][N];  ///< (row, column)
    T right[N][N];
    int info;

    /// entry(i, j) is asked once for each.
    template <class Entries>
    TEPHRA_HOST_DEVICE explicit SingularSystem(Entries entry) {
        T a[N][N];
        Real largest = 0;
        for_each_index<N>([&](int i, int j) {
            a[i][j] = entry(i, j);
            largest = std::fmax(largest, size_or_infinity(a[i][j]));
        });
        const auto normalised = Normalisation<Real>::of(largest);
        for_each_index<N>([&](int i, int j) {
            a[i][j] = normalised(a[i][j]);
            if (Vectors) left[i][j] = right[i][j] = make_scalar<T>(i == j ? 1 : 0);
        });

        const auto coupled = [&](int p, int q) {
            return matters(abs2(a[p][q]) + abs2(a[q][p]), abs2(a[p][p]) + abs2(a[q][q]));
        };
        const bool converged = sweep_until_diagonal<N>(coupled, [&] {
            for_each_pair<N>([&](int p, int q) {
                if (coupled(p, q)) annihilate(a, p, q);
            });
        });

        info = converged ? normalised.info() : info_not_converged;
        const Real mark = nan_if_failed<Real>(info);
        TEPHRA_UNROLL
        for (int j = 0; j < N; ++j) {
            const auto polar = Polar<T>::of(a[j][j]);
            values[j] = normalised.undo(polar.modulus) * mark;
            TEPHRA_UNROLL
            for (int i = 0; i < (Vectors ? N : 0); ++i) {
                left[i][j] = left[i][j] * mark;
                right[i][j] = right[i][j] * (polar.unwinding * mark);
            }
        }
    }

private:
    TEPHRA_HOST_DEVICE void annihilate(T (&a)[N][N], int p, int q) {
        const auto rotations = TwoSidedRotation<T>::of(a[p][p], a[p][q], a[q][p], a[q][q]);
        TEPHRA_UNROLL
        for (int k = 0; k < N; ++k) rotations.right.from_right(a[k][p], a[k][q]);
        TEPHRA_UNROLL
        for (int k = 0; k < N; ++k) {
            rotations.left.adjoint_from_left(a[p][k], a[q][k]);
            if (!Vectors) continue;
            rotations.left.from_right(left[k][p], left[k][q]);
            rotations.right.from_right(right[k][p], right[k][q]);
        }
        a[p][q] = a[q][p] = T{};
    }
};

}  // namespace tephra::jacobi
