// A block to each matrix, with all of it in shared memory or a slab at a time.

#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/trsm/sweep.hpp"

//% include "getrf/slabs.cuh"

namespace tephra::z::getrf::kernels {
namespace {

/// The first warp multiplies a whole slab's diagonal.
TEPHRA_DEVICE void store_determinant(SharedTile LU, const int* pivots, int n,
                                     const Determinants<Scalar>& results) {
    if (device::warp() > 0) return;
    Determinant<Scalar> own;
    for (int k = device::lane(); k < n; k += device::warp_size)
        own = own * Determinant<Scalar>::of_step(LU(k, k), pivots[k] != k + 1);
    const Determinant<Scalar> whole = device::Group<device::warp_size>::product(own);
    if (device::lane() == 0) results.store(device::block(), whole);
}

/// A fused form has its pivots after the slab's storage.
template <class Panels, int Registers>
TEPHRA_KERNEL(device::threads_that_fit(Registers), 1)
whole_kernel(IntoArgs task, Fused fused) {
    const Index member = device::block();
    const int m = task.m;
    const int n = task.n;
    auto arena = device::SharedArena::of_block();
    const SlabsStorage shared(arena, m, n, n);
    int* const pivots = task.LU.given() ? task.pivots[member] : arena.array<int>(n);
    const SharedTile x = shared.slab.spare_column();
    device::PivotLog<Scalar> log(pivots, task.first, 0);

    device::start_load(shared.slab, task.A[member], m, n);
    if (fused.rides_along()) device::start_load(x, fused.B[member], m, 1);
    device::await_loads();
    device::factor_slab<Panels>(shared.slab, m, 0, n, fused.rides_along(), shared.pivots, log);
    if (device::thread() == 0) task.report(member, log.info());

    // With the rank that the load had, the compiler would hold its addresses until now, and spill.
    const device::ThreadGroup group{.rank = device::warp() * device::warp_size + device::lane()};
    if (task.LU.given()) return device::store(task.LU[member], shared.slab, m, n, group);
    if (fused.determinants.given())
        return store_determinant(shared.slab, pivots, n, fused.determinants);
    if (device::block_finds(log.info() != 0)) return device::fill_with_nan(fused.X[member], n, 1);
    device::sweep(shared.slab.reversed(n), n, false, x.upside_down(n));
    device::store(fused.X[member], x, n, 1, group);
}

TEPHRA_KERNEL(most_threads, 1)
slabs_kernel(IntoArgs task, Slabs slabs) {
    const Index member = device::block();
    const int info = factor_by_slabs<AnyPanels>(task[member], task.A[member], task.first, slabs,
                                                device::SharedArena::of_block());
    if (device::thread() == 0) task.report(member, info);
}

template <int FewRegisters, int MoreRegisters>
void launch_whole(const IntoArgs& task, const Fused& fused, const device::Launch& launch,
                  const Queue& queue) {
    if constexpr (FewRegisters < MoreRegisters) {
        if (task.m <= short_height)
            return device::launch<whole_kernel<ShortPanels, FewRegisters>>(queue, launch, task,
                                                                           fused);
    }
    device::launch<whole_kernel<AnyPanels, MoreRegisters>>(queue, launch, task, fused);
}

}  // namespace

bool left_looking_into(const IntoArgs& task, const Fused& fused, device::Occupancy wanted,
                       const Queue& queue) {
    const bool stores = task.LU.given();
    const std::size_t for_pivots = stores ? 0 : sizeof(int) * (task.n + std::size_t{3});
    if (!stores) wanted.blocks = 1;
    const SlabsPlan plan = plan_slabs(task.m, task.n, wanted, for_pivots, queue);
    if (plan.width < (stores ? 1 : task.n)) return false;
    const device::Launch launch{
        .blocks = task.count(),
        .threads = plan.threads,
        .shared_bytes = slabs_bytes(task.m, task.n, plan.width) + for_pivots};
    if (plan.width >= task.n) {
        launch_whole<registers_for(2), registers_for(most_panel_rows)>(task, fused, launch, queue);
    } else {
        device::launch<slabs_kernel>(queue, launch, task, Slabs::covering(task.n, plan.width));
    }
    return true;
}

}  // namespace tephra::z::getrf::kernels
