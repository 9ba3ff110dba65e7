// What the solves' kernels and host steps are given.

namespace tephra::z {

struct Triangles : Substitution {
    StridedBatch<Scalar> L;
};

/// B and X are n x cols, and may be the same.
struct RightSides {
    StridedBatch<Scalar> B;
    StridedBatch<Scalar> X;
    int cols;
    int count;
    Skip skip{};
    Scalar alpha = make_scalar<Scalar>(1);  ///< of B, and only with one triangle

    static RightSides of(const Operand<Scalar>& B, const Operand<Scalar>& X, Skip skip = {}) {
        return {StridedBatch<Scalar>::of(B), StridedBatch<Scalar>::of(X), X.cols(), X.stored.count,
                skip};
    }

    [[nodiscard]] bool in_place() const { return B.starts.first == X.starts.first; }
};

/// Kernels take its parts as separate arguments, since nvcc reads one of more than 128 bytes in a
/// way that costs registers. For trmm it stands for X = alpha L B.
struct TrsmArgs : Triangles, RightSides {
    Pivots pivots{};

    static TrsmArgs with_lu(magma_trans_t trans, const Operand<Scalar>& LU, const Pivots& pivots,
                            const RightSides& sides) {
        const auto view = StridedBatch<Scalar>::of(LU);
        return {{Substitution::with_lu(LU.rows(), trans),
                 trans == MagmaNoTrans ? view : view.transpose()},
                sides,
                pivots};
    }

    /// An upper factor shows as L = U^T, and then A = conj(L) L^T.
    static TrsmArgs with_cholesky(magma_uplo_t uplo, const Operand<Scalar>& factor,
                                  const RightSides& sides) {
        const auto view = StridedBatch<Scalar>::of(factor);
        const bool upper = uplo == MagmaUpper;
        return {{{factor.rows(), Factors::cholesky, false, upper}, upper ? view.transpose() : view},
                sides};
    }

    [[nodiscard]] const Triangles& triangles() const { return *this; }
    [[nodiscard]] const RightSides& sides() const { return *this; }

    // The two halves of a solve with a factorisation, without its swaps.

    [[nodiscard]] TrsmArgs first_triangle() const {
        return {{{n, Factors::triangle, unit, conjugates}, L}, sides()};
    }

    [[nodiscard]] TrsmArgs second_triangle() const {
        return {{{n, Factors::triangle, unit_upper(), conjugates != is_cholesky()},
                 (is_cholesky() ? L.transpose() : L).reversed(n)},
                {X.upside_down(n), X.upside_down(n), cols, count, skip}};
    }

    /// With the diagonal block of one triangle that has these rows.
    [[nodiscard]] TrsmArgs part(Range rows) const {
        TrsmArgs own = *this;
        own.n = rows.size();
        own.L = L.from(rows.begin, rows.begin);
        own.B = B.from(rows.begin, 0);
        own.X = X.from(rows.begin, 0);
        return own;
    }

    /// The rows `late` of X become beta times themselves, plus `factor` times the share of the rows
    /// `early` in L X.
    [[nodiscard]] GemmArgs update(Range early, Range late, Scalar factor, Scalar beta) const {
        return {.A = L.from(late.begin, early.begin),
                .B = X.from(early.begin, 0),
                .C = X.from(late.begin, 0),
                .m = late.size(),
                .n = cols,
                .k = early.size(),
                .count = count,
                .alpha = factor,
                .beta = beta,
                .conjugates_a = conjugates};
    }
};

}  // namespace tephra::z
