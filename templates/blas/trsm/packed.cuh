// Substitution with a triangle a little larger than a warp's lanes. As in column_kernel.cuh, each
// lane of a group has a column of X in its registers.

#include "runtime/device/packed_storage.hpp"
#include "templates/device/trsm/lane_solver.hpp"

namespace tephra::z::trsm::kernels {
namespace {

using Staged = device::LaneSolver<Scalar>;

/// A member's columns go to `parts` groups, `width` to each.
template <int Order>
TEPHRA_KERNEL(device::most_packed_threads,
              device::blocks_that_fit(device::most_packed_threads, Order * sizeof(Scalar) / 4 + 40))
packed_kernel(Triangles triangles, RightSides sides, device::PackedLaunch groups, int parts,
              int width) {
    device::PackedStorage storage(groups);
    const int n = triangles.n;
    const int lane = storage.group.rank;
    const Index member = storage.item / parts;
    const auto first = static_cast<int>(storage.item - member * parts) * width;
    const int cols = lesser(width, sides.cols - first);
    const Staged staged(storage.arena, n, Order, width, false);
    const bool works = !storage.idle && cols > 0 && !sides.skip(member);
    if (works) {
        const Strided<Scalar> L = triangles.L[member];
        device::start_triangle(staged.factors.strided().transpose(), L, n, lane);
        device::for_each_stored(
            staged.X, sides.B[member].from(0, first), n, cols,
            [](Scalar& smem, const Scalar& gmem) { device::cp_async(smem, gmem); }, storage.group);
        device::cp_async_wait_all();
        if (lane < n)
            staged.diagonal[lane] = device::ExactDivisor<Scalar>(staged.factors(lane, lane));
    }
    device::sync_block();
    if (works && lane < cols) staged.solve_with_triangle<Order>(triangles, sides.alpha, lane);
    device::sync_block();
    if (works) device::store(sides.X[member].from(0, first), staged.X, n, cols, storage.group);
}

}  // namespace

bool triangle_packed(const TrsmArgs& task, const Queue& queue) {
    const int parts = greater(task.cols / task.n, 1);
    const auto width = static_cast<int>(ceil_div(task.cols, parts));
    if (2 * width < task.n) return false;
    return dispatch(task.n, PackedOrders<Scalar>{}, [&]<class Order>(Order) {
        const auto groups =
            device::PackedLaunch::of<Staged>(Index{task.count} * parts, greater(task.n, width), 0,
                                             queue, task.n, Order::value, width, false);
        if (groups.per_block == 0) return false;
        device::launch<packed_kernel<Order::value>>(queue, groups.launch(), task.triangles(),
                                                    task.sides(), groups, parts, width);
        return true;
    });
}

}  // namespace tephra::z::trsm::kernels
