// The batched routines on a Batch. Each takes its sizes from the batches, and only
// enqueues. `info` has an entry for each member.
#pragma once

#include "tephra-operands.hpp"
#include "tephra_routines.hpp"

TEPHRA_BEGIN_NAMESPACE

// ---- LU ----

/// `pivots` has min(rows, cols) entries for each member.
template <class T>
void getrf(Batch<T> A, Array<int> pivots, Array<int> info, magma_queue_t queue) {
    detail::Operands to("getrf", A.count, queue);
    const auto ipiv = to.pivots(pivots, std::min(A.rows, A.cols));
    getrf_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.first(ipiv), ipiv.stride,
                          to.info(info), A.count, queue);
}

template <class T>
void getrs(magma_trans_t trans, detail::Input<T> LU, Array<const int> pivots, Batch<T> B,
           magma_queue_t queue) {
    detail::Operands to("getrs", B.count, queue);
    const auto ipiv = to.pivots_of(LU, pivots);
    getrs_batched_strided(trans, to.order(LU, B), B.cols, to.first(LU), LU.ld, LU.stride,
                          to.first(ipiv), ipiv.stride, to.first(B), B.ld, B.stride, B.count, queue);
}

/// Overwrites A with its factors, and B with the solutions.
template <class T>
void gesv(Batch<T> A, Array<int> pivots, Batch<T> B, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gesv", A.count, queue);
    const auto ipiv = to.pivots(pivots, A.rows);
    gesv_batched_strided(to.order(A, B), B.cols, to.first(A), A.ld, A.stride, to.first(ipiv),
                         ipiv.stride, to.first(B), B.ld, B.stride, to.info(info), A.count, queue);
}

template <class T>
void getrf_nopiv(Batch<T> A, Array<int> info, magma_queue_t queue) {
    detail::Operands to("getrf_nopiv", A.count, queue);
    getrf_nopiv_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.info(info), A.count,
                                queue);
}

template <class T>
void getrs_nopiv(magma_trans_t trans, detail::Input<T> LU, Batch<T> B, magma_queue_t queue) {
    detail::Operands to("getrs_nopiv", B.count, queue);
    getrs_nopiv_batched_strided(trans, to.order(LU, B), B.cols, to.first(LU), LU.ld, LU.stride,
                                to.first(B), B.ld, B.stride, nullptr, B.count, queue);
}

template <class T>
void gesv_nopiv(Batch<T> A, Batch<T> B, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gesv_nopiv", A.count, queue);
    gesv_nopiv_batched_strided(to.order(A, B), B.cols, to.first(A), A.ld, A.stride, to.first(B),
                               B.ld, B.stride, to.info(info), A.count, queue);
}

/// From the output of getrf.
template <class T>
void getri(detail::Input<T> LU, Array<const int> pivots, Batch<T> inverse, magma_queue_t queue) {
    detail::Operands to("getri", inverse.count, queue);
    to.require(inverse.rows == to.order(LU) && inverse.cols == LU.cols,
               "the inverses have not the order of the factors");
    const auto ipiv = to.pivots_of(LU, pivots);
    getri_batched_strided(LU.rows, to.first(LU), LU.ld, LU.stride, to.first(ipiv), ipiv.stride,
                          to.first(inverse), inverse.ld, inverse.stride, nullptr, LU.count, queue);
}

// ---- Band LU. A member of AB is a square matrix in band storage: 2 kl + ku + 1 rows by n. ----

template <class T>
void gbtrf(int kl, int ku, Batch<T> AB, Array<int> pivots, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gbtrf", AB.count, queue);
    gbtrf_batched(AB.cols, AB.cols, kl, ku, to.pointers(AB), to.band_ld(AB, kl, ku),
                  to.pointers(to.pivots(pivots, AB.cols)), to.info(info), AB.count, queue);
}

