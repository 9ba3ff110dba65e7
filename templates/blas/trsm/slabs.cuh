// Right-hand sides in shared memory.

//% include "blas/trsm/slab_kernel.cuh"

namespace tephra::z::trsm::kernels {
namespace {

template <Factors Kind>
bool launch_by_slabs(const TrsmArgs& task, int warps, bool tiled, const Queue& queue) {
    using OneColumn = device::OneColumn<Scalar>;
    using OneColumnTiled = device::OneColumn<Scalar, false, true>;
    const std::size_t budget = device::shared_budget(queue, 1);
    const bool pivoted = task.pivots.given();
    if (slabs_bytes<OneColumn>(task, 1, warps) > budget) return false;
    const int width = device::columns_at_a_time<Scalar>(task.n, task.cols, pivoted, budget);
    if (task.cols > 1 && width > 0) {
        launch_slabs<Kind, device::ManyColumns<Scalar, true>>(task, width, warps, queue);
    } else if (tiled && slabs_bytes<OneColumnTiled>(task, 1, warps) <= budget) {
        launch_slabs<Kind, OneColumnTiled>(task, 1, warps, queue);
    } else {
        launch_slabs<Kind, OneColumn>(task, 1, warps, queue);
    }
    return true;
}

}  // namespace
}  // namespace tephra::z::trsm::kernels
