// The routines that leave their input as it is, unless the result is in its place. Each operand may
// be stored by columns or by rows.
#pragma once

#include "tephra-operands.hpp"
#include "tephra_routines.hpp"

TEPHRA_BEGIN_NAMESPACE

template <class T>
void getrf(detail::Input<T> A, Batch<T> LU, Array<int> pivots, Array<int> info,
           magma_queue_t queue) {
    detail::Operands to("getrf", LU.count, queue);
    const auto ipiv = to.pivots(pivots, std::min(A.rows, A.cols));
    getrf_batched_into(A.rows, A.cols, to.source_of(LU, A), A.layout(), to.laid_out(LU),
                       LU.layout(), to.first(ipiv), ipiv.stride, to.info(info), LU.count, queue);
}

template <class T>
void getrs(magma_trans_t trans, detail::Input<T> LU, Array<const int> pivots, detail::Input<T> B,
           Batch<T> X, magma_queue_t queue) {
    detail::Operands to("getrs", X.count, queue);
    const auto ipiv = to.pivots_of(LU, pivots);
    getrs_batched_into(trans, to.order(LU, B), B.cols, to.laid_out(LU), LU.layout(), to.first(ipiv),
                       ipiv.stride, to.source_of(X, B), B.layout(), to.laid_out(X), X.layout(),
                       X.count, queue);
}

template <class T>
void potrf(magma_uplo_t uplo, detail::Input<T> A, Batch<T> factor, Array<int> info,
           magma_queue_t queue) {
    detail::Operands to("potrf", factor.count, queue);
    potrf_batched_into(uplo, to.order(A), to.source_of(factor, A), A.layout(), to.laid_out(factor),
                       factor.layout(), to.info(info), factor.count, queue);
}

template <class T>
void potrs(magma_uplo_t uplo, detail::Input<T> factor, detail::Input<T> B, Batch<T> X,
           magma_queue_t queue) {
    detail::Operands to("potrs", X.count, queue);
    potrs_batched_into(uplo, to.order(factor, B), B.cols, to.laid_out(factor), factor.layout(),
                       to.source_of(X, B), B.layout(), to.laid_out(X), X.layout(), X.count, queue);
}

template <class T>
void geqrf(detail::Input<T> A, Batch<T> QR, detail::Same<Array<T>> taus, Array<int> info,
           magma_queue_t queue) {
    detail::Operands to("geqrf", QR.count, queue);
    const Batch<T> columns = to.taus(taus, std::min(A.rows, A.cols));
    geqrf_batched_into(A.rows, A.cols, to.source_of(QR, A), A.layout(), to.laid_out(QR),
                       QR.layout(), to.first(columns), columns.stride, to.info(info), QR.count,
                       queue);
}

template <class T>
void trsm(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,
          detail::Same<T> alpha, detail::Input<T> A, detail::Input<T> B, Batch<T> X,
          magma_queue_t queue) {
    detail::Operands to("trsm", X.count, queue);
    to.require(to.order(A) == (side == MagmaLeft ? B.rows : B.cols),
               "A does not fit that side of B");
    trsm_batched_into(side, uplo, trans, diag, B.rows, B.cols, alpha, to.laid_out(A), A.layout(),
                      to.source_of(X, B), B.layout(), to.laid_out(X), X.layout(), X.count, queue);
}

// ---- Fused forms. The result of a member that fails is NaN. ----

template <class T>
void gesv_fused(detail::Input<T> A, detail::Input<T> B, Batch<T> X, Array<int> info,
                magma_queue_t queue) {
    detail::Operands to("gesv_fused", X.count, queue);
    gesv_batched_fused(to.order(A, B), B.cols, to.laid_out(A), A.layout(), to.source_of(X, B),
                       B.layout(), to.laid_out(X), X.layout(), to.info(info), X.count, queue);
}

template <class T>
void getri_fused(detail::Input<T> A, Batch<T> inverse, Array<int> info, magma_queue_t queue) {
    detail::Operands to("getri_fused", inverse.count, queue);
    getri_batched_fused(to.order(A), to.source_of(inverse, A), A.layout(), to.laid_out(inverse),
                        inverse.layout(), to.info(info), inverse.count, queue);
}

/// The factor as a whole matrix, with zeros in its other triangle, or NaN if there is none.
template <class T>
void potrf_fused(magma_uplo_t uplo, detail::Input<T> A, Batch<T> factor, Array<int> info,
                 magma_queue_t queue) {
    detail::Operands to("potrf_fused", factor.count, queue);
    potrf_batched_fused(uplo, to.order(A), to.source_of(factor, A), A.layout(), to.laid_out(factor),
                        factor.layout(), to.info(info), factor.count, queue);
}

/// Member b's determinant is signs[b] * exp(logarithms[b]).
template <class T, class Entry = std::remove_const_t<T>>
void gedet_fused(Batch<T> A, detail::Same<Array<Entry>> signs,
                 Array<detail::RealOf<Entry>> logarithms, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gedet_fused", A.count, queue);
    gedet_batched_fused(to.order(A), to.laid_out(Batch<const T>(A)), A.layout(),
                        to.one_each(signs, "signs is too short"),
                        to.one_each(logarithms, "logarithms is too short"), to.info(info), A.count,
                        queue);
}

/// A = Q R, as whole matrices. Q has from min(rows, cols) to `rows` columns, and R as many rows.
template <class T>
void geqrf_fused(detail::Input<T> A, Batch<T> Q, Batch<T> R, magma_queue_t queue) {
    detail::Operands to("geqrf_fused", R.count, queue);
    to.require(Q.rows == A.rows && Q.cols == R.rows && R.cols == A.cols,
               "Q R has not the shape of A");
    to.require(Q.data != nullptr || Q.rows == 0 || Q.cols == 0 || Q.count == 0, "Q has no memory");
    geqrf_batched_fused(A.rows, A.cols, R.rows, to.laid_out(A), A.layout(), to.laid_out(Q),
                        Q.layout(), to.laid_out(R), R.layout(), R.count, queue);
}

/// R alone.
template <class T>
void geqrf_fused(detail::Input<T> A, Batch<T> R, magma_queue_t queue) {
    detail::Operands to("geqrf_fused", R.count, queue);
    to.require(R.cols == A.cols, "R has not as many columns as A");
    geqrf_batched_fused(A.rows, A.cols, R.rows, to.laid_out(A), A.layout(), nullptr, {},
                        to.laid_out(R), R.layout(), R.count, queue);
}

/// The shortest X among those that bring A X nearest to B. A negative rcond stands for the
/// default, and `ranks` may be null. A member fails if its A is not finite.
template <class T>
void gelsy_fused(detail::Input<T> A, detail::Input<T> B, Batch<T> X, detail::RealOf<T> rcond,
                 Array<int> ranks, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gelsy_fused", X.count, queue);
    to.require(B.rows == A.rows && X.rows == A.cols && X.cols == B.cols,
               "A X has not the shape of B");
    gelsy_batched_fused(A.rows, A.cols, B.cols, to.laid_out(A), A.layout(), to.laid_out(B),
                        B.layout(), to.laid_out(X), X.layout(), rcond,
                        to.one_each(ranks, "ranks is too short"), to.info(info), X.count, queue);
}

TEPHRA_END_NAMESPACE
