// A batch of many sizes. The device sorts it into classes, and deals each class's squares out.

#include "runtime/vbatched/class_kernel.hpp"
#include "runtime/vbatched/sort.hpp"
#include "runtime/vbatched/tile_scheduler.hpp"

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

    Ring<Order> ring;
    device::TileScheduler* scheduler;
};

template <int Order>
TEPHRA_KERNEL(device::square_threads, BlockTile<Order>::blocks)
varied_kernel(Updates updates, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    const VbatchedStorage<Order> shared(arena);
    shared.scheduler->for_each_tile({members}, Order, [&](const device::WorkTile& tile) {
        const Update update = updates[tile.member];
        if (tile.i * Order < update.n)
            update_square(update, tile.i * Order, tile.j * Order, update.n, shared.ring);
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

void update_varied(const Updates& updates, const FaultReporter& report, const SortSpace& space,
                   const Queue& queue) {
    // Each member is offered the squares of its class's largest, so a class spans an octave. The
    // last one's bins do that for it.
    ClassLimits limits;
    for (const int top : {32, 64, 128, 256}) limits.add({.top = top});
    limits.add({.top = INT_MAX, .measured = true});
    device::sort_by_size(AdmitUpdate{updates, report}, updates.count, limits, space, queue);
    for_each_class(limits, space, INT_MAX, 0, [&](int /*c*/, const SizeClass& members) {
        const bool large = takes_large_squares(members.top, queue);
        (large ? launch_varied<64> : launch_varied<32>)(updates, members, queue);
    });
}

}  // namespace tephra::z::herk::kernels
