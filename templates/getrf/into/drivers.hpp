// Chooses between one kernel and the plain drivers.

#include "generated/cpu.hpp"
#include "generated/getrf_inverse.hpp"
#include "generated/util_determinants.hpp"
#include "generated/util_moves.hpp"

namespace tephra::z::getrf {
namespace {

using View = StridedBatch<Scalar>;

[[maybe_unused]] void factor_in_registers(Variant choice, const IntoArgs& task, const Fused& fused,
                                          const Queue& queue) {
    if (fused.solves_afterwards()) return smallsq::solve_afterwards(task, fused, queue);
    if (fused.rides_along()) return smallsq::gesv_fused(task, fused, queue);
    const Variant way = variant_in_registers(choice, task.n, false);
    if (way == Variant::tiny && task.LU.given()) return smallsq::getrf_into_tiny(task, queue);
    (way == Variant::two_rows ? smallsq::getrf_into_two_rows : smallsq::getrf_into)(task, fused,
                                                                                    queue);
}

/// For factor_right_looking.
struct PanelSteps {
    const IntoArgs& task;
    const Queue& queue;

    [[nodiscard]] bool by_one_block(int first, int cols) const {
        return kernels::left_looking_into(task.part(first, cols), {},
                                          occupancy_for(task.m - first, queue), queue);
    }

    static bool by_halves(int /*first*/, int /*cols*/) { return false; }

    void apply(int first, int cols) const {
        kernels::apply_panel_into(task.part(first, task.n - first), cols, queue);
    }

