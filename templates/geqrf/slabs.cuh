// Left-looking QR by one block. It brings a slab of columns into shared memory, applies all the
// earlier reflections to it an inner block at a time, factors it, and writes it back.

#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/teams.hpp"

//% include "geqrf/workbench.cuh"

namespace tephra::z::geqrf::kernels {
namespace {

TEPHRA_KERNEL(slab_threads, 1)
slabs_kernel(GeqrfArgs task, int width) {
    const Index member = device::block();
    const Strided<Scalar> a = task[member];
    Scalar* const taus = task.taus[member].data;
    const int m = task.A.rows;
    auto arena = device::SharedArena::of_block();
    const Workbench bench(arena, m, width, device::warp_count());
    const SharedTile slab = bench.slab();
    bench.clear_spare_rows();

    for (Index left = 0; left < task.A.cols; left += width) {
        const auto done = static_cast<int>(left);
        const int cols = lesser(width, task.A.cols - done);
        device::start_load(slab, task.input(member, a).from(0, done), m, cols);
        for (int k = 0; k < lesser(done, m); k += ib)
            bench.apply<true>(a.from(k, k), {taus, k, m}, 0, cols);
        device::await_loads();

        for (int j = 0; j < cols && j < m - done; j += ib) {
            const int k = done + j;
            factor_columns(device::BlockTeam{}, slab.from(k, j), m - k, lesser(ib, cols - j),
                           taus + k);
            if (j + ib < cols) bench.apply<true>(slab.from(k, j), {taus, k, m}, j + ib, cols);
        }
        device::store(a.from(0, done), slab, m, cols);
        device::sync_block();
    }
    if (device::thread() == 0) task.info[member] = 0;
}

/// At least an inner block, whatever the budget.
TEPHRA_HOST_DEVICE int width_within(int m, int n, int warps, std::size_t budget) {
    return device::even_width(n, [&](int width) {
        return width == ib || (width <= widest_slab && slab_bytes(m, width, warps) <= budget);
    });
}

}  // namespace

int slab_width(int m, int n, device::Occupancy wanted, const Queue& queue) {
    if (m >= device::beyond_shared_memory ||
        slab_bytes(m, ib, wanted.warps) > device::shared_budget(queue, 1))
        return 0;
    return width_within(m, n, wanted.warps, device::shared_budget(queue, wanted.blocks));
}

bool factor_by_slabs(const GeqrfArgs& task, device::Occupancy wanted, const Queue& queue) {
    const int m = task.A.rows;
    const int width = slab_width(m, task.A.cols, wanted, queue);
    if (width == 0) return false;
    const device::Launch launch{.blocks = task.A.count,
                                .threads = wanted.warps * device::warp_size,
                                .shared_bytes = slab_bytes(m, width, wanted.warps)};
    device::launch<slabs_kernel>(queue, launch, task, width);
    return true;
}

}  // namespace tephra::z::geqrf::kernels
