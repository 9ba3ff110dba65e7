// The public functions.

namespace tephra::z::moves {
namespace {

using View = StridedBatch<Scalar>;

void check_part(ArgumentList& check, magma_uplo_t uplo, const Batch<Scalar>& target) {
    check.one_of("uplo", uplo, {MagmaUpper, MagmaLower, MagmaFull});
    check.size("m", target.rows);
    check.size("n", target.cols);
}

bool has_entries(const Batch<Scalar>& batch) {
    return batch.rows > 0 && batch.cols > 0 && batch.count > 0;
}

int call_laset(const char* routine, Addressing addressing, magma_uplo_t uplo, Scalar offdiag,
               Scalar diag, const Batch<Scalar>& A, magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        ArgumentList check(addressing);
        check_part(check, uplo, A);
        check.next();  // offdiag
        check.next();  // diag
        check.output("dA", "ldda", A, has_entries(A));
        check.batch_count(A.count);
        move({Kind::set, uplo, {}, A, offdiag, diag}, q);
    });
}

int call_lacpy(const char* routine, Addressing addressing, magma_uplo_t uplo, Starts<Scalar> A,
               int lda, const Batch<Scalar>& B, magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        ArgumentList check(addressing);
        check_part(check, uplo, B);
        check.input("dA", "ldda", A, B.rows, lda, has_entries(B));
        check.output("dB", "lddb", B, has_entries(B));
        check.batch_count(B.count);
        move({Kind::copy, uplo, View::of(A, lda), B}, q);
    });
}

int call_geadd(const char* routine, Addressing addressing, Scalar alpha, Starts<Scalar> A, int lda,
               const Batch<Scalar>& B, magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        const bool adds = alpha != Scalar{};
        ArgumentList check(addressing);
        check.size("m", B.rows);
        check.size("n", B.cols);
        check.next();  // alpha
        check.input("dA", "ldda", A, B.rows, lda, has_entries(B) && adds);
        check.output("dB", "lddb", B, has_entries(B));
        check.batch_count(B.count);
        if (adds) move({Kind::add, MagmaFull, View::of(A, lda), B, alpha}, q);
    });
}

int call_transpose(const char* routine, Addressing addressing, Starts<Scalar> A, int lda,
                   const Batch<Scalar>& AT, magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        ArgumentList check(addressing);
        check.size("m", AT.cols);
        check.size("n", AT.rows);
        check.input("dA", "ldda", A, AT.cols, lda, has_entries(AT));
        if (has_entries(AT) && AT.first == A.first)
            throw Error(-check.position(), "the transposes are in the place of the matrices");
        check.output("dAT", "lddat", AT, has_entries(AT));
        check.batch_count(AT.count);
        move({Kind::copy, MagmaFull, View::of(A, lda, MagmaTrans), AT}, q);
    });
}

}  // namespace

/// Sets the diagonal of the m x n matrix dA to diag, and its other entries to offdiag: all of them
/// (uplo is MagmaFull), or those of one triangle. Only enqueues.
extern "C" void magmablas_zlaset(magma_uplo_t uplo, magma_int_t m, magma_int_t n, Scalar offdiag,
                                 Scalar diag, Scalar* dA, magma_int_t ldda, magma_queue_t queue) {
    call_laset(__func__, Addressing::single, uplo, offdiag, diag, batch_of_one(dA, m, n, ldda),
               queue);
}

/// magmablas_zlaset for each member of a batch.
extern "C" void magmablas_zlaset_batched(magma_uplo_t uplo, magma_int_t m, magma_int_t n,
                                         Scalar offdiag, Scalar diag, Scalar** dA_array,
                                         magma_int_t ldda, magma_int_t batchCount,
                                         magma_queue_t queue) {
    call_laset(__func__, Addressing::pointers, uplo, offdiag, diag,
               {dA_array, m, n, ldda, batchCount}, queue);
}

/// magmablas_zlaset for a strided batch.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zlaset_batched_strided(magma_uplo_t uplo, magma_int_t m,
                                                     magma_int_t n, Scalar offdiag, Scalar diag,
                                                     Scalar* dA, magma_int_t ldda, int64_t strideA,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call_laset(__func__, Addressing::strided, uplo, offdiag, diag,
                      {spaced(dA, strideA), m, n, ldda, batchCount}, queue);
}

