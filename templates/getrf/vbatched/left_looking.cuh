// A class with a block to each member, which makes its slabs as wide as its own height allows.

#include "runtime/vbatched/class_kernel.hpp"

//% include "getrf/slabs.cuh"
//% include "getrf/vbatched/cache.cuh"

namespace tephra::z::getrf::kernels {
namespace {

template <class Panels>
TEPHRA_KERNEL(most_threads, 1)
slabs_class_kernel(VbatchedGetrfArgs task, std::size_t budget, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    int& board = *arena.array<int>(1);
    device::take_members(members, board, [&](int b) {
        const Member member = task[b];
        const Slabs slabs = Slabs::covering(member.n, slab_width(member.m, member.n, budget));
        const int info = factor_by_slabs<Panels>(member, member.a, 0, slabs, arena);
        if (device::thread() == 0) task.info[b] = info;
    });
}

}  // namespace

SlabsPlan plan_class(int top, device::Occupancy wanted, int cache, const Queue& queue) {
    const std::size_t reserved = device::board_bytes + left_to_cache(cache, wanted.blocks, queue);
    return plan_slabs(top, top, wanted, reserved, queue);
}

void class_left_looking(const VbatchedGetrfArgs& task, const SizeClass& members, SlabsPlan plan,
                        const Queue& queue) {
    const std::size_t budget = slabs_bytes(members.top, members.top, plan.width);
    const device::Launch launch{.blocks = task.count,
                                .threads = plan.threads,
                                .shared_bytes = device::board_bytes + budget};
    if (task.pivots != nullptr) {
        device::launch_for_class<slabs_class_kernel<AnyPanels>>(queue, launch, members, task,
                                                                budget);
    } else {
        device::launch_for_class<slabs_class_kernel<device::UnpivotedPanels>>(
            queue, launch, members, task, budget);
    }
}

}  // namespace tephra::z::getrf::kernels
