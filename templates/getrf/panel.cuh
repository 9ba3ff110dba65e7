// The kernel that gives each panel of a batch a block, however tall it is.

//% include "getrf/unblocked.cuh"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int panel_threads = Board::most_warps * device::warp_size;

TEPHRA_KERNEL(panel_threads)
panel_kernel(GetrfArgs task) {
    const Index member = device::block();
    const int info = factor_unblocked(task[member], task.first, device::shared<Board>());
    if (device::thread() == 0) task.report(member, info);
}

}  // namespace

void factor_panel(const GetrfArgs& task, const Queue& queue) {
    const device::Launch launch{
        .blocks = task.A.count,
        .threads = round_up(lesser(task.A.rows, panel_threads), device::warp_size),
        .shared_bytes = sizeof(Board)};
    device::launch<panel_kernel>(queue, launch, task);
}

}  // namespace tephra::z::getrf::kernels
