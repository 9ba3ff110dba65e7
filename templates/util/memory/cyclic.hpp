// Copies between a host matrix and its shares in a block-cyclic layout.

#include "runtime/distributed/cyclic_copy.hpp"

namespace tephra::z {

//% for short, dealt in {"col": "columns", "row": "rows"}.items()
/// Deals the $dealt$ of the m x n hA out to devices 0 to ngpu - 1, in blocks of nb: number j goes
/// to device (j / nb) % ngpu, after those that it has already. Waits for the queues.
///
/// dA      On the host: each device's share. One that gets nothing may be NULL.
/// ldda    At least the rows of device 0's share.
/// queues  One on each device.
extern "C" void magma_zsetmatrix_1D_$short$_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                    magma_int_t nb, const Scalar* hA,
                                                    magma_int_t lda, Scalar* dA[], magma_int_t ldda,
                                                    magma_queue_t queues[]) {
    copy_cyclic(__func__, Direction::to_devices, {{nb, ngpu}, Dealt::$dealt$, m, n}, hA, lda, dA,
                ldda, queues);
}

/// Gathers what magma_zsetmatrix_1D_$short$_bcyclic deals out. Waits for the queues.
extern "C" void magma_zgetmatrix_1D_$short$_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                    magma_int_t nb, const Scalar* const dA[],
                                                    magma_int_t ldda, Scalar* hA, magma_int_t lda,
                                                    magma_queue_t queues[]) {
    copy_cyclic(__func__, Direction::to_host, {{nb, ngpu}, Dealt::$dealt$, m, n}, hA, lda, dA, ldda,
                queues);
}

//% endfor
}  // namespace tephra::z
