// The batched routines on a Batch. Each takes its sizes from the batches, makes the pointer arrays
// that its C routine wants, and only enqueues. `info` has an entry for each member.
#pragma once

#include <climits>

#include "tephra_batch.hpp"
#include "tephra_routines.hpp"

TEPHRA_BEGIN_NAMESPACE

namespace detail {

template <class T>
struct Identity {
    using Type = T;
};

/// These take their type from the routine's output.
template <class T>
using Same = typename Identity<T>::Type;
template <class T>
using Input = Same<Batch<const T>>;
template <class T>
using RealOf = decltype(std::real(T{}));

/// Checks a routine's operands against each other, and turns them into C's arguments.
class Operands {
public:
    template <class T>
    Operands(const char* routine, const Batch<T>& output, magma_queue_t queue)
        : routine_(routine), count_(output.count), queue_(queue) {
        require_apart(output);
    }

    void require(bool holds, const char* cause) const { detail::require(holds, routine_, cause); }

    template <class T>
    [[nodiscard]] int order(const Batch<T>& A) const {
        require(A.rows == A.cols, "A is not square");
        return A.rows;
    }

    /// Of the systems A X = B.
    template <class T, class U>
    [[nodiscard]] int order(const Batch<T>& A, const Batch<U>& B) const {
        require(B.rows == order(A), "B has not as many rows as A");
        require_apart(B);
        return A.rows;
    }

    template <class T, class U>
    [[nodiscard]] int band_order(const Batch<T>& AB, const Batch<U>& B) const {
        require(B.rows == AB.cols, "B has not as many rows as AB has columns");
        require_apart(B);
        return AB.cols;
    }

    template <class T>
    [[nodiscard]] int band_ld(const Batch<T>& AB, int kl, int ku) const {
        require(AB.rows > 2LL * kl + ku, "AB has fewer than 2 kl + ku + 1 rows");
        return AB.ld;
    }

    template <class T>
    [[nodiscard]] Pointers<T> pointers(const Batch<T>& batch) const {
        require_count(batch);
        return {batch, queue_};
    }

    template <class T>
    [[nodiscard]] Pointers<T> pivots(const Array<T>& array, int each) const {
        return pointers(array.columns(each, count_, routine_, "pivots is too short"));
    }

    [[nodiscard]] int* info(const Array<int>& array) const {
        return array.columns(1, count_, routine_, "info is too short").data;
    }

    /// For the C routines that take strides.
    template <class T>
    [[nodiscard]] int stride(const Batch<T>& batch) const {
        require_count(batch);
        if (count_ <= 1) return 0;
        require(batch.stride >= INT_MIN && batch.stride <= INT_MAX, "a stride does not fit an int");
        return static_cast<int>(batch.stride);
    }

private:
    template <class T>
    void require_apart(const Batch<T>& output) const {
        require(output.stride != 0 || output.count <= 1 || output.rows <= 0 || output.cols <= 0,
                "an output has a stride of 0");
    }

    template <class T>
    void require_count(const Batch<T>& batch) const {
        require(batch.count == count_, "the batches differ in their counts");
    }

    const char* routine_;
    int count_;
    magma_queue_t queue_;
};

template <class T>
int rows_of(magma_trans_t trans, const Batch<T>& A) {
    return trans == MagmaNoTrans ? A.rows : A.cols;
}

template <class T>
int cols_of(magma_trans_t trans, const Batch<T>& A) {
    return trans == MagmaNoTrans ? A.cols : A.rows;
}

}  // namespace detail

// ---- LU ----

/// `pivots` has min(rows, cols) entries for each member.
template <class T>
void getrf(Batch<T> A, Array<int> pivots, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("getrf", A, queue);
    getrf_batched(A.rows, A.cols, to.pointers(A), A.ld, to.pivots(pivots, std::min(A.rows, A.cols)),
                  to.info(info), A.count, queue);
}

template <class T>
void getrs(magma_trans_t trans, detail::Input<T> LU, Array<const int> pivots, Batch<T> B,
           magma_queue_t queue) {
    const detail::Operands to("getrs", B, queue);
    getrs_batched(trans, to.order(LU, B), B.cols, to.pointers(LU), LU.ld,
                  to.pivots(pivots, LU.rows), to.pointers(B), B.ld, B.count, queue);
}

