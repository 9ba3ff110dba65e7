// The kernel that applies a panel to a batch, with its swaps and its solve.

//% include "getrf/apply_launch.cuh"

namespace tephra::z::getrf::kernels {
namespace {

TEPHRA_KERNEL(apply_threads, apply_blocks)
apply_kernel(Batch<Scalar> panel, int first, Batch<int> pivots, Batch<Scalar> right) {
    auto arena = device::SharedArena::of_block();
    const ApplyStorage shared(arena, panel.cols, tiles_width, apply_threads);
    const Index column = device::block() * tiles_width;
    const int cols = lesser(tiles_width, static_cast<int>(right.cols - column));

    for (Index member = device::block_y(); member < panel.count;
         member += device::block_count_y()) {
        shared.moves.build(pivots.start_if_given(member), first, panel.cols);
        const Matrix<Scalar> own = right[member].from(0, column);
        apply_to_columns<ahead>(panel[member], panel.rows, panel.cols, own, own, cols, shared);
    }
}

}  // namespace

bool can_apply_panel(int cols, const Queue& queue) {
    return apply_launch(cols, 1, 1).shared_bytes <= device::shared_budget(queue, 1);
}

void apply_panel(const Batch<Scalar>& panel, int first, const Batch<int>& pivots,
                 const Batch<Scalar>& right, const Queue& queue) {
    const device::Launch launch = apply_launch(panel.cols, right.cols, panel.count);
    device::launch<apply_kernel>(queue, launch, panel, first, pivots, right);
}

}  // namespace tephra::z::getrf::kernels