/// Copies the m x n matrix dA to dB: all of it (uplo is MagmaFull), or one triangle with the
/// diagonal. Only enqueues.
extern "C" void magmablas_zlacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n, const Scalar* dA,
                                 magma_int_t ldda, Scalar* dB, magma_int_t lddb,
                                 magma_queue_t queue) {
    call_lacpy(__func__, Addressing::single, uplo, spaced(dA), ldda, batch_of_one(dB, m, n, lddb),
               queue);
}

/// magmablas_zlacpy for each member of a batch.
extern "C" void magmablas_zlacpy_batched(magma_uplo_t uplo, magma_int_t m, magma_int_t n,
                                         const Scalar* const* dA_array, magma_int_t ldda,
                                         Scalar** dB_array, magma_int_t lddb,
                                         magma_int_t batchCount, magma_queue_t queue) {
    call_lacpy(__func__, Addressing::pointers, uplo, dA_array, ldda,
               {dB_array, m, n, lddb, batchCount}, queue);
}

/// magmablas_zlacpy for a strided batch. With a strideA of 0, each member gets the same matrix.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zlacpy_batched_strided(magma_uplo_t uplo, magma_int_t m,
                                                     magma_int_t n, const Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA, Scalar* dB,
                                                     magma_int_t lddb, int64_t strideB,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call_lacpy(__func__, Addressing::strided, uplo, spaced(dA, strideA), ldda,
                      {spaced(dB, strideB), m, n, lddb, batchCount}, queue);
}

/// B += alpha A, for m x n matrices. If alpha is 0, A is not read and may be NULL. Only enqueues.
extern "C" void magmablas_zgeadd(magma_int_t m, magma_int_t n, Scalar alpha, const Scalar* dA,
                                 magma_int_t ldda, Scalar* dB, magma_int_t lddb,
                                 magma_queue_t queue) {
    call_geadd(__func__, Addressing::single, alpha, spaced(dA), ldda, batch_of_one(dB, m, n, lddb),
               queue);
}

/// magmablas_zgeadd for each member of a batch.
extern "C" void magmablas_zgeadd_batched(magma_int_t m, magma_int_t n, Scalar alpha,
                                         const Scalar* const* dA_array, magma_int_t ldda,
                                         Scalar** dB_array, magma_int_t lddb,
                                         magma_int_t batchCount, magma_queue_t queue) {
    call_geadd(__func__, Addressing::pointers, alpha, dA_array, ldda,
               {dB_array, m, n, lddb, batchCount}, queue);
}

/// magmablas_zgeadd for a strided batch. With a strideA of 0, all members have the same A.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zgeadd_batched_strided(magma_int_t m, magma_int_t n, Scalar alpha,
                                                     const Scalar* dA, magma_int_t ldda,
                                                     int64_t strideA, Scalar* dB, magma_int_t lddb,
                                                     int64_t strideB, magma_int_t batchCount,
                                                     magma_queue_t queue) {
    return call_geadd(__func__, Addressing::strided, alpha, spaced(dA, strideA), ldda,
                      {spaced(dB, strideB), m, n, lddb, batchCount}, queue);
}

/// magmablas_ztranspose for each member of a batch.
extern "C" void magmablas_ztranspose_batched(magma_int_t m, magma_int_t n, Scalar** dA_array,
                                             magma_int_t ldda, Scalar** dAT_array,
                                             magma_int_t lddat, magma_int_t batchCount,
                                             magma_queue_t queue) {
    call_transpose(__func__, Addressing::pointers, dA_array, ldda,
                   {dAT_array, n, m, lddat, batchCount}, queue);
}

/// magmablas_ztranspose for a strided batch.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_ztranspose_batched_strided(
    magma_int_t m, magma_int_t n, const Scalar* dA, magma_int_t ldda, int64_t strideA, Scalar* dAT,
    magma_int_t lddat, int64_t strideAT, magma_int_t batchCount, magma_queue_t queue) {
    return call_transpose(__func__, Addressing::strided, spaced(dA, strideA), ldda,
                          {spaced(dAT, strideAT), n, m, lddat, batchCount}, queue);
}

}  // namespace tephra::z::moves
