// One block takes each slab of right-hand sides. A member's blocks are neighbours, so that they
// find its factors in the cache.

#include "templates/device/trsm/slab_solver.hpp"

namespace tephra::z::trsm::kernels {
namespace {

/// One kernel for all kinds of factors takes up to 15% longer on an H100.
template <Factors Kind, class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
slabs_kernel(Triangles triangles, RightSides sides, Pivots pivots, int width, unsigned slabs) {
    triangles.factors = Kind;
    if (Kind == Factors::cholesky) triangles.unit = false;
    if (Kind != Factors::triangle) sides.alpha = make_scalar<Scalar>(1);
    const bool pivoted = Kind == Factors::lu && pivots.given();
    const auto block = static_cast<unsigned>(device::block());
    const Index member = block / slabs;
    if (sides.skip(member)) return;
    const auto first = static_cast<int>(block % slabs * width);
    auto arena = device::SharedArena::of_block();
    arena.array<char>(Columns::bytes_per_thread * device::thread_count());
    const device::SlabSolver<Scalar, Columns> solver(arena, triangles.n, width, pivoted);
    const bool solved = solver.solve(triangles, triangles.L[member],
                                     Kind == Factors::lu ? pivots.start_if_given(member) : nullptr,
                                     {sides.B[member], sides.X[member], first,
                                      lesser(width, sides.cols - first), false, sides.alpha});
    if (!solved && device::thread() == 0) pivots.check.fail(member);
}

template <class Columns>
std::size_t slabs_bytes(const TrsmArgs& task, int width, int warps) {
    return Columns::bytes_per_thread * device::solver_threads<Columns>(warps) +
           device::solver_bytes<Scalar, Columns>(task.n, width, task.pivots.given());
}

template <Factors Kind, class Columns>
void launch_slabs(const TrsmArgs& task, int width, int warps, const Queue& queue) {
    const auto slabs = static_cast<unsigned>(ceil_div(task.cols, width));
    const device::Launch launch{.blocks = Index{task.count} * slabs,
                                .threads = device::solver_threads<Columns>(warps),
                                .shared_bytes = slabs_bytes<Columns>(task, width, warps)};
    device::launch<slabs_kernel<Kind, Columns>>(queue, launch, task.triangles(), task.sides(),
                                                task.pivots, width, slabs);
}

}  // namespace
}  // namespace tephra::z::trsm::kernels
