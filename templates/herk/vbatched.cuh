// A batch of many sizes. The device sorts it into classes, and deals each class's squares out.

#include "runtime/vbatched/class_kernel.hpp"
#include "runtime/vbatched/sort.hpp"
#include "runtime/vbatched/tile_scheduler.hpp"
#include "templates/device/gemm/block_tile.hpp"

namespace tephra::z::herk::kernels {
namespace {

struct AdmitUpdate {
    Updates updates;
    FaultReporter report;

    TEPHRA_DEVICE device::Extent operator()(Index b) const {
        return updates.admit(b, report) ? device::Extent{updates.n[b], updates.n[b]}
                                        : device::Extent{};
    }
};

template <int Order>
struct VbatchedStorage {
    TEPHRA_HOST_DEVICE explicit VbatchedStorage(device::SharedArena& arena)
        : ring(arena), scheduler(arena.array<device::TileScheduler>(1)) {}

    device::PipelineStorage<Scalar, Order> ring;
    device::TileScheduler* scheduler;
};

template <int Order>
TEPHRA_KERNEL(device::square_threads, device::BlockTile<Scalar, Order>::blocks)
varied_kernel(Updates updates, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    const VbatchedStorage<Order> shared(arena);
    shared.scheduler->for_each_tile({members}, Order, [&](const device::WorkTile& tile) {
        const Update update = updates[tile.member];
        const int top = tile.i * Order;
        const int left = tile.j * Order;
        if (top >= update.n) return;
        const Strided<Scalar> X = update.X.strided();
        device::BlockTile<Scalar, Order> own({update.n - top, update.n - left, top == left});
        if (update.k > 0) own.subtract(X.from(top, 0), X.from(left, 0), update.k, shared.ring.slab);
        const Strided<Scalar> C = update.C.strided().from(top, left);
        own.store(C, C, update.beta != 0, [&](Scalar sum, Scalar old, int i, int j) {
            return update.merged(-sum, old, top + i == left + j);
        });
    });
}

template <int Order>
void launch_varied(const Updates& updates, const SizeClass& members, const Queue& queue) {
    const device::Launch launch{
        .blocks = INT_MAX,
        .threads = device::square_threads,
        .shared_bytes = device::SharedArena::bytes_for<VbatchedStorage<Order>>()};
    device::launch_for_class<varied_kernel<Order>>(queue, launch, members, updates);
}

}  // namespace

void sort(const Updates& updates, const FaultReporter& report, const ClassLimits& limits,
          const SortSpace& space, const Queue& queue) {
    device::sort_by_size(AdmitUpdate{updates, report}, updates.count, limits, space, queue);
}

void update_class(const Updates& updates, const SizeClass& members, int order, const Queue& queue) {
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_varied<Order::value>(updates, members, queue); });
}

}  // namespace tephra::z::herk::kernels
