// One block takes each slab of right-hand sides. A member's blocks are neighbours, so that they
// find its factors in the cache.

#include "templates/device/trsm/slab_solver.hpp"

namespace tephra::z::trsm::kernels {
namespace {

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
slabs_kernel(Triangles triangles, RightSides sides, Pivots pivots, int width, unsigned slabs) {
    const auto block = static_cast<unsigned>(device::block());
    const Index member = block / slabs;
    if (sides.skip(member)) return;
    const auto first = static_cast<int>(block % slabs * width);
    auto arena = device::SharedArena::of_block();
    const device::SlabSolver<Scalar, Columns> solver(arena, triangles.n, width, pivots.given());
    const bool solved =
        solver.solve(triangles, triangles.L[member], pivots.start_if_given(member),
                     {sides.B[member], sides.X[member], first, lesser(width, sides.cols - first),
                      !sides.B.given(), sides.alpha});
    if (!solved && device::thread() == 0) pivots.check.fail(member);
}

template <class Columns>
void launch_slabs(const TrsmArgs& task, int width, int warps, const Queue& queue) {
    const auto slabs = static_cast<unsigned>(ceil_div(task.cols, width));
    const device::Launch launch{
        .blocks = Index{task.count} * slabs,
        .threads = warps * device::warp_size,
        .shared_bytes = device::solver_bytes<Scalar, Columns>(task.n, width, task.pivots.given())};
    device::launch<slabs_kernel<Columns>>(queue, launch, task.triangles(), task.sides(),
                                          task.pivots, width, slabs);
}

}  // namespace
}  // namespace tephra::z::trsm::kernels
