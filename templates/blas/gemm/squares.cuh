// Products of any size. One block takes each square of C, and walks along the inner dimension.

#include "templates/device/gemm/block_tile.hpp"

namespace tephra::z::gemm::kernels {
namespace {

/// A member's blocks are neighbours, so that they find its A and B in the cache.
template <int Order>
TEPHRA_KERNEL(device::square_threads, device::BlockTile<Scalar, Order>::blocks)
squares_kernel(TEPHRA_GRID_CONSTANT const GemmArgs task, Skip skip, unsigned down,
               unsigned across) {
    const auto block = static_cast<unsigned>(device::block());
    const auto top = static_cast<int>(block % down * Order);
    const auto left = static_cast<int>(block / down % across * Order);
    const Index member = block / down / across;
    if ((task.lower_only && left > top) || skip(member)) return;

    device::BlockTile<Scalar, Order> own(
        {task.m - top, task.n - left, task.lower_only && left == top});
    if (task.k > 0) {
        auto arena = device::SharedArena::of_block();
        own.subtract(task.A[member].from(top, 0), task.B[member].transpose().from(left, 0), task.k,
                     device::PipelineStorage<Scalar, Order>(arena).slab,
                     [&](Scalar entry) { return task.right(entry); });
    }
    const Strided<Scalar> C = task.C[member].from(top, left);
    own.for_each([&](Scalar& entry, int i, int j) { entry = task.blended(entry, C(i, j)); });
    own.for_each([&](const Scalar& entry, int i, int j) { C(i, j) = entry; });
}

template <int Order>
void launch_squares(const GemmArgs& task, Skip skip, const Queue& queue) {
    const auto down = static_cast<unsigned>(ceil_div(task.m, Order));
    const auto across = static_cast<unsigned>(ceil_div(task.n, Order));
    const device::Launch launch{.blocks = Index{task.count} * down * across,
                                .threads = device::square_threads,
                                .shared_bytes = device::PipelineStorage<Scalar, Order>::bytes()};
    device::launch<squares_kernel<Order>>(queue, launch, task, skip, down, across);
}

}  // namespace

void by_squares(const GemmArgs& task, Skip skip, int order, const Queue& queue) {
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_squares<Order::value>(task, skip, queue); });
}

}  // namespace tephra::z::gemm::kernels
