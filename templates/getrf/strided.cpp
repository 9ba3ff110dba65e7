// LU and its solves for batches whose members lie a stride apart.

#include "generated/getrf.hpp"

namespace tephra::z::getrf {

/// magma_zgetrf_batched for a strided batch: member b is at dA + b * strideA, and has its pivots at
/// ipiv + b * stride_piv. A stride may be negative, but an output's members must not overlap.
extern "C" magma_int_t tephra_zgetrf_batched_strided(magma_int_t m, magma_int_t n, Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     magma_int_t* ipiv, int64_t stride_piv,
                                                     magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call_getrf({__func__, Addressing::strided},
                      {spaced(dA, strideA), m, n, ldda, batchCount}, spaced(ipiv, stride_piv),
                      info_array, queue);
}

/// magma_zgetrs_batched for a strided batch. With a strideA and a stride_piv of 0, all members have
/// the same factors.
extern "C" magma_int_t tephra_zgetrs_batched_strided(magma_trans_t trans, magma_int_t n,
                                                     magma_int_t nrhs, const Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     const magma_int_t* dipiv, int64_t stride_piv,
                                                     Scalar* dB, magma_int_t lddb, int64_t strideB,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call_getrs({__func__, Addressing::strided},
                      {{spaced(dA, strideA), n, n, ldda, batchCount}, trans},
                      spaced(dipiv, stride_piv), {spaced(dB, strideB), n, nrhs, lddb, batchCount},
                      nullptr, queue);
}

/// magma_zgesv_batched for a strided batch.
extern "C" magma_int_t tephra_zgesv_batched_strided(magma_int_t n, magma_int_t nrhs, Scalar* dA,
                                                    magma_int_t ldda, int64_t strideA,
                                                    magma_int_t* dipiv, int64_t stride_piv,
                                                    Scalar* dB, magma_int_t lddb, int64_t strideB,
                                                    magma_int_t* dinfo_array,
                                                    magma_int_t batchCount, magma_queue_t queue) {
    return call_gesv({__func__, Addressing::strided}, {spaced(dA, strideA), n, n, ldda, batchCount},
                     spaced(dipiv, stride_piv), {spaced(dB, strideB), n, nrhs, lddb, batchCount},
                     dinfo_array, queue);
}

/// magma_zgetrf_nopiv_batched for a strided batch.
extern "C" magma_int_t tephra_zgetrf_nopiv_batched_strided(magma_int_t m, magma_int_t n, Scalar* dA,
                                                           magma_int_t ldda, int64_t strideA,
                                                           magma_int_t* info_array,
                                                           magma_int_t batchCount,
                                                           magma_queue_t queue) {
    return call_getrf({__func__, Addressing::strided, /*pivoting=*/false},
                      {spaced(dA, strideA), m, n, ldda, batchCount}, {}, info_array, queue);
}

/// magma_zgetrs_nopiv_batched for a strided batch. With a strideA of 0, all members have the same
/// factors.
extern "C" magma_int_t tephra_zgetrs_nopiv_batched_strided(
    magma_trans_t trans, magma_int_t n, magma_int_t nrhs, const Scalar* dA, magma_int_t ldda,
    int64_t strideA, Scalar* dB, magma_int_t lddb, int64_t strideB, magma_int_t* info_array,
    magma_int_t batchCount, magma_queue_t queue) {
    return call_getrs({__func__, Addressing::strided, /*pivoting=*/false},
                      {{spaced(dA, strideA), n, n, ldda, batchCount}, trans}, {},
                      {spaced(dB, strideB), n, nrhs, lddb, batchCount}, info_array, queue);
}

/// magma_zgesv_nopiv_batched for a strided batch.
extern "C" magma_int_t tephra_zgesv_nopiv_batched_strided(
    magma_int_t n, magma_int_t nrhs, Scalar* dA, magma_int_t ldda, int64_t strideA, Scalar* dB,
    magma_int_t lddb, int64_t strideB, magma_int_t* info_array, magma_int_t batchCount,
    magma_queue_t queue) {
    return call_gesv({__func__, Addressing::strided, /*pivoting=*/false},
                     {spaced(dA, strideA), n, n, ldda, batchCount}, {},
                     {spaced(dB, strideB), n, nrhs, lddb, batchCount}, info_array, queue);
}

}  // namespace tephra::z::getrf
