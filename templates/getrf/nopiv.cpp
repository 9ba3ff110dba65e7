// LU without pivoting, and its solves: the drivers of getrf.cu, given no pivots.

#include "generated/getrf.hpp"
#include "runtime/batched.hpp"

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
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = m > 0 && n > 0 && batchCount > 0;
        require::size(1, "m", m);
        require::size(2, "n", n);
        require::pointer(3, "dA_array", dA_array, work);
        require::leading_dimension(4, "ldda", ldda, m);
        require::pointer(5, "info_array", info_array, work);
        require::size(6, "batchCount", batchCount);

        factor({{dA_array, m, n, ldda, batchCount}, no_pivots, info_array}, q);
    });
}

/// magma_zgetrs_batched for the output of magma_zgetrf_nopiv_batched. info_array may be NULL, and
/// is written only if the call fails.
extern "C" magma_int_t magma_zgetrs_nopiv_batched(magma_trans_t trans, magma_int_t n,
                                                  magma_int_t nrhs, Scalar** dA_array,
                                                  magma_int_t ldda, Scalar** dB_array,
                                                  magma_int_t lddb, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = n > 0 && nrhs > 0 && batchCount > 0;
        require::transpose(1, "trans", trans);
        require::size(2, "n", n);
        require::size(3, "nrhs", nrhs);
        require::pointer(4, "dA_array", dA_array, work);
        require::leading_dimension(5, "ldda", ldda, n);
        require::pointer(6, "dB_array", dB_array, work);
        require::leading_dimension(7, "lddb", lddb, n);
        require::size(9, "batchCount", batchCount);

        solve({{dA_array, n, n, ldda, batchCount}, trans}, no_pivots,
              {dB_array, n, nrhs, lddb, batchCount}, Skip{}, q);
    });
}

/// magma_zgesv_batched without pivoting: see magma_zgetrf_nopiv_batched.
extern "C" magma_int_t magma_zgesv_nopiv_batched(magma_int_t n, magma_int_t nrhs, Scalar** dA_array,
                                                 magma_int_t ldda, Scalar** dB_array,
                                                 magma_int_t lddb, magma_int_t* info_array,
                                                 magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = n > 0 && batchCount > 0;
        require::size(1, "n", n);
        require::size(2, "nrhs", nrhs);
        require::pointer(3, "dA_array", dA_array, work);
        require::leading_dimension(4, "ldda", ldda, n);
        require::pointer(5, "dB_array", dB_array, work && nrhs > 0);
        require::leading_dimension(6, "lddb", lddb, n);
        require::pointer(7, "info_array", info_array, work);
        require::size(8, "batchCount", batchCount);

        factor_and_solve({{dA_array, n, n, ldda, batchCount}, no_pivots, info_array},
                         {dB_array, n, nrhs, lddb, batchCount}, q);
    });
}

}  // namespace tephra::z::getrf
