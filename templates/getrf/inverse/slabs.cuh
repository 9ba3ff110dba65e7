// One block works out each slab of an inverse's rows, as right-hand sides for the transpose of LU.
// trsm's kernel could, but it does not know the diagonals and the steps while it is compiled, and
// takes up to 1.4 times as long on an H100.

#include "templates/device/trsm/slab_solver.hpp"

namespace tephra::z::getri::kernels {
namespace {

/// With shared code, z takes a seventh longer at order 128 on an H100.
using Columns = device::ManyColumns<Scalar, false, is_complex<Scalar> && sizeof(Real) == 4>;

TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
slabs_kernel(Batch<Scalar> LU, Pivots pivots, Batch<Scalar> X, int width, unsigned slabs) {
    const auto block = static_cast<unsigned>(device::block());
    const Index member = block / slabs;
    const int n = LU.rows;
    const auto first = static_cast<int>(block % slabs * width);
    auto arena = device::SharedArena::of_block();
    const device::SlabSolver<Scalar, Columns> solver(arena, n, width, true);
    const bool solved = solver.solve(
        Substitution::with_lu(n, MagmaTrans), LU[member].strided().transpose(), pivots[member].data,
        {{}, X[member].strided().transpose(), first, lesser(width, n - first), true});
    if (!solved && device::thread() == 0) pivots.check.fail(member);
}

}  // namespace

bool invert_by_slabs(const GetriArgs& task, int warps, const Queue& queue) {
    const int n = task.LU.rows;
    const int width =
        device::columns_at_a_time<Scalar>(n, n, true, device::shared_budget(queue, 1));
    if (width == 0) return false;
    const auto slabs = static_cast<unsigned>(ceil_div(n, width));
    const device::Launch launch{
        .blocks = Index{task.LU.count} * slabs,
        .threads = device::solver_threads<Columns>(warps),
        .shared_bytes = device::solver_bytes<Scalar, Columns>(n, width, true)};
    device::launch<slabs_kernel>(queue, launch, task.LU, task.pivots, task.X, width, slabs);
    return true;
}

}  // namespace tephra::z::getri::kernels
