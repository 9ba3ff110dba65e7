// Right-hand sides that are too long for shared memory.

//% include "blas/trsm/slab_kernel.cuh"

namespace tephra::z::trsm::kernels {

void cholesky_in_place(const TrsmArgs& task, int warps, const Queue& queue) {
    launch_slabs<Factors::cholesky, device::OneColumn<Scalar, true>>(task, 1, warps, queue);
}

}  // namespace tephra::z::trsm::kernels
