// Chooses the way in which a batch is factored.

#include "generated/geqrf_block_reflector.hpp"
#include "generated/geqrf_lanes.hpp"
#include "generated/util_moves.hpp"

namespace tephra::z::geqrf {
namespace {

/// On a GPU, and as far as the tables and the shape tell.
Variant way_for(int m, int n, int count, const Queue& queue) {
    if (n > 0 && n <= m / 2 && n <= narrow.number(queue.device, m)) return Variant::panel;
    const int order = std::max(m, n);
    const Variant chosen = variant_for(m, n, queue);
    const bool in_registers = chosen == Variant::smallsq || chosen == Variant::bordered;
    if (in_registers && order <= largest_small_order) return Variant::smallsq;
    if (chosen == Variant::bordered && order <= small::largest_bordered) return chosen;
    // A slab has whole columns, so more of those do not slow it.
    const bool is_short = chosen == Variant::blocked && variant_for(m, m, queue) != chosen;
    if (!in_registers && !is_short && chosen != Variant::slabs) return chosen;
    return count <= max_batch.number(queue.device, order) ? Variant::blocked : Variant::slabs;
}

/// By one kernel, if that way works on chip and can take the shape. Returns whether it did.
[[maybe_unused]] bool factor_on_chip(const GeqrfArgs& task, Variant way, const Queue& queue) {
    const int m = task.A.rows;
    if (way == Variant::smallsq || way == Variant::bordered) {
        small::factor(task, small_blocks.number(queue.device, std::max(m, task.A.cols)), queue);
    } else if (way == Variant::panel) {
        if (!kernels::factor_panel_on_chip(task, panel_shares(m, queue), queue))
            return factor_on_chip(task, Variant::slabs, queue);
    } else if (way != Variant::slabs ||
               !kernels::factor_by_slabs(task, occupancy_for(m, queue), queue)) {
        return false;
    }
    variant.took(way);
    return true;
}

/// Right-looking: `width` columns at a time are factored, and then meet the rest through gemm.
[[maybe_unused]] void factor_blocked(const GeqrfArgs& task, int width, const Queue& queue) {
    const Batch<Scalar>& A = task.A;
    const Reflections Q{task.factors(), task.taus, A.rows};
    for (int done = 0; done < Q.steps();) {
        const int m = A.rows - done;
        const int cols = std::min(width, Q.steps() - done);
        const GeqrfArgs panel{A.block(done, done, m, cols), task.taus.row_range(done, cols),
                              task.info};
        const PanelShares shares = panel_shares(m, queue);
        if (const int narrower = leaf.number(queue.device, m); cols > narrower) {
            factor_blocked(panel, narrower, queue);
        } else if (!kernels::factor_panel_on_chip(panel, shares, queue) &&
                   !kernels::factor_panel_in_place(panel, shares, queue)) {
            kernels::factor_unblocked(panel, queue);
        }
        if (const int rest = A.cols - done - cols; rest > 0)
            BlockReflector(Q.part(done, cols), queue)
                .apply(true, Q.V.from(done, done + cols), rest);
        done += cols;
    }
}

/// By columns, with no source.
[[maybe_unused]] void factor_in_memory(const GeqrfArgs& task, Variant way, const Queue& queue) {
    const Batch<Scalar>& A = task.A;
    const int width = BlockReflector::steps_for(A.rows, task.taus.rows, queue);
    const Index scratch = A.cols > leaf.number(queue.device, A.rows) || A.cols > A.rows
                              ? BlockReflector::scratch_for(A.rows, width, A.cols, A.count, queue)
                              : 1;
    if (way == Variant::unblocked || !can_take_scratch(queue, scratch * sizeof(Scalar))) {
        variant.took(Variant::unblocked);
        return kernels::factor_unblocked(task, queue);
    }
    variant.took(Variant::blocked);
    factor_blocked(task, width, queue);
}

/// Calls take(part) for parts of the batch that are stored by columns, and have no source.
template <class Take>
void by_columns(const GeqrfArgs& task, const Queue& queue, Take take) {
    const Batch<Scalar>& A = task.A;
    const auto operand = [&](const StridedBatch<Scalar>& view) {
        return view.operand(A.rows, A.cols, A.count);
    };
    const Operand<Scalar> factors = operand(task.factors());
    moves::factor_by_columns(
        task.source.given() ? operand(task.source) : factors, factors, MagmaFull, queue,
        [&](Range members, const Batch<Scalar>& matrices) {
            take(GeqrfArgs{matrices, task.taus.members(members), task.info + members.begin});
        });
}

}  // namespace

void factor(const GeqrfArgs& task, const Queue& queue) {
    const Batch<Scalar>& A = task.A;
    const auto by_kernels = [&] {
        const Variant way = way_for(A.rows, A.cols, A.count, queue);
        if (factor_on_chip(task, way, queue)) return;
        by_columns(task, queue, [&](const GeqrfArgs& part) { factor_in_memory(part, way, queue); });
    };
    run_step(by_kernels, [&] {
        if (host_qr::factor(task, queue)) return;
        by_columns(task, queue, suits_lapack(A.rows, A.cols, queue) ? by_lapack : by_loops);
    });
}

}  // namespace tephra::z::geqrf
