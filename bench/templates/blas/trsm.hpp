// op(A) X = alpha B, for a triangle A.

#include "generated/blas_trsm.hpp"

//% include "common/into_problem.hpp"

namespace tephra::z::timed {
namespace {

class TrsmProblem : public BatchProblem {
public:
    TrsmProblem(Size size, const Context& context) : BatchProblem(size, context) {
        fill_random(A_.entries, queue_);
        make_triangles_safe(A_);  // a random triangle's solution would overflow
        set_routine("magmablas_ztrsm_batched", magmablas_ztrsm_batched, MagmaLeft, size.uplo,
                    trans_, MagmaNonUnit, m_, size.nrhs, alpha, A_.pointers(), A_.ld, B_.pointers(),
                    B_.ld, count_);
        set_strided(tephra_ztrsm_batched_strided, MagmaLeft, size.uplo, trans_, MagmaNonUnit, m_,
                    size.nrhs, alpha, A_[0], A_.ld, A_.stride(), B_[0], B_.ld, B_.stride(), count_);
#ifdef MAGMA_HAVE_CUDA
        if (backend_is("cuda")) vendor_loop = [this](int members) { one_by_one(members); };
#endif
        count_triangular_work(A_, B_);
    }

    void restore() override { B_.restore(); }

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Wide> T = widen(triangular(size_.uplo, MagmaNonUnit, A_.member(b)), trans_);
        return triangular_ratio(alpha, T, widen(B_.before(b)), widen(B_.member(b)), step(B_.cols)) <
               ratio_limit;
    }

    void by_lapack(Index b) const override {
        blasf77_ztrsm("L", lapack_uplo_const(size_.uplo), lapack_trans_const(trans_), "N", &m_,
                      &B_.cols, &alpha, A_[b], &A_.ld, B_[b], &B_.ld);
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas(cublasHandle_t handle) const override {
        cublasZtrsmBatched(handle, CUBLAS_SIDE_LEFT, cublas_uplo_const(size_.uplo),
                           cublas_trans_const(trans_), CUBLAS_DIAG_NON_UNIT, m_, B_.cols, &alpha,
                           A_.pointers(), A_.ld, B_.pointers(), B_.ld, count_);
    }

    void one_by_one(int members) const {
        for (Index b = 0; b < members; ++b) {
            cublasZtrsm(magma_queue_get_cublas_handle(queue_), CUBLAS_SIDE_LEFT,
                        cublas_uplo_const(size_.uplo), cublas_trans_const(trans_),
                        CUBLAS_DIAG_NON_UNIT, m_, B_.cols, &alpha, A_[b], A_.ld, B_[b], B_.ld);
        }
    }
#endif

    Matrices A_{m_, m_, size_.ld, count_, queue_};
    Overwritten B_{m_, size_.nrhs, size_.ld, count_, queue_};
};

struct TrsmInto : IntoProblem {
    TrsmInto(Size size, const Context& context) : IntoProblem(size, context, true) {
        make_triangles_safe(A_.stored);
        tephra = [this] {
            tephra_ztrsm_batched_into(MagmaLeft, size_.uplo, trans_, MagmaNonUnit, m_, size_.nrhs,
                                      alpha, A_.first(), A_.layout(), B_.first(), B_.layout(),
                                      X_.first(), X_.layout(), count_, queue_);
        };
        count_triangular_work(A_.stored, X_.stored);
    }

    [[nodiscard]] bool member_is_correct(Index b) const override {
        const Dense<Wide> T = widen(triangular(size_.uplo, MagmaNonUnit, A_.member(b)), trans_);
        return triangular_ratio(alpha, T, widen(B_.member(b)), widen(X_.member(b)),
                                step(size_.nrhs)) < ratio_limit;
    }
};

const Registration trsm_into_rows([] {
    Benchmark rows = laid_out_rows<TrsmInto>("trsm_into", INT_MAX);
    rows.solves = rows.hermitian = rows.transposes = true;
    rows.usual_nrhs = as_the_order;
    return rows;
}());

const Registration trsm_rows([] {
    Benchmark rows =
        rows_of<TrsmProblem>("trsm_batched", 512,
                             {&trsm::variant, &trsm::max_batch, &trsm::warps, &trsm::triangle,
                              &trsm::vector_triangle, &trsm::by_rows, &trsm::small_blocks,
                              &trsm::sweeps, &trsm::squares, &trsm::wide, &trsm::square});
    rows.solves = rows.hermitian = rows.transposes = rows.has_strided_form = true;
    rows.usual_nrhs = as_the_order;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
