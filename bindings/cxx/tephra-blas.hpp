// Products, solves with a triangle and moves on a Batch. A call whose result is stored by rows is
// the transposed call on the same memory.
#pragma once

#include "tephra-into.hpp"

TEPHRA_BEGIN_NAMESPACE

/// C = alpha op(A) op(A)^H + beta C. In a real precision this is syrk.
template <class T>
void herk(magma_uplo_t uplo, magma_trans_t trans, detail::RealOf<T> alpha, detail::Input<T> A,
          detail::RealOf<T> beta, Batch<T> C, magma_queue_t queue) {
    detail::Operands to("herk", C.count, queue);
    to.require(C.rows == detail::rows_of(trans, A) && C.cols == C.rows,
               "C has not the shape of the product");
    to.require(A.by_rows() == C.by_rows() || std::is_floating_point_v<T>,
               "a complex A has not the layout of C");
    const int k = detail::cols_of(trans, A);
    if (A.by_rows() && trans == MagmaNoTrans) {
        trans = MagmaConjTrans;
    } else if (A.by_rows() &&
               (trans == MagmaConjTrans || (trans == MagmaTrans && std::is_floating_point_v<T>))) {
        trans = MagmaNoTrans;
    }
    herk_batched_strided(detail::mirrored_if(C.by_rows(), uplo), trans, C.rows, k, alpha,
                         to.laid_out(A), A.ld, A.stride, beta, to.laid_out(C), C.ld, C.stride,
                         C.count, queue);
}

/// C = alpha op(A) op(B) + beta C.
template <class T>
void gemm(magma_trans_t trans_a, magma_trans_t trans_b, detail::Same<T> alpha, detail::Input<T> A,
          detail::Input<T> B, detail::Same<T> beta, Batch<T> C, magma_queue_t queue) {
    detail::Operands to("gemm", C.count, queue);
    const int k = detail::cols_of(trans_a, A);
    to.require(k == detail::rows_of(trans_b, B), "op(B) has not as many rows as op(A) has columns");
    to.require(C.rows == detail::rows_of(trans_a, A) && C.cols == detail::cols_of(trans_b, B),
               "C has not the shape of the product");
    trans_a = to.operation(trans_a, A, C.by_rows());
    trans_b = to.operation(trans_b, B, C.by_rows());
    if (C.by_rows()) {
        std::swap(A, B);
        std::swap(trans_a, trans_b);
        C = C.transposed();
    }
    gemm_batched_strided(trans_a, trans_b, C.rows, C.cols, k, alpha, A.data, A.ld, to.int_stride(A),
                         B.data, B.ld, to.int_stride(B), beta, C.data, C.ld, to.int_stride(C),
                         C.count, queue);
}

/// y = alpha op(A) x + beta y, for batches x and y of single columns.
template <class T>
void gemv(magma_trans_t trans, detail::Same<T> alpha, detail::Input<T> A, detail::Input<T> x,
          detail::Same<T> beta, Batch<T> y, magma_queue_t queue) {
    detail::Operands to("gemv", y.count, queue);
    to.require(x.cols == 1 && y.cols == 1, "x or y is not a single column");
    to.require(x.rows == detail::cols_of(trans, A) && y.rows == detail::rows_of(trans, A),
               "x or y has not the length that op(A) needs");
    trans = to.operation(trans, A, false);
    A = detail::stored(A);
    gemv_batched_strided(trans, A.rows, A.cols, alpha, A.data, A.ld, to.int_stride(A), x.data,
                         x.by_rows() ? x.ld : 1, to.int_stride(x), beta, y.data,
                         y.by_rows() ? y.ld : 1, to.int_stride(y), y.count, queue);
}

/// Overwrites B with the X of op(A) X = alpha B, or on the right of X op(A) = alpha B.
template <class T>
void trsm(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,
          detail::Same<T> alpha, detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    if (A.by_rows() || B.by_rows()) return trsm(side, uplo, trans, diag, alpha, A, B, B, queue);
    detail::Operands to("trsm", B.count, queue);
    to.require(to.order(A) == (side == MagmaLeft ? B.rows : B.cols),
               "A does not fit that side of B");
    trsm_batched_strided(side, uplo, trans, diag, B.rows, B.cols, alpha, to.first(A), A.ld,
                         A.stride, to.first(B), B.ld, B.stride, B.count, queue);
}

/// B = alpha op(A) B, or on the right B = alpha B op(A), for triangles A.
template <class T>
void trmm(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,
          detail::Same<T> alpha, detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    detail::Operands to("trmm", B.count, queue);
    to.require(to.order(A) == (side == MagmaLeft ? B.rows : B.cols),
               "A does not fit that side of B");
    trans = to.operation(trans, A, B.by_rows());
    if (B.by_rows() && (side == MagmaLeft || side == MagmaRight))
        side = side == MagmaLeft ? MagmaRight : MagmaLeft;
    B = detail::stored(B);
    trmm_batched_strided(side, detail::mirrored_if(A.by_rows(), uplo), trans, diag, B.rows, B.cols,
                         alpha, to.laid_out(A), A.ld, A.stride, to.first(B), B.ld, B.stride,
                         B.count, queue);
}

// ---- Entry by entry. `part` is a triangle with its diagonal, or MagmaFull. ----

template <class T>
void laset(magma_uplo_t part, detail::Same<T> off_diagonal, detail::Same<T> diagonal, Batch<T> A,
           magma_queue_t queue) {
    detail::Operands to("laset", A.count, queue);
    part = detail::mirrored_if(A.by_rows(), part);
    A = detail::stored(A);
    laset_batched_strided(part, A.rows, A.cols, off_diagonal, diagonal, to.first(A), A.ld, A.stride,
                          A.count, queue);
}

/// B = A. Only all of it can change its layout.
template <class T>
void lacpy(magma_uplo_t part, detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    detail::Operands to("lacpy", B.count, queue);
    to.require(A.rows == B.rows && A.cols == B.cols, "B has not the shape of A");
    const bool transposes = A.by_rows() != B.by_rows();
    to.require(!transposes || part == MagmaFull, "a triangle's copy has not its layout");
    part = detail::mirrored_if(B.by_rows(), part);
    A = detail::stored(A);
    if (transposes) {
        transpose_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.laid_out(B), B.ld,
                                  B.stride, B.count, queue);
    } else {
        lacpy_batched_strided(part, A.rows, A.cols, to.first(A), A.ld, A.stride, to.laid_out(B),
                              B.ld, B.stride, B.count, queue);
    }
}

/// B += alpha A, for batches in one layout.
template <class T>
void geadd(detail::Same<T> alpha, detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    detail::Operands to("geadd", B.count, queue);
    to.require(A.rows == B.rows && A.cols == B.cols, "B has not the shape of A");
    to.require(A.by_rows() == B.by_rows(), "B has not the layout of A");
    B = detail::stored(B);
    geadd_batched_strided(B.rows, B.cols, alpha, to.laid_out(A), A.ld, A.stride, to.first(B), B.ld,
                          B.stride, B.count, queue);
}

/// B = A^T, which is not conjugated.
template <class T>
void transpose(detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    detail::require(A.rows == B.cols && A.cols == B.rows, "transpose",
                    "B has not the shape of A's transpose");
    lacpy(MagmaFull, A.transposed(), B, queue);
}

TEPHRA_END_NAMESPACE
