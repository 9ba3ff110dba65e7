// The steps of least squares that are no routines of their own. All but the last are actions on
// entries, for for_each_entry.

namespace tephra::z::gels {

struct Survey {
    StridedBatch<Scalar> X;
    Scaling<Real>* scalings;
    bool of_sides;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        (of_sides ? scalings[b].B : scalings[b].A).note(X[b](i, j));
    }
};

/// Scales the matrices, or else undoes that for their R.
struct ScaleMatrices {
    StridedBatch<Scalar> F;
    const Scaling<Real>* scalings;
    bool undoes;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        const Real scale = scalings[b].A.scale();
        if (scale != 1 && (!undoes || i <= j)) F[b](i, j) *= undoes ? 1 / scale : scale;
    }
};

/// C becomes the scaled B, with zeros below. It may be in B's place.
struct LoadSides {
    StridedBatch<Scalar> B;
    int equations;
    StridedBatch<Scalar> C;
    const Scaling<Real>* scalings;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        C[b](i, j) = i < equations ? B[b](i, j) * scalings[b].B.scale() : Scalar{};
    }
};

/// For each entry of R's diagonal. Only the first zero writes the info.
struct FindZero {
    StridedBatch<Scalar> R;
    int* info;

    TEPHRA_HOST_DEVICE void operator()(Index b, int k, int /*only*/) const {
        const Strided<Scalar> r = R[b];
        if (r(k, k) != Scalar{}) return;
        for (int earlier = k - 1; earlier >= 0; --earlier) {
            if (r(earlier, earlier) == Scalar{}) return;
        }
        info[b] = k + 1;
    }
};

/// From C, which may be X.
struct StoreSolutions {
    GelsArgs task;
    StridedBatch<Scalar> C;
    const Scaling<Real>* scalings;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        const bool failed = task.any_rank ? scalings[b].A.not_finite != 0 : task.info[b] != 0;
        task.X[b](i, j) = task.unscaled(C[b](i, j), i, scalings[b], failed);
    }
};

// A large triangle gets its condition_bound, and its solutions for full rank, from trsm.

/// For each column of R and of its inverse: the sum of its squares, relative to R's first entry.
struct MeasureColumns {
    StridedBatch<Scalar> R;
    Batch<Scalar> inverse;
    Batch<Real> squares;  ///< n x 2

    TEPHRA_HOST_DEVICE void operator()(Index b, int j, int of_inverse) const {
        const Real size = real(R[b](0, 0));
        const Strided<Scalar> X = of_inverse != 0 ? inverse[b].strided() : R[b];
        const Real scale = of_inverse != 0 ? size : 1 / size;
        Real sum = 0;
        for (int i = 0; i < (of_inverse != 0 ? inverse.rows : j + 1); ++i)
            sum += abs2(X(i, j) * scale);
        squares[b](j, of_inverse) = sum;
    }
};

struct ProveFullRank {
    Batch<Real> squares;
    Real rcond;
    int* proven;

    TEPHRA_HOST_DEVICE void operator()(Index b, int /*only*/, int /*only*/) const {
        const Matrix<Real> terms = squares[b];
        Real sums[2] = {};
        for (int j = 0; j < squares.rows; ++j) {
            sums[0] += terms(j, 0);
            sums[1] += terms(j, 1);
        }
        proven[b] = proves_full_rank(std::sqrt(sums[0] * sums[1]), rcond) ? 1 : 0;
    }
};

struct TakeProven {
    Batch<Scalar> solutions;
    const int* proven;
    StridedBatch<Scalar> C;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        if (proven[b] != 0) C[b](i, j) = solutions[b](i, j);
    }
};

/// A job of teams.cuh: C becomes the shortest X that brings R X nearest to it, for an upper
/// triangle.
struct SolveTriangle {
    StridedBatch<Scalar> R;
    StridedBatch<Scalar> C;
    int n;
    int nrhs;
    int count;
    Real rcond;
    const Scaling<Real>* scalings;
    RankReport report;
    const int* proven = nullptr;  ///< if given, the members that have full rank, and are done

    [[nodiscard]] TEPHRA_HOST_DEVICE bool is_done(Index b) const {
        return proven != nullptr && proven[b] != 0;
    }

    [[nodiscard]] Index entries(int /*threads*/) const {
        return (n | 1) * (Index{n} + nrhs) + minimum_norm_space(n);
    }

    template <class Team>
    TEPHRA_HOST_DEVICE void operator()(const Team& team, Scalar* memory, Index b,
                                       bool shadow) const {
        const Strided<Scalar> r = R[b];
        const Strided<Scalar> c = C[b];
        const Strided<Scalar, typename Team::Offset> W{memory, 1, n | 1};
        for_each_team_entry(team, team.for_columns(1).any(!is_done(b)) ? n : 0, n + nrhs,
                            [&](int i, int j) {
                                if (i <= j) W(i, j) = j < n ? r(i, j) : c(i, j - n);
                            });
        team.sync();
        const MinimumNorm<Scalar, Team> triangle(team, W, n, nrhs, W.from(0, n + nrhs).data);
        const auto store = [&](int i, int j, Scalar x) {
            if (!shadow) c(i, j) = x;
        };
        const bool done =
            proven != nullptr ? is_done(b) : triangle.solve_if_full_rank(rcond, store);
        const int rank = triangle.finish(done, rcond, store);
        if (!shadow && team.rank == 0) report(b, rank, scalings[b]);
    }
};

}  // namespace tephra::z::gels
