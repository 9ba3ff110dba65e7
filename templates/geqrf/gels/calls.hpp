// The entry points of gels and gelsy.

#include "runtime/batched.hpp"

namespace tephra::z::gels {
namespace {

/// op(A) X = B
GelsArgs system_of(magma_trans_t trans, const Operand<Scalar>& A, const Operand<Scalar>& B,
                   const Operand<Scalar>& X, int* info) {
    const bool wide = A.rows() < A.cols();
    View F = wide ? View::of(A).transpose() : View::of(A);
    // A lone row with no gaps turns into a column, which needs a leading dimension.
    if (A.rows() == 1 && !F.by_rows()) F.column_step = std::max(A.cols(), 1);
    return {.F = F,
            .rows = std::max(A.rows(), A.cols()),
            .cols = std::min(A.rows(), A.cols()),
            .transposed = wide == (trans == MagmaNoTrans),
            .conjugated = trans == MagmaConjTrans,
            .B = View::of(B),
            .X = View::of(X),
            .nrhs = X.cols(),
            .count = A.stored.count,
            .info = info};
}

void check_sizes(ArgumentList& check, int m, int n, int nrhs) {
    check.size("m", m);
    check.size("n", n);
    check.size("nrhs", nrhs);
}

int call_gels(const char* routine, Addressing addressing, magma_trans_t trans,
              const Batch<Scalar>& A, const Batch<Scalar>& B, int* info, magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.cols > 0 && A.count > 0;
        const GelsArgs task = system_of(trans, {A}, {B}, {B}, info);
        ArgumentList check(addressing);
        check.transpose("trans", trans);
        check_sizes(check, A.rows, A.cols, B.cols);
        check.output("dA", "ldda", A, work);
        check.output("dB", "lddb", B, task.unknowns() > 0 && B.cols > 0 && A.count > 0);
        check.pointer("info_array", info, work);
        check.batch_count(A.count);
        if (A.count > 0) solve(task, q);
    });
}

/// Rounding grows with the size. Without the limit, a million rows in single precision would leave
/// no room for a condition above 8.
Real default_rcond(int size) {
    constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
    return std::min(epsilon * static_cast<Real>(size), std::sqrt(epsilon));
}

/// Checks the arguments from rcond on, and solves.
void finish_gelsy(ArgumentList& check, GelsArgs task, Real rcond, int* ranks, const Queue& queue) {
    if (const int position = check.next(); std::isnan(rcond))
        throw Error(-position, "rcond is NaN");
    check.next();  // drank
    check.next();  // info_array
    check.batch_count(task.count);
    task.any_rank = true;
    task.rcond = rcond < 0 ? default_rcond(task.rows) : rcond;
    task.ranks = ranks;
    if (task.count > 0) solve(task, queue);
}

int call_gelsy(const char* routine, Addressing addressing, const Batch<Scalar>& A,
               const Batch<Scalar>& B, Real rcond, int* ranks, int* info, magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool has_unknowns = A.cols > 0 && A.count > 0;
        ArgumentList check(addressing);
        check_sizes(check, A.rows, A.cols, B.cols);
        check.input("dA", "ldda", A, has_unknowns && A.rows > 0);
        check.output("dB", "lddb", B, has_unknowns && B.cols > 0);
        finish_gelsy(check, system_of(MagmaNoTrans, {A}, {B}, {B}, info), rcond, ranks, q);
    });
}

}  // namespace

/// Solves op(A) X = B for each m x n matrix of full rank in a batch. With more equations than
/// unknowns, X has the least residual, and with fewer it is the shortest solution. Only enqueues.
///
/// trans       MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// dA_array    The matrices, with ldda >= max(1, m). Each is overwritten as by LAPACK: by its QR
///             factors if m >= n, and else by its LQ factors. The taus are not kept.
/// dB_array    Matrices of max(m, n) x nrhs, with lddb >= max(1, m, n). Their first rows have the
///             right-hand sides, and get the solutions. Below a solution that has the least
///             residual come entries whose norm is that residual's.
/// info_array  For each matrix 0, or i if entry i of its triangle's diagonal is the first that is
///             exactly zero, counting from 1. Its B is then NaN. A matrix that is only nearly
///             deficient is not noticed: tephra_zgelsy_batched is for those.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zgels_batched(magma_trans_t trans, magma_int_t m, magma_int_t n,
                                            magma_int_t nrhs, Scalar** dA_array, magma_int_t ldda,
                                            Scalar** dB_array, magma_int_t lddb,
                                            magma_int_t* info_array, magma_int_t batchCount,
                                            magma_queue_t queue) {
    return call_gels(__func__, Addressing::pointers, trans, {dA_array, m, n, ldda, batchCount},
                     {dB_array, std::max(m, n), nrhs, lddb, batchCount}, info_array, queue);
}

