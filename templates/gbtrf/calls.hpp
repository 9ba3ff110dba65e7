// The public functions.

namespace tephra::z::gbtrf {

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signatures
// Each of a request's fields would get a line to itself.
// clang-format off

/// Factors each of a batch of m x n band matrices with partial pivoting, as LAPACK's zgbtrf does.
/// Only enqueues.
///
/// kl, ku       The diagonals below and above the main one. They may be more than the matrix has.
/// dAB_array    batchCount pointers to n columns each, with lddab >= 2 kl + ku + 1. Counting from
///              0, entry (i, j) is in row kl + ku + i - j of column j. The top kl rows need not be
///              set. On return U has those too, and each step's multipliers are below it. Places
///              that stand for no entry of the matrix are not read or written.
/// dipiv_array  For each matrix min(m, n) pivots: step i swapped rows i and dipiv[i], from 1.
/// info_array   For each matrix 0, or the first step, from 1, whose pivot is zero.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code. A call with use_pivoting first, as up to MAGMA 2.7, compiles too, and goes to
/// tephra_zgbtrf_batched.
extern "C" magma_int_t magma_zgbtrf_batched(
    magma_int_t m, magma_int_t n, magma_int_t kl, magma_int_t ku, Scalar** dAB_array,
    magma_int_t lddab, magma_int_t** dipiv_array, magma_int_t* info_array, magma_int_t batchCount,
    magma_queue_t queue) {
    const Request request{.job = Job::factor, .m = m, .n = n, .kl = kl, .ku = ku,
        .A = {dAB_array}, .lda = lddab, .pivots = {dipiv_array}, .info = info_array,
        .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbtrf_batched, with pivoting or without.
///
/// use_pivoting  1, or 0 to swap no rows. The top kl rows then become zero, and dipiv_array may be
///               NULL. If it is not, it gets 1, 2, 3 and so on, which the solves accept.
extern "C" magma_int_t tephra_zgbtrf_batched(
    magma_int_t use_pivoting, magma_int_t m, magma_int_t n, magma_int_t kl, magma_int_t ku,
    Scalar** dAB_array, magma_int_t lddab, magma_int_t** dipiv_array, magma_int_t* info_array,
    magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::factor, .use_pivoting = use_pivoting, .m = m, .n = n,
        .kl = kl, .ku = ku, .A = {dAB_array}, .lda = lddab, .pivots = {dipiv_array},
        .info = info_array, .count = batchCount};
    return answer("magma_zgbtrf_batched", request, queue);
}

/// magma_zgbtrf_batched with a workspace, of which it needs none.
///
/// lwork  On the host. If *lwork < 0 the call only sets it to 0, and the other pointers may be NULL.
extern "C" magma_int_t magma_zgbtrf_batched_work(
    magma_int_t m, magma_int_t n, magma_int_t kl, magma_int_t ku, Scalar** dAB_array,
    magma_int_t lddab, magma_int_t** dipiv_array, magma_int_t* info_array, void* device_work,
    magma_int_t* lwork, magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::factor, .m = m, .n = n, .kl = kl, .ku = ku,
        .A = {dAB_array}, .lda = lddab, .pivots = {dipiv_array}, .info = info_array,
        .work = Workspace{device_work, lwork}, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbtrf_batched for members that are evenly spaced, by strideAB >= lddab n entries and
/// stride_piv >= min(m, n) pivots.
extern "C" magma_int_t magma_zgbtrf_batched_strided(
    magma_int_t m, magma_int_t n, magma_int_t kl, magma_int_t ku, Scalar* dAB, magma_int_t lddab,
    magma_int_t strideAB, magma_int_t* dipiv, magma_int_t stride_piv, magma_int_t* info_array,
    magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::factor, .strided = true, .m = m, .n = n, .kl = kl,
        .ku = ku, .A = spaced(dAB, strideAB), .lda = lddab,
        .pivots = spaced(dipiv, stride_piv), .info = info_array, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbtrf_batched_strided with the workspace of magma_zgbtrf_batched_work.
extern "C" magma_int_t magma_zgbtrf_batched_strided_work(
    magma_int_t m, magma_int_t n, magma_int_t kl, magma_int_t ku, Scalar* dAB, magma_int_t lddab,
    magma_int_t strideAB, magma_int_t* dipiv, magma_int_t stride_piv, magma_int_t* info_array,
    void* device_work, magma_int_t* lwork, magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::factor, .strided = true, .m = m, .n = n, .kl = kl,
        .ku = ku, .A = spaced(dAB, strideAB), .lda = lddab,
        .pivots = spaced(dipiv, stride_piv), .info = info_array,
        .work = Workspace{device_work, lwork}, .count = batchCount};
    return answer(__func__, request, queue);
}

/// Solves A X = B, A^T X = B or A^H X = B for each member of a batch, from the output of
/// magma_zgbtrf_batched for n x n matrices. Only enqueues.
///
/// trans       MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// dAB_array, dipiv_array  The factors and pivots. Not changed. A bad pivot is treated as in
///             magma_zgetrs_batched.
/// dB_array    The n x nrhs right-hand sides, with lddb >= max(1, n). Overwritten by X.
/// info_array  Gets the code of a call that fails, and is otherwise left alone. May be NULL.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t magma_zgbtrs_batched(
    magma_trans_t trans, magma_int_t n, magma_int_t kl, magma_int_t ku, magma_int_t nrhs,
    Scalar** dAB_array, magma_int_t lddab, magma_int_t** dipiv_array, Scalar** dB_array,
    magma_int_t lddb, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::solve, .trans = trans, .m = n, .n = n, .kl = kl, .ku = ku,
        .nrhs = nrhs, .A = {dAB_array}, .lda = lddab, .pivots = {dipiv_array}, .B = {dB_array},
        .ldb = lddb, .info = info_array, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbtrs_batched for members that are evenly spaced, by strideAB >= lddab n entries,
/// stride_piv >= n pivots and strideB >= lddb nrhs entries.
extern "C" magma_int_t magma_zgbtrs_batched_strided(
    magma_trans_t trans, magma_int_t n, magma_int_t kl, magma_int_t ku, magma_int_t nrhs,
    Scalar* dAB, magma_int_t lddab, magma_int_t strideAB, magma_int_t* dipiv,
    magma_int_t stride_piv, Scalar* dB, magma_int_t lddb, magma_int_t strideB,
    magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::solve, .strided = true, .trans = trans, .m = n, .n = n,
        .kl = kl, .ku = ku, .nrhs = nrhs, .A = spaced(dAB, strideAB), .lda = lddab,
        .pivots = spaced(dipiv, stride_piv), .B = spaced(dB, strideB), .ldb = lddb,
        .info = info_array, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbtrf_batched and then magma_zgbtrs_batched with MagmaNoTrans, whose arguments these are.
/// A singular member keeps its B.
extern "C" magma_int_t magma_zgbsv_batched(
    magma_int_t n, magma_int_t kl, magma_int_t ku, magma_int_t nrhs, Scalar** dAB_array,
    magma_int_t lddab, magma_int_t** dipiv_array, Scalar** dB_array, magma_int_t lddb,
    magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::both, .m = n, .n = n, .kl = kl, .ku = ku, .nrhs = nrhs,
        .A = {dAB_array}, .lda = lddab, .pivots = {dipiv_array}, .B = {dB_array}, .ldb = lddb,
        .info = info_array, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbsv_batched with the caller's workspace, so that it takes no memory of its own.
///
/// device_work  *lwork bytes on the device, at any alignment.
/// lwork        On the host. If *lwork < 0 the call only sets it to the bytes needed, and the other
///              pointers may be NULL. Those bytes are enough for any smaller problem too.
extern "C" magma_int_t magma_zgbsv_batched_work(
    magma_int_t n, magma_int_t kl, magma_int_t ku, magma_int_t nrhs, Scalar** dAB_array,
    magma_int_t lddab, magma_int_t** dipiv_array, Scalar** dB_array, magma_int_t lddb,
    magma_int_t* info_array, void* device_work, magma_int_t* lwork, magma_int_t batchCount,
    magma_queue_t queue) {
    const Request request{.job = Job::both, .m = n, .n = n, .kl = kl, .ku = ku, .nrhs = nrhs,
        .A = {dAB_array}, .lda = lddab, .pivots = {dipiv_array}, .B = {dB_array}, .ldb = lddb,
        .info = info_array, .work = Workspace{device_work, lwork}, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbsv_batched with the strides of magma_zgbtrs_batched_strided.
extern "C" magma_int_t magma_zgbsv_batched_strided(
    magma_int_t n, magma_int_t kl, magma_int_t ku, magma_int_t nrhs, Scalar* dAB, magma_int_t lddab,
    magma_int_t strideAB, magma_int_t* dipiv, magma_int_t stride_piv, Scalar* dB, magma_int_t lddb,
    magma_int_t strideB, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::both, .strided = true, .m = n, .n = n, .kl = kl, .ku = ku,
        .nrhs = nrhs, .A = spaced(dAB, strideAB), .lda = lddab,
        .pivots = spaced(dipiv, stride_piv), .B = spaced(dB, strideB), .ldb = lddb,
        .info = info_array, .count = batchCount};
    return answer(__func__, request, queue);
}

/// magma_zgbsv_batched_strided with the workspace of magma_zgbsv_batched_work.
extern "C" magma_int_t magma_zgbsv_batched_strided_work(
    magma_int_t n, magma_int_t kl, magma_int_t ku, magma_int_t nrhs, Scalar* dAB, magma_int_t lddab,
    magma_int_t strideAB, magma_int_t* dipiv, magma_int_t stride_piv, Scalar* dB, magma_int_t lddb,
    magma_int_t strideB, magma_int_t* info_array, void* device_work, magma_int_t* lwork,
    magma_int_t batchCount, magma_queue_t queue) {
    const Request request{.job = Job::both, .strided = true, .m = n, .n = n, .kl = kl, .ku = ku,
        .nrhs = nrhs, .A = spaced(dAB, strideAB), .lda = lddab,
        .pivots = spaced(dipiv, stride_piv), .B = spaced(dB, strideB), .ldb = lddb,
        .info = info_array, .work = Workspace{device_work, lwork}, .count = batchCount};
    return answer(__func__, request, queue);
}

// clang-format on
// NOLINTEND(readability-non-const-parameter)

}  // namespace tephra::z::gbtrf