template <class T>
void gbtrs(magma_trans_t trans, int kl, int ku, detail::Input<T> AB, Array<const int> pivots,
           Batch<T> B, magma_queue_t queue) {
    detail::Operands to("gbtrs", B.count, queue);
    gbtrs_batched(trans, to.band_order(AB, B), kl, ku, B.cols, to.pointers(AB),
                  to.band_ld(AB, kl, ku), to.pointers(to.pivots_of(AB, pivots)), to.pointers(B),
                  B.ld, nullptr, B.count, queue);
}

template <class T>
void gbsv(int kl, int ku, Batch<T> AB, Array<int> pivots, Batch<T> B, Array<int> info,
          magma_queue_t queue) {
    detail::Operands to("gbsv", AB.count, queue);
    gbsv_batched(to.band_order(AB, B), kl, ku, B.cols, to.pointers(AB), to.band_ld(AB, kl, ku),
                 to.pointers(to.pivots(pivots, AB.cols)), to.pointers(B), B.ld, to.info(info),
                 AB.count, queue);
}

// ---- Cholesky ----

template <class T>
void potrf(magma_uplo_t uplo, Batch<T> A, Array<int> info, magma_queue_t queue) {
    detail::Operands to("potrf", A.count, queue);
    potrf_batched_strided(uplo, to.order(A), to.first(A), A.ld, A.stride, to.info(info), A.count,
                          queue);
}

template <class T>
void potrs(magma_uplo_t uplo, detail::Input<T> factor, Batch<T> B, magma_queue_t queue) {
    detail::Operands to("potrs", B.count, queue);
    potrs_batched_strided(uplo, to.order(factor, B), B.cols, to.first(factor), factor.ld,
                          factor.stride, to.first(B), B.ld, B.stride, B.count, queue);
}

template <class T>
void posv(magma_uplo_t uplo, Batch<T> A, Batch<T> B, Array<int> info, magma_queue_t queue) {
    detail::Operands to("posv", A.count, queue);
    posv_batched_strided(uplo, to.order(A, B), B.cols, to.first(A), A.ld, A.stride, to.first(B),
                         B.ld, B.stride, to.info(info), A.count, queue);
}

// ---- QR ----

/// `taus` has min(rows, cols) entries for each member.
template <class T>
void geqrf(Batch<T> A, detail::Same<Array<T>> taus, Array<int> info, magma_queue_t queue) {
    detail::Operands to("geqrf", A.count, queue);
    const Batch<T> columns =
        taus.columns(std::min(A.rows, A.cols), A.count, "geqrf", "taus is too short");
    geqrf_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.first(columns),
                          columns.stride, to.info(info), A.count, queue);
}

// ---- BLAS ----

/// C = alpha op(A) op(A)^H + beta C. In a real precision this is syrk.
template <class T>
void herk(magma_uplo_t uplo, magma_trans_t trans, detail::RealOf<T> alpha, detail::Input<T> A,
          detail::RealOf<T> beta, Batch<T> C, magma_queue_t queue) {
    detail::Operands to("herk", C.count, queue);
    to.require(C.rows == detail::rows_of(trans, A) && C.cols == C.rows,
               "C has not the shape of the product");
    herk_batched_strided(uplo, trans, C.rows, detail::cols_of(trans, A), alpha, to.first(A), A.ld,
                         A.stride, beta, to.first(C), C.ld, C.stride, C.count, queue);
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
    gemv_batched_strided(trans, A.rows, A.cols, alpha, A.data, A.ld, to.int_stride(A), x.data, 1,
                         to.int_stride(x), beta, y.data, 1, to.int_stride(y), y.count, queue);
}

/// Overwrites B with the X of op(A) X = alpha B, or on the right of X op(A) = alpha B.
template <class T>
void trsm(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,
          detail::Same<T> alpha, detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    detail::Operands to("trsm", B.count, queue);
    to.require(to.order(A) == (side == MagmaLeft ? B.rows : B.cols),
               "A does not fit that side of B");
    trsm_batched_strided(side, uplo, trans, diag, B.rows, B.cols, alpha, to.first(A), A.ld,
                         A.stride, to.first(B), B.ld, B.stride, B.count, queue);
}

TEPHRA_END_NAMESPACE
