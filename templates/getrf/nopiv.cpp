// LU without pivoting, and its solves: the drivers of getrf.cu, given no pivots.

#include "generated/getrf.hpp"

namespace tephra::z::getrf {

/// Factors each m x n matrix of a batch as A = L U, and swaps no rows. That is stable only for some
/// matrices, such as diagonally dominant and positive definite ones. Only enqueues.
///
/// The arguments and the return value are those of magma_zgetrf_batched. A zero pivot divides
/// nothing and the elimination runs on, but L U is then A only if all below that pivot was zero
/// too.
extern "C" magma_int_t magma_zgetrf_nopiv_batched(magma_int_t m, magma_int_t n, Scalar** dA_array,
                                                  magma_int_t ldda, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return call_getrf({__func__, Addressing::pointers, /*pivoting=*/false},
                      {dA_array, m, n, ldda, batchCount}, {}, info_array, queue);
}

/// magma_zgetrs_batched for the output of magma_zgetrf_nopiv_batched. info_array may be NULL, and
/// is written only if the call fails.
extern "C" magma_int_t magma_zgetrs_nopiv_batched(magma_trans_t trans, magma_int_t n,
                                                  magma_int_t nrhs, Scalar** dA_array,
                                                  magma_int_t ldda, Scalar** dB_array,
                                                  magma_int_t lddb, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return call_getrs({__func__, Addressing::pointers, /*pivoting=*/false},
                      {{dA_array, n, n, ldda, batchCount}, trans}, {},
                      {dB_array, n, nrhs, lddb, batchCount}, info_array, queue);
}

/// magma_zgesv_batched without pivoting: see magma_zgetrf_nopiv_batched.
extern "C" magma_int_t magma_zgesv_nopiv_batched(magma_int_t n, magma_int_t nrhs, Scalar** dA_array,
                                                 magma_int_t ldda, Scalar** dB_array,
                                                 magma_int_t lddb, magma_int_t* info_array,
                                                 magma_int_t batchCount, magma_queue_t queue) {
    return call_gesv({__func__, Addressing::pointers, /*pivoting=*/false},
                     {dA_array, n, n, ldda, batchCount}, {}, {dB_array, n, nrhs, lddb, batchCount},
                     info_array, queue);
}

}  // namespace tephra::z::getrf
