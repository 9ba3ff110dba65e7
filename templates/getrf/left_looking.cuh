// The kernels that give each matrix of a batch a block, and slabs of one width.

#include "templates/device/trsm/sweep.hpp"

//% include "getrf/slabs.cuh"

namespace tephra::z::getrf::kernels {
namespace {

/// For a matrix that fits in one slab.
template <class Panels, int Registers>
TEPHRA_KERNEL(device::threads_that_fit(Registers), 1)
whole_kernel(GetrfArgs task) {
    const Index member = device::block();
    const auto [a, m, n, pivots, tolerance] = task[member];
    auto arena = device::SharedArena::of_block();
    const SlabsStorage shared(arena, m, n, n);
    const SharedTile x = shared.slab.spare_column();
    device::PivotLog<Scalar> log(pivots, task.first, tolerance);

    device::start_load(shared.slab, a, m, n);
    if (task.solves()) device::start_load(x, task.right_side(member), m, 1);
    device::await_loads();
    device::factor_slab<Panels>(shared.slab, m, 0, n, task.solves(), shared.pivots, log);
    // With the rank that the load had, the compiler would hold its addresses until now, and spill.
    const device::ThreadGroup group{.rank = device::warp() * device::warp_size + device::lane()};
    device::store(a, shared.slab, m, n, group);
    if (device::thread() == 0) task.report(member, log.info());

    if (!task.solves() || device::any_in_block(log.info() != 0)) return;
    device::sweep(shared.slab.reversed(n), n, false, x.upside_down(n));
    device::store(task.right_side(member), x, n, 1);
}

template <class Panels>
TEPHRA_KERNEL(most_threads, 1)
slabs_kernel(GetrfArgs task, Slabs slabs) {
    const Member member = task[device::block()];
    const int info = factor_by_slabs<Panels>(member, member.a, task.first, slabs,
                                             device::SharedArena::of_block());
    if (device::thread() == 0) task.report(device::block(), info);
}

template <int FewRegisters, int MoreRegisters>
void launch_whole(const GetrfArgs& task, const device::Launch& launch, const Queue& queue) {
    if (!task.pivots.given()) {
        // In double precision it would spill with few, and shared memory limits its blocks anyway.
        constexpr int registers = std::is_same_v<Real, double> ? MoreRegisters : FewRegisters;
        device::launch<whole_kernel<device::UnpivotedPanels, registers>>(queue, launch, task);
        return;
    }
    if constexpr (FewRegisters < MoreRegisters) {
        if (task.A.rows <= short_height)
            return device::launch<whole_kernel<ShortPanels, FewRegisters>>(queue, launch, task);
    }
    device::launch<whole_kernel<AnyPanels, MoreRegisters>>(queue, launch, task);
}

}  // namespace

Progress factor_left_looking(const GetrfArgs& task, device::Occupancy wanted, const Queue& queue) {
    const int m = task.A.rows;
    const int n = task.A.cols;
    const SlabsPlan plan = plan_slabs(m, n, wanted, 0, queue);
    if (plan.width == 0) return Progress::none;
    const device::Launch launch{.blocks = task.A.count,
                                .threads = plan.threads,
                                .shared_bytes = slabs_bytes(m, n, plan.width)};
    if (plan.width >= n) {
        launch_whole<registers_for(2), registers_for(most_panel_rows)>(task, launch, queue);
        return Progress::complete;
    }
    const Slabs slabs = Slabs::covering(n, plan.width);
    if (task.pivots.given()) {
        device::launch<slabs_kernel<AnyPanels>>(queue, launch, task, slabs);
    } else {
        device::launch<slabs_kernel<device::UnpivotedPanels>>(queue, launch, task, slabs);
    }
    return Progress::factored;
}

}  // namespace tephra::z::getrf::kernels
