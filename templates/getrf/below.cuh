// Without pivoting, a tall panel's blocks have nothing to tell each other. One factors the top
// square, and then each turns some of the rows below it into multipliers: L = A U^-1.

#include "templates/device/lu/unpivoted.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::ib;
using SharedTile = device::SharedTile<Scalar>;

constexpr int below_threads = 128;
constexpr int below_rows = 64;

struct BelowStorage {
    SharedTile rows;
    SharedTile top;  ///< an inner block of U's rows, and the next on its way

    TEPHRA_HOST_DEVICE BelowStorage(device::SharedArena& arena, int cols)
        : rows(arena.slab<Scalar>(below_rows, cols)), top(arena.slab<Scalar>(2 * ib, cols)) {}
};

TEPHRA_KERNEL(below_threads)
below_kernel(Batch<Scalar> panel) {
    const int n = panel.cols;
    auto arena = device::SharedArena::of_block();
    const BelowStorage shared(arena, n);
    const Index first = n + device::block() * below_rows;
    const int height = lesser(below_rows, static_cast<int>(panel.rows - first));

    for (Index member = device::block_y(); member < panel.count;
         member += device::block_count_y()) {
        const Matrix<Scalar> a = panel[member];
        const auto U_from = [&](int j) { return shared.top.from(j % (2 * ib), j); };
        const auto fetch = [&](int j) {
            if (j < n) device::start_load(U_from(j), a.from(j, j), lesser(ib, n - j), n - j);
        };
        device::start_load(shared.rows, a.from(first, 0), height, n);
        fetch(0);
        for (int j = 0; j < n; j += ib) {
            const int right = j + ib;
            device::await_loads();
            fetch(right);
            device::solve_rows(U_from(j), lesser(ib, n - j), shared.rows.from(0, j), height);
            device::sync_block();
            if (right >= n) break;
            device::subtract_inner_product(shared.rows.from(0, right), shared.rows.from(0, j),
                                           U_from(j).from(0, ib), height, n - right);
        }
        device::store(a.from(first, 0), shared.rows, height, n);
        device::sync_block();
    }
}

}  // namespace

Progress factor_multi_block_nopiv(const GetrfArgs& task, device::Occupancy for_square,
                                  const Queue& queue) {
    const Batch<Scalar>& panel = task.A;
    const device::Launch launch{
        .blocks = ceil_div(panel.rows - panel.cols, below_rows),
        .threads = below_threads,
        .blocks_y = device::blocks_y_for(panel.count),
        .shared_bytes = device::SharedArena::bytes_for<BelowStorage>(panel.cols)};
    GetrfArgs square = task;
    square.A = panel.row_range(0, panel.cols);
    if (launch.shared_bytes > device::shared_budget(queue, 1) ||
        factor_left_looking(square, for_square, queue) == Progress::none)
        return Progress::none;
    if (launch.blocks > 0) device::launch<below_kernel>(queue, launch, panel);
    return Progress::factored;
}

}  // namespace tephra::z::getrf::kernels
