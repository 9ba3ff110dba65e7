// The factorisations and their solves on a Batch, in place. Each takes its sizes from the batches,
// and only enqueues. `info` has an entry for each member.
#pragma once

#include "tephra-into.hpp"

TEPHRA_BEGIN_NAMESPACE

// ---- LU ----

/// `pivots` has min(rows, cols) entries for each member.
template <class T>
void getrf(Batch<T> A, Array<int> pivots, Array<int> info, magma_queue_t queue) {
    if (A.by_rows()) return getrf(A, A, pivots, info, queue);
    detail::Operands to("getrf", A.count, queue);
    const auto ipiv = to.pivots(pivots, std::min(A.rows, A.cols));
    getrf_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.first(ipiv), ipiv.stride,
                          to.info(info), A.count, queue);
}

template <class T>
void getrs(magma_trans_t trans, detail::Input<T> LU, Array<const int> pivots, Batch<T> B,
           magma_queue_t queue) {
    if (LU.by_rows() || B.by_rows()) return getrs(trans, LU, pivots, B, B, queue);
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

/// From the output of getrf: member b's determinant is signs[b] * exp(logarithms[b]).
template <class T, class Entry = std::remove_const_t<T>>
void gedet(Batch<T> LU, Array<const int> pivots, detail::Same<Array<Entry>> signs,
           Array<detail::RealOf<Entry>> logarithms, magma_queue_t queue) {
    detail::Operands to("gedet", LU.count, queue);
    const auto ipiv = to.pivots_of(LU, pivots);
    gedet_batched_strided(to.order(LU), to.laid_out(Batch<const T>(LU)), LU.ld, LU.stride,
                          to.first(ipiv), ipiv.stride, to.one_each(signs, "signs is too short"),
                          to.one_each(logarithms, "logarithms is too short"), LU.count, queue);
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
    if (A.by_rows()) return potrf(uplo, A, A, info, queue);
    detail::Operands to("potrf", A.count, queue);
    potrf_batched_strided(uplo, to.order(A), to.first(A), A.ld, A.stride, to.info(info), A.count,
                          queue);
}

template <class T>
void potrs(magma_uplo_t uplo, detail::Input<T> factor, Batch<T> B, magma_queue_t queue) {
    if (factor.by_rows() || B.by_rows()) return potrs(uplo, factor, B, B, queue);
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

/// From the output of potrf: the logarithm of each determinant.
template <class T>
void podet(Batch<T> factor, Array<detail::RealOf<std::remove_const_t<T>>> logarithms,
           magma_queue_t queue) {
    detail::Operands to("podet", factor.count, queue);
    podet_batched_strided(to.order(factor), to.laid_out(Batch<const T>(factor)), factor.ld,
                          factor.stride, to.one_each(logarithms, "logarithms is too short"),
                          factor.count, queue);
}

// ---- QR and least squares ----

/// `taus` has min(rows, cols) entries for each member.
template <class T>
void geqrf(Batch<T> A, detail::Same<Array<T>> taus, Array<int> info, magma_queue_t queue) {
    if (A.by_rows()) return geqrf(A, A, taus, info, queue);
    detail::Operands to("geqrf", A.count, queue);
    const Batch<T> columns = to.taus(taus, std::min(A.rows, A.cols));
    geqrf_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.first(columns),
                          columns.stride, to.info(info), A.count, queue);
}

/// With column pivoting. `pivots` has `cols` entries for each member, which count from 1.
template <class T>
void geqp3(Batch<T> A, Array<int> pivots, detail::Same<Array<T>> taus, Array<int> info,
           magma_queue_t queue) {
    detail::Operands to("geqp3", A.count, queue);
    const auto jpvt = to.pivots(pivots, A.cols);
    const Batch<T> columns = to.taus(taus, std::min(A.rows, A.cols));
    geqp3_batched_strided(A.rows, A.cols, to.first(A), A.ld, A.stride, to.first(jpvt), jpvt.stride,
                          to.first(columns), columns.stride, to.info(info), A.count, queue);
}

/// Overwrites A with as many columns of Q. Its first k columns are from geqrf or geqp3, and `taus`
/// has k entries for each member.
template <class T>
void ungqr(int k, Batch<T> A, detail::Same<Array<const T>> taus, Array<int> info,
           magma_queue_t queue) {
    detail::Operands to("ungqr", A.count, queue);
    const Batch<const T> columns = to.taus(taus, k);
    ungqr_batched_strided(A.rows, A.cols, k, to.first(A), A.ld, A.stride, to.first(columns),
                          columns.stride, to.info(info), A.count, queue);
}

/// Overwrites C with op(Q) C or C op(Q), for the square Q of the output of geqrf or geqp3.
template <class T>
void unmqr(magma_side_t side, magma_trans_t trans, detail::Input<T> QR,
           detail::Same<Array<const T>> taus, Batch<T> C, Array<int> info, magma_queue_t queue) {
    detail::Operands to("unmqr", C.count, queue);
    to.require(QR.rows == (side == MagmaLeft ? C.rows : C.cols), "Q does not fit that side of C");
    const Batch<const T> columns = to.taus_of(QR, taus);
    unmqr_batched_strided(side, trans, C.rows, C.cols, columns.rows, to.first(QR), QR.ld, QR.stride,
                          to.first(columns), columns.stride, to.first(C), C.ld, C.stride,
                          to.info(info), C.count, queue);
}

/// Solves op(A) X = B for matrices of full rank, and overwrites A with its factors. B has max(rows,
/// cols) rows, of which the first have the right-hand sides and get the solutions.
template <class T>
void gels(magma_trans_t trans, Batch<T> A, Batch<T> B, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gels", B.count, queue);
    gels_batched_strided(trans, A.rows, A.cols, to.sides_in_place(A, B), to.first(A), A.ld,
                         A.stride, to.first(B), B.ld, B.stride, to.info(info), B.count, queue);
}

/// For any rank, with B as in gels and the rest as in gelsy_fused.
template <class T>
void gelsy(detail::Input<T> A, Batch<T> B, detail::RealOf<T> rcond, Array<int> ranks,
           Array<int> info, magma_queue_t queue) {
    detail::Operands to("gelsy", B.count, queue);
    gelsy_batched_strided(A.rows, A.cols, to.sides_in_place(A, B), to.first(A), A.ld, A.stride,
                          to.first(B), B.ld, B.stride, rcond,
                          to.one_each(ranks, "ranks is too short"), to.info(info), B.count, queue);
}

TEPHRA_END_NAMESPACE