/// tephra_zgels_batched for a strided batch.
extern "C" magma_int_t tephra_zgels_batched_strided(magma_trans_t trans, magma_int_t m,
                                                    magma_int_t n, magma_int_t nrhs, Scalar* dA,
                                                    magma_int_t ldda, int64_t strideA, Scalar* dB,
                                                    magma_int_t lddb, int64_t strideB,
                                                    magma_int_t* info_array, magma_int_t batchCount,
                                                    magma_queue_t queue) {
    return call_gels(
        __func__, Addressing::strided, trans, {spaced(dA, strideA), m, n, ldda, batchCount},
        {spaced(dB, strideB), std::max(m, n), nrhs, lddb, batchCount}, info_array, queue);
}

/// For each m x n matrix of a batch, of any rank, finds the shortest X among those that bring A X
/// nearest to B. Only enqueues.
///
/// dA_array    The matrices, with ldda >= max(1, m). Not changed.
/// dB_array    Matrices of max(m, n) x nrhs, with lddb >= max(1, m, n). Their first m rows have the
///             right-hand sides, and their first n get the solutions. The others are not changed.
/// rcond       The rank is the order of the largest leading triangle of a pivoted QR whose
///             estimated condition is at most 1 / rcond. A negative rcond stands for the lesser of
///             max(m, n) epsilon and the square root of epsilon.
/// drank       For each matrix, its rank. May be NULL.
/// info_array  For each matrix 0, or 1 if it has a NaN or an infinity. Its X is then NaN, and its
///             rank 0. May be NULL.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zgelsy_batched(magma_int_t m, magma_int_t n, magma_int_t nrhs,
                                             Scalar** dA_array, magma_int_t ldda, Scalar** dB_array,
                                             magma_int_t lddb, Real rcond, magma_int_t* drank,
                                             magma_int_t* info_array, magma_int_t batchCount,
                                             magma_queue_t queue) {
    return call_gelsy(__func__, Addressing::pointers, {dA_array, m, n, ldda, batchCount},
                      {dB_array, std::max(m, n), nrhs, lddb, batchCount}, rcond, drank, info_array,
                      queue);
}

/// tephra_zgelsy_batched for a strided batch.
extern "C" magma_int_t tephra_zgelsy_batched_strided(magma_int_t m, magma_int_t n, magma_int_t nrhs,
                                                     const Scalar* dA, magma_int_t ldda,
                                                     int64_t strideA, Scalar* dB, magma_int_t lddb,
                                                     int64_t strideB, Real rcond,
                                                     magma_int_t* drank, magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call_gelsy(__func__, Addressing::strided, {spaced(dA, strideA), m, n, ldda, batchCount},
                      {spaced(dB, strideB), std::max(m, n), nrhs, lddb, batchCount}, rcond, drank,
                      info_array, queue);
}

/// tephra_zgelsy_batched_strided for operands in either layout. It leaves the m x nrhs matrices B
/// as they are, and writes the n x nrhs solutions to dX, which has memory of its own.
extern "C" magma_int_t tephra_zgelsy_batched_fused(magma_int_t m, magma_int_t n, magma_int_t nrhs,
                                                   const Scalar* dA, tephra_layout_t layoutA,
                                                   const Scalar* dB, tephra_layout_t layoutB,
                                                   Scalar* dX, tephra_layout_t layoutX, Real rcond,
                                                   magma_int_t* drank, magma_int_t* info_array,
                                                   magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool has_unknowns = n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check_sizes(check, m, n, nrhs);
        const auto A =
            check.input("dA", LaidOut{dA, layoutA}, {m, n, batchCount}, has_unknowns && m > 0);
        const auto B = check.input("dB", LaidOut{dB, layoutB}, {m, nrhs, batchCount},
                                   has_unknowns && m > 0 && nrhs > 0);
        const auto X = check.output("dX", LaidOut{dX, layoutX}, Extents{n, nrhs, batchCount},
                                    has_unknowns && nrhs > 0);
        finish_gelsy(check, system_of(MagmaNoTrans, A, B, X, info_array), rcond, drank, q);
    });
}

}  // namespace tephra::z::gels
