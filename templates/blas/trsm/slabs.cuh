// One block takes each slab of right-hand sides through shared memory. A member's blocks are
// neighbours, so that they find its triangle in the cache.

#include "templates/device/trsm/right_sides.hpp"

namespace tephra::z::trsm::kernels {
namespace {

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
slabs_kernel(TrsmArgs task, int width, unsigned slabs) {
    const auto block = static_cast<unsigned>(device::block());
    const auto first = static_cast<int>(block % slabs * width);
    const int cols = lesser(width, task.cols - first);
    const Strided<Scalar> L = task.L[block / slabs];
    const Strided<Scalar> b = task.X[block / slabs].from(0, first);
    auto arena = device::SharedArena::of_block();
    const Columns columns(arena, task.n, width);
    const device::SharedTile<Scalar> X = columns.slab_for(b.data);
    const auto for_all = [&](auto visit) { device::for_each_stored(X, b, task.n, cols, visit); };

    for_all([](Scalar& smem, const Scalar& gmem) { device::cp_async(smem, gmem); });
    if (task.conjugates || task.alpha != Real(1)) {
        device::cp_async_wait_all();
        for_all([&](Scalar& smem, const Scalar& /*gmem*/) { smem = task.entering(smem); });
    }
    if (width == 1) device::await_loads();
    columns.substitute(L, task.n, task.unit, X, cols);
    for_all([&](const Scalar& smem, Scalar& gmem) { gmem = task.leaving(smem); });
}

template <class Columns>
void launch_slabs(const TrsmArgs& task, int width, int warps, const Queue& queue) {
    const auto slabs = static_cast<unsigned>(ceil_div(task.cols, width));
    const device::Launch launch{
        .blocks = Index{task.count} * slabs,
        .threads = warps * device::warp_size,
        .shared_bytes = device::SharedArena::bytes_for<Columns>(task.n, width)};
    device::launch<slabs_kernel<Columns>>(queue, launch, task, width, slabs);
}

}  // namespace

bool solve_by_slabs(const TrsmArgs& task, int warps, const Queue& queue) {
    using ManyColumns = device::ManyColumns<Scalar>;
    const int width =
        device::columns_at_a_time<ManyColumns>(task.n, task.cols, device::shared_budget(queue, 1));
    if (width == 0) return false;
    if (task.cols == 1) {
        launch_slabs<device::OneColumn<Scalar>>(task, 1, warps, queue);
    } else {
        launch_slabs<ManyColumns>(task, width, warps, queue);
    }
    return true;
}

}  // namespace tephra::z::trsm::kernels
