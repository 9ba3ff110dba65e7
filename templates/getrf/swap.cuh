// Row swaps. Many swaps move nearly every row, so a block takes whole columns through shared
// memory. For a few swaps, or for rows too many for that, one thread takes each column and swaps in
// order.

#include "runtime/device/row_order.hpp"
#include "runtime/device/transfer.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int swap_threads = 256;

TEPHRA_KERNEL(swap_threads)
swap_kernel(Batch<Scalar> B, Swaps swaps, Skip skip) {
    const Index column = device::block() * swap_threads + device::thread();
    const Index b = column / B.cols;
    if (b < B.count && !skip(b)) swaps.apply(swaps.pivots[b], &B[b](0, column % B.cols));
}

struct PermuteStorage {
    device::RowOrder order;
    Scalar* columns;

    TEPHRA_HOST_DEVICE PermuteStorage(device::SharedArena& arena, int rows, int swaps, int width)
        : order(arena, rows, swaps), columns(arena.array<Scalar>(Index{rows} * width)) {}
};

/// B starts at the first row that is swapped. Each layer takes `width` columns at a time.
TEPHRA_KERNEL(swap_threads)
permute_kernel(Batch<Scalar> B, Swaps swaps, Skip skip, int width) {
    const Index member = device::block();
    if (skip(member)) return;
    const int rows = B.rows;
    auto arena = device::SharedArena::of_block();
    const PermuteStorage shared(arena, rows, swaps.end - swaps.begin, width);
    shared.order.build(swaps.pivots[member], swaps.begin, swaps.end - swaps.begin, rows);

    for (Index first = device::layer() * width; first < B.cols;
         first += device::layer_count() * width) {
        const Matrix<Scalar> b = B[member].from(0, first);
        const int cols = lesser(width, static_cast<int>(B.cols - first));
        device::for_each_entry(rows, cols, [&](int i, int j) {
            device::start_copy(shared.columns[i + j * rows], b(i, j));
        });
        device::await_loads();
        device::for_each_entry(rows, cols, [&](int i, int j) {
            b(i, j) = shared.columns[shared.order[i] + j * rows];
        });
        device::sync_block();
    }
}

bool permute_rows(const Batch<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue) {
    constexpr int width = 32 / sizeof(Scalar);
    constexpr int columns_per_table = 64;
    constexpr int rows_per_swap = 8;  // beyond this, most sectors hold no row that moves
    const int rows = B.rows - swaps.begin;
    const int count = swaps.end - swaps.begin;
    if (swaps.undo || rows / rows_per_swap > count || rows >= device::beyond_shared_memory)
        return false;
    const std::size_t bytes = device::SharedArena::bytes_for<PermuteStorage>(rows, count, width);
    if (bytes > device::shared_budget(queue, 1)) return false;
    const device::Launch launch{.blocks = B.count,
                                .threads = swap_threads,
                                .layers = device::layers_for(ceil_div(B.cols, columns_per_table)),
                                .shared_bytes = bytes};
    device::launch<permute_kernel>(queue, launch, B.row_range(swaps.begin, rows), swaps, skip,
                                   width);
    return true;
}

}  // namespace

void swap_rows(const Batch<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue) {
    if (permute_rows(B, swaps, skip, queue)) return;
    const Index columns = Index{B.count} * B.cols;
    device::launch<swap_kernel>(queue, {ceil_div(columns, swap_threads), swap_threads}, B, swaps,
                                skip);
}

}  // namespace tephra::z::getrf::kernels
