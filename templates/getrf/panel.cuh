// LU of a panel of any height. One block takes each matrix and works on it in global memory, where
// the caches keep it.

#include "runtime/device/eliminate.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using Board = device::PivotBoard<Scalar>;
constexpr int panel_threads = Board::most_warps * device::warp_size;

TEPHRA_KERNEL(panel_threads)
panel_kernel(Batch<Scalar> panel, int first, Batch<int> pivots, int* info) {
    const Index b = device::block();
    int first_zero = 0;
    for (int k = 0; k < panel.cols; ++k) {
        const auto step = device::eliminate_column(panel[b], panel.rows, panel.cols, k,
                                                   device::WholeBlock{}, device::shared<Board>());
        if (device::thread() == 0) pivots[b][first + k] = first + step.pivot + 1;
        if (step.singular && first_zero == 0) first_zero = first + k + 1;
    }
    if (device::thread() == 0 && (first == 0 || info[b] == 0)) info[b] = first_zero;
}

}  // namespace

void factor_panel(const Factoring& task, const Queue& queue) {
    const Batch<Scalar>& panel = task.A;
    const device::Launch launch{
        .blocks = panel.count,
        .threads = round_up(std::min(panel.rows, panel_threads), device::warp_size),
        .shared_bytes = sizeof(Board)};
    device::launch<panel_kernel>(queue, launch, panel, task.first, task.pivots, task.info);
}

}  // namespace tephra::z::getrf::kernels
