// A block factors a whole matrix in shared memory, and then solves with the factors where they lie:
// for one slab after another of B's columns, or of the inverse's rows.

#include "templates/device/trsm/slab_solver.hpp"

//% include "getrf/slabs.cuh"

namespace tephra::z::getrf::kernels {
namespace {

using Columns = device::ManyColumns<Scalar>;

struct Factored {
    SlabsStorage whole;
    int* pivots;

    TEPHRA_HOST_DEVICE Factored(device::SharedArena& arena, int n)
        : whole(arena, n, n, n), pivots(arena.array<int>(n)) {}
};

/// Solves for the columns from `first` on, with the factors that are in shared memory.
TEPHRA_DEVICE void solve_slab(const Fused& fused, int n, int width, int first, int cols) {
    auto arena = device::SharedArena::of_block();
    const Factored shared(arena, n);
    const device::SlabSolver<Scalar, Columns> solver(arena, n, width, true);
    const bool inverts = fused.inverts();
    const Strided<Scalar, int> LU = shared.whole.slab.strided();
    const Strided<Scalar> X = fused.X[device::block()];
    static_cast<void>(solver.solve(
        Substitution::with_lu(n, inverts ? MagmaTrans : MagmaNoTrans),
        inverts ? LU.transpose() : LU, shared.pivots,
        {fused.B[device::block()], inverts ? X.transpose() : X, first, cols, inverts}));
    device::sync_block();
}

TEPHRA_KERNEL(most_threads, 1)
afterwards_kernel(IntoArgs task, Fused fused, int width) {
    const Index member = device::block();
    const int n = task.n;
    auto arena = device::SharedArena::of_block();
    const Factored shared(arena, n);
    device::PivotLog<Scalar> log(shared.pivots, 0, 0);

    device::start_load(shared.whole.slab, task.A[member], n, n);
    device::await_loads();
    device::factor_slab<AnyPanels>(shared.whole.slab, n, 0, n, false, shared.whole.pivots, log);
    if (device::thread() == 0) task.report(member, log.info());
    if (device::block_finds(log.info() != 0))
        return device::fill_with_nan(fused.X[member], n, fused.nrhs);

    for (int first = 0, cols = 0; first < fused.nrhs; first += cols) {
        cols = lesser(width, fused.nrhs - first);
        // The solve's offsets would otherwise be kept from slab to slab, and spill.
        solve_slab(fused, device::opaque(n), width, first, cols);
    }
}

}  // namespace

bool solve_afterwards(const IntoArgs& task, const Fused& fused, int warps, const Queue& queue) {
    const int n = task.n;
    const std::size_t budget = device::shared_budget(queue, 1);
    const SlabsPlan plan = plan_slabs(n, n, {warps, 1}, 0, queue);
    if (plan.width < n) return false;
    const std::size_t taken = device::SharedArena::bytes_for<Factored>(n);
    const int width =
        taken < budget ? device::columns_at_a_time<Scalar>(n, fused.nrhs, true, budget - taken) : 0;
    if (width == 0) return false;
    const device::Launch launch{
        .blocks = task.count(),
        .threads = plan.threads,
        .shared_bytes = taken + device::solver_bytes<Scalar, Columns>(n, width, true)};
    device::launch<afterwards_kernel>(queue, launch, task, fused, width);
    return true;
}

}  // namespace tephra::z::getrf::kernels
