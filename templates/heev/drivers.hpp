// Chooses the way in which eigenvalues are found, and takes the way through a tridiagonal matrix.

#include "generated/geqrf_unmqr.hpp"
#include "generated/heev_merges.hpp"
#include "generated/util_moves.hpp"

namespace tephra::z::heev {
namespace {

/// The first stage reads A, and brings it near to 1.
[[maybe_unused]] void reduce(const HeevArgs& task, const Batch<Scalar>& reduced,
                             const Batch<Scalar>& taus, const Queue& queue) {
    const int n = task.A.rows;
    const auto entries_for = [&](int order) { return entries.number(queue.device, order); };
    const auto fits = [&](int order) {
        return kernels::can_reduce_on_chip(order, entries_for(order), queue);
    };
    for_each_stage(n, handover, queue, fits, [&](int done, int left, bool on_chip) {
        const int order = n - done;
        const Batch<Scalar> rest = reduced.block(done, done, order, order);
        ReductionArgs stage{rest, rest, taus.row_range(done, order - 1), order - std::max(left, 1)};
        if (done == 0)
            stage = {task.A, rest, taus, stage.steps, task.uplo, task.conjugated, task.values};
        if (on_chip) return kernels::reduce_on_chip(stage, entries_for(order), queue);
        kernels::reduce_in_global_memory(stage, queue);
    });
}

/// A = Q T Q^H, and Z is Q times the eigenvectors of T. Q leaves the first row alone.
[[maybe_unused]] void through_tridiagonal(const HeevArgs& task, const Queue& queue) {
    const int n = task.A.rows;
    const Index each = working_ld(n) * (n + Index{1});
    const Scratch<Scalar> memory(each * task.A.count, queue);
    const Batch<Scalar> reduced{spaced(memory.data(), each), n, n, working_ld(n), task.A.count};
    const Batch<Scalar> taus = reduced.block(0, n, n - 1, 1);
    const auto T = StridedBatch<Scalar>::of({reduced});

    reduce(task, reduced, taus, queue);
    merges::solve<false>({T, task.values, task.Z, {}, task.info}, leaf.number(queue.device, n),
                         queue);
    if (task.Z.given() && n > 1)
        unmqr::apply({{T.from(1, 0), taus, n - 1}, false, task.Z.from(1, 0), n}, queue);
}

void solve(const HeevArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const int n = task.A.rows;
        const auto chosen = static_cast<Variant>(variant.choice(queue.device, n));
        if (chosen == Variant::jacobi && kernels::by_jacobi(task, queue))
            return variant.took(chosen);
        variant.took(Variant::tridiagonal);
        moves::for_each_part(task.A.count, Index{2} * n * n, queue,
                             [&](Range some) { through_tridiagonal(task.members(some), queue); });
    };
    run_step(by_kernels, [&] { on_host(task, queue); });
}

}  // namespace
}  // namespace tephra::z::heev
