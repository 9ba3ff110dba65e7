// The kernel that gives each matrix of a batch a warp, for the bordered method.

#include "templates/device/lu/bordered.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using namespace device::small_lu;

template <class Mode>
TEPHRA_KERNEL(device::warp_size, Core<Scalar, Mode>::min_blocks)
bordered_kernel(GetrfArgs task) {
    const Index member = device::block();
    const Matrix<Scalar> b = Mode::solves ? task.right_side(member) : Matrix<Scalar>{};
    const Member own = task[member];
    const int info = BorderedLU<Scalar, Mode>(own, own.a, b, device::SharedArena::of_block()).run();
    if (device::thread() == 0) task.report(member, info);
}

template <bool Pivoting>
void launch_bordered(const GetrfArgs& task, const Queue& queue) {
    const device::Launch launch{
        .blocks = task.A.count,
        .threads = device::warp_size,
        .shared_bytes = device::SharedArena::bytes_for<BorderStorage<Scalar>>(task.A.rows)};
    if (task.solves()) {
        device::launch<bordered_kernel<Mode<Pivoting, true>>>(queue, launch, task);
    } else {
        device::launch<bordered_kernel<Mode<Pivoting>>>(queue, launch, task);
    }
}

}  // namespace

Progress factor_bordered(const GetrfArgs& task, const Queue& queue) {
    if (!has_border(task.A.rows, task.A.cols)) return Progress::none;
    (task.pivots.given() ? launch_bordered<true> : launch_bordered<false>)(task, queue);
    return Progress::complete;
}

}  // namespace tephra::z::getrf::kernels
