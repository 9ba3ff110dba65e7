// One block solves for each matrix and each slab of right-hand sides.

//% include "getrf/solve.cuh"

namespace tephra::z::getrf::kernels {
namespace {

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
solve_kernel(Operand<Scalar> LU, Triangles triangles, Pivots pivots, Batch<Scalar> B, Skip skip,
             int width) {
    const Index member = device::block();
    if (skip(member)) return;
    const int* ipiv = triangles == Triangles::both ? pivots.start_if_given(member) : nullptr;
    const System system{LU, LU.unconjugated(member), ipiv, B[member], B.rows, B.cols};
    if (!solve_columns<Columns>(system, triangles, width, device::block_y() * width,
                                device::block_count_y() * width, device::SharedArena::of_block()))
        device::reject(pivots.check, member, B);
}

template <class Columns>
void launch_solve(const Operand<Scalar>& LU, Triangles triangles, const Pivots& pivots,
                  const Batch<Scalar>& B, Skip skip, int width, int warps, const Queue& queue) {
    const device::Launch launch{.blocks = B.count,
                                .threads = warps * device::warp_size,
                                .blocks_y = device::blocks_y_for(ceil_div(B.cols, width)),
                                .shared_bytes = solve_bytes<Columns>(B.rows, width)};
    device::launch<solve_kernel<Columns>>(queue, launch, LU, triangles, pivots, B, skip, width);
}

}  // namespace

int largest_solve(const Queue& queue) {
    const std::size_t fixed = solve_bytes<ManyColumns>(0, ib);
    const std::size_t per_inner_block = solve_bytes<ManyColumns>(ib, ib) - fixed;
    return static_cast<int>((device::shared_budget(queue, 1) - fixed) / per_inner_block * ib);
}

void solve_in_shared(const Operand<Scalar>& LU, Triangles triangles, const Pivots& pivots,
                     const Batch<Scalar>& B, Skip skip, int warps, const Queue& queue) {
    if (B.cols == 1)
        return launch_solve<OneColumn>(LU, triangles, pivots, B, skip, 1, warps, queue);
    // Up to largest_solve, at least an inner block fits.
    const int width = greater(solve_width(B.rows, B.cols, device::shared_budget(queue, 1)), ib);
    launch_solve<ManyColumns>(LU, triangles, pivots, B, skip, width, warps, queue);
}

}  // namespace tephra::z::getrf::kernels
