// The entry points.

#include "runtime/batched.hpp"

namespace tephra::z::heev {
namespace {

void check_options(ArgumentList& check, magma_vec_t jobz, magma_uplo_t uplo, int n) {
    check.one_of("jobz", jobz, {MagmaNoVec, MagmaVec});
    check.triangle(uplo);
    check.size("n", n);
}

int in_place(const char* routine, Addressing addressing, magma_vec_t jobz, magma_uplo_t uplo,
             const Batch<Scalar>& A, const Batch<Real>& values, int* info, magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.count > 0;
        ArgumentList check(addressing);
        check_options(check, jobz, uplo, A.rows);
        if (jobz == MagmaVec) {
            check.output("dA", "ldda", A, work);
        } else {
            check.input("dA", "ldda", A, work);
        }
        check.output("dW", nullptr, values, work);
        check.pointer("info_array", info, work);
        check.batch_count(A.count);
        if (!work) return set_info(info, A.count, 0, q);

        const auto Z = jobz == MagmaVec ? StridedBatch<Scalar>::of({A}) : StridedBatch<Scalar>{};
        solve({A, uplo, false, values, Z, info}, q);
    });
}

}  // namespace

/// Finds the eigenvalues of each Hermitian matrix of a batch, and its eigenvectors if they are
/// wanted: A = Z diag(W) Z^H. Only enqueues.
///
/// jobz        MagmaVec or MagmaNoVec.
/// uplo        The triangle that is read: MagmaLower or MagmaUpper. The diagonal is taken as real.
/// dA_array    The matrices, of order n, with ldda >= max(1, n). With MagmaVec each is overwritten
///             by Z, whose columns are orthonormal. With MagmaNoVec it is not changed.
/// dW_array    For each matrix, its n eigenvalues in ascending order.
/// info_array  For each matrix 0; or 1 if it holds NaN or an infinity, or 2 if the iteration did
///             not converge. Its results are then NaN.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zheev_batched(magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n,
                                            Scalar** dA_array, magma_int_t ldda, Real** dW_array,
                                            magma_int_t* info_array, magma_int_t batchCount,
                                            magma_queue_t queue) {
    return in_place(__func__, Addressing::pointers, jobz, uplo, {dA_array, n, n, ldda, batchCount},
                    vectors(dW_array, n, batchCount), info_array, queue);
}

/// tephra_zheev_batched for a strided batch.
extern "C" magma_int_t tephra_zheev_batched_strided(magma_vec_t jobz, magma_uplo_t uplo,
                                                    magma_int_t n, Scalar* dA, magma_int_t ldda,
                                                    int64_t strideA, Real* dW, int64_t strideW,
                                                    magma_int_t* info_array, magma_int_t batchCount,
                                                    magma_queue_t queue) {
    return in_place(__func__, Addressing::strided, jobz, uplo,
                    {spaced(dA, strideA), n, n, ldda, batchCount},
                    vectors(spaced(dW, strideW), n, batchCount), info_array, queue);
}

/// tephra_zheev_batched_strided for operands in either layout. It leaves A as it is, and writes the
/// vectors to dZ, which may be dA with the same layout. With MagmaNoVec, dZ and layoutZ are not
/// looked at.
extern "C" magma_int_t tephra_zheev_batched_into(magma_vec_t jobz, magma_uplo_t uplo, magma_int_t n,
                                                 const Scalar* dA, tephra_layout_t layoutA,
                                                 Real* dW, int64_t strideW, Scalar* dZ,
                                                 tephra_layout_t layoutZ, magma_int_t* info_array,
                                                 magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const Batch<Real> values = vectors(spaced(dW, strideW), n, batchCount);
        const bool work = n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check_options(check, jobz, uplo, n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {n, n, batchCount}, work);
        check.output("dW", nullptr, values, work);
        if (jobz == MagmaNoVec) {
            dZ = nullptr;
            layoutZ = layoutA;
        }
        const auto Z = check.output("dZ", LaidOut{dZ, layoutZ}, A, work && jobz == MagmaVec);
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        solve({A.stored, stored_triangle(uplo, A), A.transposed(), values,
               StridedBatch<Scalar>::of(Z), info_array},
              q);
    });
}

}  // namespace tephra::z::heev
