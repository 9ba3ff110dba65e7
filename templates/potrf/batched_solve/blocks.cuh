// Factors of any order. One block takes each matrix and each slab of right-hand sides.

#include "templates/device/trsm/right_sides.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

using SharedTile = device::SharedTile<Scalar>;
using ManyColumns = device::ManyColumns<Scalar>;

template <bool InPlace>
using OneColumn = device::OneColumn<Scalar, InPlace>;

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
block_solve_kernel(PotrsArgs task, int width) {
    const Index member = device::block();
    if (task.skip(member)) return;
    const int n = task.B.rows;
    const Oriented<Scalar> L = task.L(member);
    auto arena = device::SharedArena::of_block();
    const Columns columns(arena, n, width);

    for (Index first = device::block_y() * width; first < task.B.cols;
         first += device::block_count_y() * width) {
        const Matrix<Scalar> b = task.B[member].from(0, first);
        const int cols = lesser(width, static_cast<int>(task.B.cols - first));
        const SharedTile X = columns.slab_for(b.data);
        const auto for_all = [&](auto visit) {
            device::for_each_entry(n, cols, visit);
            device::sync_block();
        };
        for_all([&](int i, int j) { X(i, j) = task.entering(b(i, j)); });
        columns.substitute(L.strided(), n, false, X, cols);
        if constexpr (is_complex<Scalar>) for_all([&](int i, int j) { X(i, j) = conj(X(i, j)); });
        columns.substitute(L.transpose().strided().reversed(n), n, false, X.upside_down(n), cols);
        for_all([&](int i, int j) { b(i, j) = task.leaving(X(i, j)); });
    }
}

template <class Columns>
void launch_solve(const PotrsArgs& task, int width, int warps, const Queue& queue) {
    const device::Launch launch{
        .blocks = task.B.count,
        .threads = warps * device::warp_size,
        .blocks_y = device::blocks_y_for(ceil_div(task.B.cols, width)),
        .shared_bytes = device::SharedArena::bytes_for<Columns>(task.B.rows, width)};
    device::launch<block_solve_kernel<Columns>>(queue, launch, task, width);
}

}  // namespace

void solve_in_place(const PotrsArgs& task, int warps, const Queue& queue) {
    launch_solve<OneColumn<true>>(task, 1, warps, queue);
}

bool solve_in_shared(const PotrsArgs& task, int warps, const Queue& queue) {
    const std::size_t budget = device::shared_budget(queue, 1);
    const int n = task.B.rows;
    if (device::SharedArena::bytes_for<OneColumn<false>>(n, 1) > budget) return false;
    const int width = device::columns_at_a_time<ManyColumns>(n, task.B.cols, budget);
    if (task.B.cols > 1 && width > 0) {
        launch_solve<ManyColumns>(task, width, warps, queue);
    } else {
        launch_solve<OneColumn<false>>(task, 1, warps, queue);
    }
    return true;
}

}  // namespace tephra::z::potrf_batched::kernels