/// Overwrites A with its factors, and B with the solutions.
template <class T>
void gesv(Batch<T> A, Array<int> pivots, Batch<T> B, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("gesv", A, queue);
    gesv_batched(to.order(A, B), B.cols, to.pointers(A), A.ld, to.pivots(pivots, A.rows),
                 to.pointers(B), B.ld, to.info(info), A.count, queue);
}

template <class T>
void getrf_nopiv(Batch<T> A, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("getrf_nopiv", A, queue);
    getrf_nopiv_batched(A.rows, A.cols, to.pointers(A), A.ld, to.info(info), A.count, queue);
}

template <class T>
void getrs_nopiv(magma_trans_t trans, detail::Input<T> LU, Batch<T> B, magma_queue_t queue) {
    const detail::Operands to("getrs_nopiv", B, queue);
    getrs_nopiv_batched(trans, to.order(LU, B), B.cols, to.pointers(LU), LU.ld, to.pointers(B),
                        B.ld, nullptr, B.count, queue);
}

template <class T>
void gesv_nopiv(Batch<T> A, Batch<T> B, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("gesv_nopiv", A, queue);
    gesv_nopiv_batched(to.order(A, B), B.cols, to.pointers(A), A.ld, to.pointers(B), B.ld,
                       to.info(info), A.count, queue);
}

/// From the output of getrf.
template <class T>
void getri(detail::Input<T> LU, Array<const int> pivots, Batch<T> inverse, magma_queue_t queue) {
    const detail::Operands to("getri", inverse, queue);
    to.require(inverse.rows == to.order(LU) && inverse.cols == LU.cols,
               "the inverses have not the order of the factors");
    to.require(inverse.data != LU.data || LU.rows <= 0 || LU.count <= 0,
               "the inverses would overwrite the factors");
    getri_outofplace_batched(LU.rows, to.pointers(LU), LU.ld, to.pivots(pivots, LU.rows),
                             to.pointers(inverse), inverse.ld, nullptr, LU.count, queue);
}

// ---- Band LU. A member of AB is a square matrix in band storage: 2 kl + ku + 1 rows by n. ----

template <class T>
void gbtrf(int kl, int ku, Batch<T> AB, Array<int> pivots, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("gbtrf", AB, queue);
    gbtrf_batched(AB.cols, AB.cols, kl, ku, to.pointers(AB), to.band_ld(AB, kl, ku),
                  to.pivots(pivots, AB.cols), to.info(info), AB.count, queue);
}

template <class T>
void gbtrs(magma_trans_t trans, int kl, int ku, detail::Input<T> AB, Array<const int> pivots,
           Batch<T> B, magma_queue_t queue) {
    const detail::Operands to("gbtrs", B, queue);
    gbtrs_batched(trans, to.band_order(AB, B), kl, ku, B.cols, to.pointers(AB),
                  to.band_ld(AB, kl, ku), to.pivots(pivots, AB.cols), to.pointers(B), B.ld, nullptr,
                  B.count, queue);
}

template <class T>
void gbsv(int kl, int ku, Batch<T> AB, Array<int> pivots, Batch<T> B, Array<int> info,
          magma_queue_t queue) {
    const detail::Operands to("gbsv", AB, queue);
    gbsv_batched(to.band_order(AB, B), kl, ku, B.cols, to.pointers(AB), to.band_ld(AB, kl, ku),
                 to.pivots(pivots, AB.cols), to.pointers(B), B.ld, to.info(info), AB.count, queue);
}

// ---- Cholesky ----

template <class T>
void potrf(magma_uplo_t uplo, Batch<T> A, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("potrf", A, queue);
    potrf_batched(uplo, to.order(A), to.pointers(A), A.ld, to.info(info), A.count, queue);
}

