// Right-hand sides in shared memory.

//% include "blas/trsm/slab_kernel.cuh"

namespace tephra::z::trsm::kernels {

int largest_in_slabs(const Queue& queue) {
    return device::largest_in_slabs<Scalar>(device::shared_budget(queue, 1));
}

bool by_slabs(const TrsmArgs& task, int warps, const Queue& queue) {
    using OneColumn = device::OneColumn<Scalar>;
    const std::size_t budget = device::shared_budget(queue, 1);
    const bool pivoted = task.pivots.given();
    if (device::solver_bytes<Scalar, OneColumn>(task.n, 1, pivoted) > budget) return false;
    const int width = device::columns_at_a_time<Scalar>(task.n, task.cols, pivoted, budget);
    if (task.cols > 1 && width > 0) {
        launch_slabs<device::ManyColumns<Scalar>>(task, width, warps, queue);
    } else {
        launch_slabs<OneColumn>(task, 1, warps, queue);
    }
    return true;
}

}  // namespace tephra::z::trsm::kernels
