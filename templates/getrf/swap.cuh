// Row swaps. One thread takes each column of each matrix, and makes its swaps in order.

#include "runtime/device/device.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int swap_threads = 128;

TEPHRA_KERNEL(swap_threads)
swap_kernel(Batch<Scalar> B, Swaps swaps, Skip skip) {
    const Index column = device::block() * swap_threads + device::thread();
    const Index b = column / B.cols;
    if (b < B.count && !skip(b)) swaps.apply(swaps.pivots[b], &B[b](0, column % B.cols));
}

}  // namespace

void swap_rows(const Batch<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue) {
    const Index columns = Index{B.count} * B.cols;
    device::launch<swap_kernel>(queue, {ceil_div(columns, swap_threads), swap_threads}, B, swaps,
                                skip);
}

}  // namespace tephra::z::getrf::kernels
