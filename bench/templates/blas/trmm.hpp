// B = alpha op(A) B, for a triangle A.

namespace tephra::z::timed {
namespace {

class TrmmProblem : public BatchProblem {
public:
    TrmmProblem(Size size, const Context& context) : BatchProblem(size, context) {
        fill_random(A_.entries, queue_);
        set_routine("magmablas_ztrmm_batched", magmablas_ztrmm_batched, MagmaLeft, size.uplo,
                    trans_, MagmaNonUnit, m_, size.nrhs, alpha, A_.pointers(), A_.ld, B_.pointers(),
                    B_.ld, count_);
        set_strided(tephra_ztrmm_batched_strided, MagmaLeft, size.uplo, trans_, MagmaNonUnit, m_,
                    size.nrhs, alpha, A_[0], A_.ld, A_.stride(), B_[0], B_.ld, B_.stride(), count_);
        leave_out_cublas();
        count_triangular_work(A_, B_);
    }

    void restore() override { B_.restore(); }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Wide> T = widen(triangular(size_.uplo, MagmaNonUnit, A_.member(b)), trans_);
        const Dense<Scalar> before = B_.before(b);
        return product_ratio(alpha, T, widen(before), Scalar{}, before, B_.member(b),
                             step(B_.cols)) <= 1;
    }

    void by_lapack(Index b) const override {
        blasf77_ztrmm("L", lapack_uplo_const(size_.uplo), lapack_trans_const(trans_), "N", &m_,
                      &B_.cols, &alpha, A_[b], &A_.ld, B_[b], &B_.ld);
    }

    Matrices A_{m_, m_, size_.ld, count_, queue_};
    Overwritten B_{m_, size_.nrhs, size_.ld, count_, queue_};
};

const Registration trmm_rows([] {
    Benchmark rows = rows_of<TrmmProblem>("trmm_batched", 512, {});
    rows.solves = rows.hermitian = rows.transposes = rows.has_strided_form = true;
    rows.usual_nrhs = as_the_order;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
