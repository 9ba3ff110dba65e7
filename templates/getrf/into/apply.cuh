// Applies a panel, which is in its place already, to columns that may still be in A.

//% include "getrf/apply_launch.cuh"

namespace tephra::z::getrf::kernels {
namespace {

TEPHRA_KERNEL(apply_threads, apply_blocks)
apply_kernel(IntoArgs task, int depth) {
    auto arena = device::SharedArena::of_block();
    const ApplyStorage shared(arena, depth, tiles_width, apply_threads);
    const auto column = static_cast<int>(depth + device::block() * tiles_width);
    const int cols = lesser(tiles_width, task.n - column);

    for (Index member = device::block_y(); member < task.count();
         member += device::block_count_y()) {
        shared.moves.build(task[member].pivots, task.first, depth);
        const Strided<Scalar> LU = task.LU[member];
        apply_to_columns<ahead>(LU, task.m, depth, task.A[member].from(0, column),
                                LU.from(0, column), cols, shared);
    }
}

}  // namespace

void apply_panel_into(const IntoArgs& task, int depth, const Queue& queue) {
    device::launch<apply_kernel>(queue, apply_launch(depth, task.n - depth, task.count()), task,
                                 depth);
}

}  // namespace tephra::z::getrf::kernels
