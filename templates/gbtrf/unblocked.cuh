// LU of a band of any width. One block takes each matrix, and works on it in global memory, a
// column at a time.

#include "runtime/device/transfer.hpp"
#include "templates/device/lu/eliminate.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

constexpr int unblocked_threads = 256;

/// The block zeroes the fill in `cols` columns. Doing so just before the steps reach them leaves
/// the zeros in the cache.
TEPHRA_DEVICE void clear_fill(const Band& band, Matrix<Scalar> A, Index first, int cols) {
    if (band.fill().count() == 0) return;
    device::for_each_entry(band.fill().count(), cols, [&](int r, int c) {
        const Index j = first + c;
        const Index i = j + band.fill().first + r;
        if (band.has(i, j)) A(i, j) = {};
    });
}

TEPHRA_KERNEL(unblocked_threads)
unblocked_kernel(GbtrfArgs task) {
    const Band& band = task.band;
    const Matrix<Scalar> A = band.matrix(task.A[device::block()]);
    int* const pivots = task.pivots[device::block()];
    auto& board = device::shared<device::PivotBoard<Scalar>>();
    const device::WholeBlock team;

    int first_zero = 0;
    clear_fill(band, A, 0, band.reach);
    for (int k = 0; k < band.steps(); ++k) {
        clear_fill(band, A, Index{k} + band.reach, 1);
        device::sync_block();
        const Matrix<Scalar> window = A.from(k, k);
        const int rows = band.rows_after(k) + 1;
        const int cols = lesser(band.columns_after(k), task.reach()) + 1;
        const int pivot = task.pivoting ? device::find_pivot_exactly<Scalar>(window, rows, 0, team,
                                                                             board.candidates)
                                        : 0;
        for (Index j = device::thread(); j < cols && pivot != 0; j += unblocked_threads)
            device::swap(window(0, j), window(pivot, j));
        device::sync_block();
        const bool singular = device::eliminate_below<Scalar>(window, rows, cols, 0, team);
        if (singular && first_zero == 0) first_zero = k + 1;
        if (device::thread() == 0 && pivots != nullptr) pivots[k] = k + pivot + 1;
    }
    if (device::thread() == 0) task.info[device::block()] = first_zero;
}

}  // namespace

void factor_unblocked(const GbtrfArgs& task, const Queue& queue) {
    const device::Launch launch{.blocks = task.count,
                                .threads = unblocked_threads,
                                .shared_bytes = sizeof(device::PivotBoard<Scalar>)};
    device::launch<unblocked_kernel>(queue, launch, task);
}

}  // namespace tephra::z::gbtrf::kernels
