// QR by one block, a column at a time, of a matrix of any size where it lies.

#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/teams.hpp"

namespace tephra::z::geqrf::kernels {
namespace {

constexpr int unblocked_threads = 512;

/// Left to itself, ptxas aims at more blocks than a tall batch has, and spills.
TEPHRA_KERNEL(unblocked_threads, device::blocks_that_fit(unblocked_threads, 64))
unblocked_kernel(GeqrfArgs task) {
    const Index member = device::block();
    factor_columns(device::GlobalTeam{}, task.A[member], task.A.rows, task.A.cols,
                   task.taus[member].data);
    if (device::thread() == 0) task.info[member] = 0;
}

}  // namespace

void factor_unblocked(const GeqrfArgs& task, const Queue& queue) {
    const int warps = lesser(task.A.cols, unblocked_threads / device::warp_size);
    device::launch<unblocked_kernel>(queue, {task.A.count, warps * device::warp_size}, task);
}

}  // namespace tephra::z::geqrf::kernels