template <class T>
void potrs(magma_uplo_t uplo, detail::Input<T> factor, Batch<T> B, magma_queue_t queue) {
    const detail::Operands to("potrs", B, queue);
    potrs_batched(uplo, to.order(factor, B), B.cols, to.pointers(factor), factor.ld, to.pointers(B),
                  B.ld, B.count, queue);
}

template <class T>
void posv(magma_uplo_t uplo, Batch<T> A, Batch<T> B, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("posv", A, queue);
    posv_batched(uplo, to.order(A, B), B.cols, to.pointers(A), A.ld, to.pointers(B), B.ld,
                 to.info(info), A.count, queue);
}

// ---- QR ----

/// `taus` has min(rows, cols) entries for each member.
template <class T>
void geqrf(Batch<T> A, detail::Same<Array<T>> taus, Array<int> info, magma_queue_t queue) {
    const detail::Operands to("geqrf", A, queue);
    const Batch<T> columns =
        taus.columns(std::min(A.rows, A.cols), A.count, "geqrf", "taus is too short");
    geqrf_batched(A.rows, A.cols, to.pointers(A), A.ld, to.pointers(columns), to.info(info),
                  A.count, queue);
}

// ---- BLAS ----

/// C = alpha op(A) op(A)^H + beta C. In a real precision this is syrk.
template <class T>
void herk(magma_uplo_t uplo, magma_trans_t trans, detail::RealOf<T> alpha, detail::Input<T> A,
          detail::RealOf<T> beta, Batch<T> C, magma_queue_t queue) {
    const detail::Operands to("herk", C, queue);
    to.require(C.rows == detail::rows_of(trans, A) && C.cols == C.rows,
               "C has not the shape of the product");
    herk_batched(uplo, trans, C.rows, detail::cols_of(trans, A), alpha, to.pointers(A), A.ld, beta,
                 to.pointers(C), C.ld, C.count, queue);
}

/// C = alpha op(A) op(B) + beta C.
template <class T>
void gemm(magma_trans_t trans_a, magma_trans_t trans_b, detail::Same<T> alpha, detail::Input<T> A,
          detail::Input<T> B, detail::Same<T> beta, Batch<T> C, magma_queue_t queue) {
    const detail::Operands to("gemm", C, queue);
    const int k = detail::cols_of(trans_a, A);
    to.require(k == detail::rows_of(trans_b, B), "op(B) has not as many rows as op(A) has columns");
    to.require(C.rows == detail::rows_of(trans_a, A) && C.cols == detail::cols_of(trans_b, B),
               "C has not the shape of the product");
    gemm_batched_strided(trans_a, trans_b, C.rows, C.cols, k, alpha, A.data, A.ld, to.stride(A),
                         B.data, B.ld, to.stride(B), beta, C.data, C.ld, to.stride(C), C.count,
                         queue);
}

/// y = alpha op(A) x + beta y, for batches x and y of single columns.
template <class T>
void gemv(magma_trans_t trans, detail::Same<T> alpha, detail::Input<T> A, detail::Input<T> x,
          detail::Same<T> beta, Batch<T> y, magma_queue_t queue) {
    const detail::Operands to("gemv", y, queue);
    to.require(x.cols == 1 && y.cols == 1, "x or y is not a single column");
    to.require(x.rows == detail::cols_of(trans, A) && y.rows == detail::rows_of(trans, A),
               "x or y has not the length that op(A) needs");
    gemv_batched_strided(trans, A.rows, A.cols, alpha, A.data, A.ld, to.stride(A), x.data, 1,
                         to.stride(x), beta, y.data, 1, to.stride(y), y.count, queue);
}

/// Overwrites B with the X of op(A) X = alpha B, or on the right of X op(A) = alpha B.
template <class T>
void trsm(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,
          detail::Same<T> alpha, detail::Input<T> A, Batch<T> B, magma_queue_t queue) {
    const detail::Operands to("trsm", B, queue);
    to.require(to.order(A) == (side == MagmaLeft ? B.rows : B.cols),
               "A does not fit that side of B");
    trsm_batched(side, uplo, trans, diag, B.rows, B.cols, alpha, to.pointers(A), A.ld,
                 to.pointers(B), B.ld, B.count, queue);
}

TEPHRA_END_NAMESPACE
