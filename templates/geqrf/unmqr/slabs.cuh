// Products with Q by blocks that each bring a slab of C into shared memory.

//% include "geqrf/workbench.cuh"

namespace tephra::z::geqrf::kernels {
namespace {

/// The slabs go from right to left. An identity's columns meet no later step than their own, so one
/// block can put them in the place of the vectors that it no longer needs.
template <bool Adjoint>
TEPHRA_KERNEL(slab_threads, 1)
slabs_kernel(TEPHRA_GRID_CONSTANT const UnmqrArgs task, int width) {
    const Index member = device::block();
    const Strided<Scalar> V = task.Q.V[member];
    const Strided<Scalar> C = task.C[member];
    const Scalar* const taus = task.Q.taus[member].data;
    const int m = task.Q.rows;
    const bool from_identity = !Adjoint && task.from_identity;
    auto arena = device::SharedArena::of_block();
    const Workbench bench(arena, m, width, device::warp_count());
    const SharedTile slab = bench.slab();
    bench.clear_spare_rows();

    for (Index number = ceil_div(task.cols, width) - 1 - device::block_y(); number >= 0;
         number -= device::block_count_y()) {
        const auto left = static_cast<int>(number * width);
        const int cols = lesser(width, task.cols - left);
        if (from_identity) {
            device::for_each_entry(cols, m, [&](int j, int i) {
                slab(i, j) = make_scalar<Scalar>(i == left + j ? 1 : 0);
            });
        } else {
            device::start_load(slab, C.from(0, left), m, cols);
        }
        const int steps = from_identity ? lesser(task.Q.steps(), left + cols) : task.Q.steps();
        const int last = (steps - 1) / ib * ib;
        for (int turn = 0; turn <= last; turn += ib) {
            const int k = Adjoint ? turn : last - turn;
            bench.apply<Adjoint>(V.from(k, k), {taus, k, steps, task.Q.conjugated},
                                 from_identity ? greater(k - left, 0) : 0, cols);
        }
        device::store(C.from(0, left), slab, m, cols);
        device::sync_block();
    }
}

}  // namespace

bool apply_by_slabs(const UnmqrArgs& task, device::Occupancy wanted, const Queue& queue) {
    const int width = slab_width(task.Q.rows, task.cols, wanted, queue);
    if (width == 0) return false;
    const device::Launch launch{
        .blocks = task.Q.count(),
        .threads = wanted.warps * device::warp_size,
        .blocks_y = task.from_identity ? 1 : device::blocks_y_for(ceil_div(task.cols, width)),
        .shared_bytes = slab_bytes(task.Q.rows, width, wanted.warps)};
    if (task.adjoint) {
        device::launch<slabs_kernel<true>>(queue, launch, task, width);
    } else {
        device::launch<slabs_kernel<false>>(queue, launch, task, width);
    }
    return true;
}

}  // namespace tephra::z::geqrf::kernels
