// Chooses the way in which Q is applied.

#include "generated/geqrf_block_reflector.hpp"
#include "generated/geqrf_lanes.hpp"
#include "generated/util_moves.hpp"

namespace tephra::z::unmqr {
namespace {

/// Gives an identity's entries to so many columns from `first` on.
void set_identity(const UnmqrArgs& task, int first, int cols, const Queue& queue) {
    const int m = task.Q.rows;
    const Operand<Scalar> C = task.C.operand(m, task.cols, task.Q.count());
    moves::set_zero(C.block(0, first, first, cols).stored, queue);
    moves::set_identity(C.block(first, first, m - first, cols).stored, queue);
}

[[maybe_unused]] void apply_blocked(const UnmqrArgs& task, int width, const Queue& queue) {
    const int steps = task.Q.steps();
    if (task.from_identity) set_identity(task, steps, task.cols - steps, queue);
    const int last = (steps - 1) / width;
    for (int turn = 0; turn <= last; ++turn) {
        const int first = (task.adjoint ? turn : last - turn) * width;
        const int length = std::min(width, steps - first);
        const geqrf::BlockReflector reflector(task.Q.part(first, length), queue);
        if (task.from_identity) set_identity(task, first, length, queue);
        const int left = task.from_identity ? first : 0;
        reflector.apply(task.adjoint, task.C.from(first, left), task.cols - left);
    }
}

[[maybe_unused]] void by_kernels(const UnmqrArgs& task, Variant chosen, const Queue& queue) {
    const int m = task.Q.rows;
    if (takes_smallsq(chosen, m)) {
        variant.took(chosen);
        return geqrf::kernels::apply_small(task, geqrf::small_blocks.number(queue.device, m),
                                           queue);
    }
    const bool wants_slabs =
        chosen != Variant::blocked || task.cols <= narrow.number(queue.device, m);
    if (wants_slabs && task.Q.count() > geqrf::max_batch.number(queue.device, m) &&
        geqrf::kernels::apply_by_slabs(task, geqrf::occupancy_for(m, queue), queue))
        return variant.took(Variant::slabs);

    variant.took(Variant::blocked);
    const int width = geqrf::BlockReflector::steps_for(m, task.Q.steps(), queue);
    moves::for_each_part(task.Q.count(), (Index{m} + task.cols) * width, queue,
                         [&](Range some) { apply_blocked(task.members(some), width, queue); });
}

}  // namespace

void apply(const UnmqrArgs& task, const Queue& queue) {
    if (task.Q.steps() == 0)
        return set_identity(task, 0, task.from_identity ? task.cols : 0, queue);
    const auto chosen = static_cast<Variant>(variant.choice(queue.device, task.Q.rows));
    run_step([&] { by_kernels(task, chosen, queue); },
             [&] {
                 if (host_qr::apply(task, queue)) return;
                 (chosen == Variant::smallsq ? by_loops : by_lapack)(task);
             });
}

}  // namespace tephra::z::unmqr
