// Eigenvalues, the SVD, and what follows from it. Each operand may be stored by columns or by rows.
// A member fails if it is not finite or does not converge, and its results are then NaN.
#pragma once

#include "tephra-operands.hpp"
#include "tephra_routines.hpp"

TEPHRA_BEGIN_NAMESPACE

/// A = Z diag(values) Z^H, with the values in ascending order. Z may be A.
template <class T>
void heev(magma_uplo_t uplo, detail::Input<T> A, Array<detail::RealOf<T>> values, Batch<T> Z,
          Array<int> info, magma_queue_t queue) {
    detail::Operands to("heev", Z.count, queue);
    const auto W = to.values(values, to.order(A));
    heev_batched_into(MagmaVec, uplo, A.rows, to.source_of(Z, A), A.layout(), to.first(W), W.stride,
                      to.laid_out(Z), Z.layout(), to.info(info), Z.count, queue);
}

/// The values alone.
template <class T>
void heev(magma_uplo_t uplo, Batch<T> A, Array<detail::RealOf<T>> values, Array<int> info,
          magma_queue_t queue) {
    detail::Operands to("heev", A.count, queue);
    const auto W = to.values(values, to.order(A));
    heev_batched_into(MagmaNoVec, uplo, A.rows, to.laid_out(Batch<const T>(A)), A.layout(),
                      to.first(W), W.stride, nullptr, {}, to.info(info), A.count, queue);
}

/// A = U diag(values) VH, with the k = min(rows, cols) values in descending order. U has k columns
/// or is square, and VH has k rows or is square.
template <class T>
void gesvd(detail::Input<T> A, Array<detail::RealOf<T>> values, Batch<T> U, Batch<T> VH,
           Array<int> info, magma_queue_t queue) {
    detail::Operands to("gesvd", U.count, queue);
    const int k = std::min(A.rows, A.cols);
    to.require(U.rows == A.rows && (U.cols == k || U.cols == A.rows),
               "U is neither m x min(m, n) nor m x m");
    to.require(VH.cols == A.cols && (VH.rows == k || VH.rows == A.cols),
               "VH is neither min(m, n) x n nor n x n");
    const auto S = to.values(values, k);
    gesvd_batched_into(U.cols == k ? MagmaSomeVec : MagmaAllVec,
                       VH.rows == k ? MagmaSomeVec : MagmaAllVec, A.rows, A.cols, to.laid_out(A),
                       A.layout(), to.first(S), S.stride, to.laid_out(U), U.layout(),
                       to.laid_out(VH), VH.layout(), to.info(info), U.count, queue);
}

/// The values alone.
template <class T>
void gesvd(Batch<T> A, Array<detail::RealOf<T>> values, Array<int> info, magma_queue_t queue) {
    detail::Operands to("gesvd", A.count, queue);
    const auto S = to.values(values, std::min(A.rows, A.cols));
    gesvd_batched_into(MagmaNoVec, MagmaNoVec, A.rows, A.cols, to.laid_out(Batch<const T>(A)),
                       A.layout(), to.first(S), S.stride, nullptr, {}, nullptr, {}, to.info(info),
                       A.count, queue);
}

/// X is the pseudo-inverse of A. A singular value counts as zero unless it is above both atol and
/// rtol times the largest. A negative rtol stands for the default, and `ranks` may be null.
template <class T>
void pinv(detail::Input<T> A, Batch<T> X, detail::RealOf<T> atol, detail::RealOf<T> rtol,
          Array<int> ranks, Array<int> info, magma_queue_t queue) {
    detail::Operands to("pinv", X.count, queue);
    to.require(X.rows == A.cols && X.cols == A.rows, "X has not the shape of A's transpose");
    to.require(X.data != nullptr || X.rows == 0 || X.cols == 0 || X.count == 0, "X has no memory");
    pinv_batched_into(A.rows, A.cols, to.laid_out(A), A.layout(), to.laid_out(X), X.layout(), atol,
                      rtol, to.one_each(ranks, "ranks is too short"), to.info(info), X.count,
                      queue);
}

/// The ranks alone. That of a member that fails is 0.
template <class T>
void matrix_rank(Batch<T> A, detail::RealOf<T> atol, detail::RealOf<T> rtol, Array<int> ranks,
                 Array<int> info, magma_queue_t queue) {
    detail::Operands to("matrix_rank", A.count, queue);
    int* const first_rank = to.one_each(ranks, "ranks is too short");
    to.require(first_rank != nullptr || A.count == 0, "ranks has no memory");
    pinv_batched_into(A.rows, A.cols, to.laid_out(Batch<const T>(A)), A.layout(), nullptr, {}, atol,
                      rtol, first_rank, to.info(info), A.count, queue);
}

TEPHRA_END_NAMESPACE
