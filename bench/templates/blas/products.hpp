// C = alpha op(A) B + beta C, for matrices and for vectors.

#include "generated/blas_gemm.hpp"
#include "generated/blas_gemv.hpp"

namespace tephra::z::timed {
namespace {

class ProductProblem : public BatchProblem {
public:
    void restore() override { C_.restore(); }

protected:
    /// C is m x n, and op(A) has k columns.
    ProductProblem(Size size, const Context& context, int m, int n, int k)
        : BatchProblem(size, context),
          A_(size.transposed ? k : m, size.transposed ? m : k, ld_for(size.transposed ? k : m),
             count_, queue_),
          B_(k, n, ld_for(k), count_, queue_),
          C_(m, n, ld_for(m), count_, queue_) {
        fill_random(A_.entries, queue_);
        fill_random(B_.entries, queue_, Draw::second);
        bytes = A_.bytes() + B_.bytes() + C_.bytes(2);
        flops = flops_per_fma * m * n * k * count_;
    }

    Matrices A_;
    Matrices B_;
    Overwritten C_;

private:
    [[nodiscard]] bool member_is_correct(Index b) const override {
        return product_ratio(alpha, widen(A_.member(b), trans_), widen(B_.member(b)), beta,
                             C_.before(b), C_.member(b), step(C_.cols)) <= 1;
    }
};

class GemmProblem : public ProductProblem {
public:
    GemmProblem(Size size, const Context& context)
        : ProductProblem(size, context, size.rows, size.cols, size.depth) {
        set_routine("magma_zgemm_batched", magma_zgemm_batched, trans_, MagmaNoTrans, m_, n_,
                    size.depth, alpha, A_.pointers(), A_.ld, B_.pointers(), B_.ld, beta,
                    C_.pointers(), C_.ld, count_);
    }

private:
    void by_lapack(Index b) const override {
        blasf77_zgemm(lapack_trans_const(trans_), "N", &m_, &n_, &size_.depth, &alpha, A_[b],
                      &A_.ld, B_[b], &B_.ld, &beta, C_[b], &C_.ld);
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas(cublasHandle_t handle) const override {
        cublasZgemmBatched(handle, cublas_trans_const(trans_), CUBLAS_OP_N, m_, n_, size_.depth,
                           &alpha, A_.pointers(), A_.ld, B_.pointers(), B_.ld, &beta, C_.pointers(),
                           C_.ld, count_);
    }
#endif
};

/// The row's size is that of A as it is stored.
class GemvProblem : public ProductProblem {
public:
    GemvProblem(Size size, const Context& context)
        : ProductProblem(size, context, size.transposed ? size.cols : size.rows, 1,
                         size.transposed ? size.rows : size.cols) {
        set_routine("magmablas_zgemv_batched", magmablas_zgemv_batched, trans_, m_, n_, alpha,
                    A_.pointers(), A_.ld, B_.pointers(), unit, beta, C_.pointers(), unit, count_);
    }

private:
    static constexpr int unit = 1;

    void by_lapack(Index b) const override {
        blasf77_zgemv(lapack_trans_const(trans_), &m_, &n_, &alpha, A_[b], &A_.ld, B_[b], &unit,
                      &beta, C_[b], &unit);
    }

#ifdef MAGMA_HAVE_CUDA
    void by_cublas(cublasHandle_t handle) const override {
        cublasZgemvBatched(handle, cublas_trans_const(trans_), m_, n_, &alpha, A_.pointers(), A_.ld,
                           B_.pointers(), unit, &beta, C_.pointers(), unit, count_);
    }
#endif
};

const Registration gemm_rows([] {
    Benchmark rows = rows_of<GemmProblem>(
        "gemm_batched", 512, {&gemm::variant, &gemm::square, &gemm::lanes, &gemm::small_blocks});
    rows.usual_depth = as_the_order;
    return rows;
}());

const Registration gemv_rows([] {
    Benchmark rows = rows_of<GemvProblem>(
        "gemv_batched", 512, {&gemv::variant, &gemv::max_batch, &gemv::lanes, &gemv::across});
    rows.transposes = true;
    return rows;
}());

}  // namespace
}  // namespace tephra::z::timed