    void swap(int first, int cols) const {
        const int diagonal = std::min(task.m, task.n);
        kernels::swap_rows(
            task.LU.operand(task.m, task.n, task.count()).block(0, first, task.m, cols),
            {vectors(task.pivots, diagonal, task.count()), first + cols, diagonal}, {}, queue);
    }
};

[[maybe_unused]] bool factor_by_kernel(const IntoArgs& task, const Fused& fused,
                                       const Queue& queue) {
    const Variant choice = variant_for(std::max(task.m, task.n), queue);
    if (choice == Variant::blocked ||
        takes_many_blocks({nullptr, task.m, task.n, task.m, task.count()}, queue))
        return false;
    if (task.m == task.n && task.n <= largest_small_order) {
        factor_in_registers(choice, task, fused, queue);
        return true;
    }
    if (choice == Variant::right_looking)
        return task.LU.given() &&
               factor_right_looking(task.m, task.n, PanelSteps{task, queue}, queue);
    const device::Occupancy wanted = occupancy_for(task.m, queue);
    if (fused.solves_afterwards())
        return kernels::solve_afterwards(task, fused, wanted.warps, queue);
    return (choice <= Variant::bordered && kernels::bordered_into(task, fused, queue)) ||
           kernels::left_looking_into(task, fused, wanted, queue);
}

/// Returns whether one kernel has done it all.
bool factor_on_chip([[maybe_unused]] const IntoArgs& task, [[maybe_unused]] const Fused& fused,
                    [[maybe_unused]] const Queue& queue) {
    bool done = false;
    run_step([&] { done = factor_by_kernel(task, fused, queue); }, [] {});
    return done;
}

void factor_into(const Operand<Scalar>& A, const Operand<Scalar>& LU, const Batch<int>& pivots,
                 int* info, const Queue& queue) {
    if (factor_on_chip(
            {View::of(A), View::of(LU), pivots.starts(), info, A.rows(), A.cols(), pivots.count},
            {}, queue))
        return;
    moves::factor_by_columns(
        A, LU, MagmaFull, queue, [&](Range members, const Batch<Scalar>& matrices) {
            factor({matrices, pivots.members(members), info + members.begin}, queue);
        });
}

void solve_into(magma_trans_t trans, const Operand<Scalar>& LU, const Pivots& pivots,
                const Operand<Scalar>& B, const Operand<Scalar>& X, const Queue& queue) {
    if (solve_on_chip(TrsmArgs::with_lu(trans, LU, pivots, RightSides::of(B, X)), queue)) return;
    moves::solve_by_columns(
        LU, MagmaFull, B, X, queue,
        [&](Range members, const Batch<Scalar>& factors, const Batch<Scalar>& sides) {
            solve({factors, trans}, pivots.of_members(members), sides, Skip{}, queue);
        });
}

/// By one kernel or a CPU's like of it, or else by finish(members, factors, pivots) for parts of
/// the batch, whose factors are in scratch memory.
template <class Finish>
void run_fused(const Operand<Scalar>& A, const Fused& fused, int* info, const Queue& queue,
               Finish finish) {
    const int n = A.rows();
    const int count = A.stored.count;
    const tuning::Parameter& where = fused.solves_afterwards() ? inverse_variant : fused_variant;
    const auto chosen =
        static_cast<FusedVariant>(where.choice(queue.device, std::max(n, fused.nrhs)));
    bool done = false;
    if (chosen == FusedVariant::on_chip) {
        run_step(
            [&] {
                done = factor_by_kernel({View::of(A), {}, {}, info, n, n, count}, fused, queue);
            },
            [&] { done = host_batches::fuse_lu(A, fused, info, queue); });
    }
    if (done) return where.took(chosen);
    where.took(FusedVariant::scratch);
    moves::for_each_part(count, Index{2} * n * (Index{n} + fused.nrhs), queue, [&](Range some) {
        const moves::ByColumns LU({{nullptr, n, n, n, some.size()}}, queue);
        const Scratch<int> memory((Index{n} + 1) * some.size(), queue);
        const Batch<int> pivots = vectors(spaced(memory.data() + some.size(), n), n, some.size());
        int* const codes = info != nullptr ? info + some.begin : memory.data();
        factor_into(A.members(some), {LU.batch()}, pivots, codes, queue);
        finish(some, LU.batch(), pivots);
        if (fused.X.given())
            moves::mark_failures(fused.X.operand(n, fused.nrhs, count).stored.members(some), codes,
                                 queue);
    });
}

/// With no right-hand side it still sets `info`.
void solve_fused(const Operand<Scalar>& A, const Operand<Scalar>& B, const Operand<Scalar>& X,
                 int* info, const Queue& queue) {
    if (X.stored.empty()) {
        const Scratch<Real> logarithms(A.stored.count, queue);
        return run_fused(A, {.determinants = {nullptr, logarithms.data()}}, info, queue,
                         [](auto...) {});
    }
    run_fused(A, {View::of(B), View::of(X), X.cols()}, info, queue,
              [&](Range some, const Batch<Scalar>& LU, const Batch<int>& pivots) {
                  solve_into(MagmaNoTrans, {LU}, pivots, B.members(some), X.members(some), queue);
              });
}

void invert_fused(const Operand<Scalar>& A, const Operand<Scalar>& X, int* info,
                  const Queue& queue) {
    run_fused(A, {{}, View::of(X), X.cols()}, info, queue,
              [&](Range some, const Batch<Scalar>& LU, const Batch<int>& pivots) {
                  const moves::ByColumns inverses(X.members(some), queue);
                  getri::invert({LU, pivots, inverses.batch()}, queue);
                  inverses.store();
              });
}

void multiply_pivots(const Operand<Scalar>& A, const Determinants<Scalar>& results, int* info,
                     const Queue& queue) {
    if (A.stored.empty()) {
        set_info(info, A.stored.count, 0, queue);
        return determinants::multiply_diagonals({A.stored, {}, results}, queue);
    }
    run_fused(A, {.determinants = results}, info, queue,
              [&](Range some, const Batch<Scalar>& LU, const Batch<int>& pivots) {
                  determinants::multiply_diagonals(
                      {LU, pivots, {results.signs + some.begin, results.logarithms + some.begin}},
                      queue);
              });
}

}  // namespace
}  // namespace tephra::z::getrf
