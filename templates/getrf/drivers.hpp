// Chooses the way in which a batch is factored or solved.

#include <algorithm>
#include <climits>

#include "generated/cpu.hpp"

namespace tephra::z::getrf {
namespace {

/// By a kernel for small square matrices.
Progress factor_in_registers(Variant choice, const GetrfArgs& task, const Queue& queue) {
    using namespace smallsq;
    const int n = task.A.cols;
    if (task.A.rows != n || n > largest_small_order) return Progress::none;
    const Variant way = variant_in_registers(choice, n, task.solves());
    if (way != Variant::tiny && !task.pivots.given()) {
        variant.took("nopiv");
        (task.solves() ? gesv_nopiv : getrf_nopiv)(task, queue);
        return Progress::complete;
    }
    variant.took(way);
    switch (way) {
        case Variant::tiny: getrf_tiny(task, queue); break;
        case Variant::two_rows: getrf_two_rows(task, queue); break;
        case Variant::shfl: (task.solves() ? gesv_shfl : getrf_shfl)(task, queue); break;
        default: (task.solves() ? gesv_noshfl : getrf_noshfl)(task, queue);
    }
    return Progress::complete;
}

/// For factor_right_looking.
struct PanelSteps {
    const BlockedLU& blocked;
    const GetrfArgs& task = blocked.task;
    const Queue& queue = blocked.steps.queue;
    int diagonal = std::min(task.A.rows, task.A.cols);

    [[nodiscard]] bool by_one_block(int first, int cols) const {
        return factor_left_looking(task.part(first, cols), queue) != Progress::none;
    }

    [[nodiscard]] bool by_halves(int first, int cols) const {
        BlockedLU tall = blocked;
        tall.multi_block = diagonal > blocked.leaf / 2 && can_take_scratch(queue);
        tall.factor_columns(first, first + cols);
        return true;
    }

    void apply(int first, int cols) const {
        const Batch<Scalar> rest = task.part(first, task.A.cols - first).A;
        kernels::apply_panel(rest.column_range(0, cols), first, task.pivots,
                             rest.column_range(cols, rest.cols - cols), queue);
    }

    void swap(int first, int cols) const {
        blocked.steps.swap_rows(task.A.column_range(first, cols), first + cols, diagonal);
    }
};

/// Without pivoting, one launch finishes some rows and columns. A product takes them from the rest.
[[maybe_unused]] void factor_by_squares(BlockedLU blocked) {
    const GetrfArgs& task = blocked.task;
    const Queue& queue = blocked.steps.queue;
    const int diagonal = std::min(task.A.rows, task.A.cols);
    for (int first = 0, steps = 0; first < diagonal; first += steps) {
        const GetrfArgs rest = task.part(first, task.A.cols - first);
        steps = std::min(nopiv_stride.number(queue.device, diagonal - first), diagonal - first);
        kernels::factor_by_squares(
            rest, steps,
            nopiv_square.number(
                queue.device,
                static_cast<int>(std::min<Index>(Index{diagonal - first} * task.A.count, INT_MAX))),
            queue);
        const int below = rest.A.rows - steps;
        const int right = rest.A.cols - steps;
        if (below == 0 || right == 0) return;
        blocked.steps.update({rest.A.block(steps, 0, below, steps)},
                             rest.A.block(0, steps, steps, right),
                             rest.A.block(steps, steps, below, right));
    }
}

/// The table's choice, or the first of the more general ones that takes this shape.
Progress factor_by_kernels(const GetrfArgs& task, const BlockedLU& blocked, const Queue& queue) {
    const Variant choice = variant_for(std::max(task.A.rows, task.A.cols), queue);
    if (task.pivoting() ? takes_many_blocks(task.A, queue) : takes_squares(task.A, queue)) {
        variant.took(task.pivoting() ? "multi_block" : "squares");
        (task.pivoting() ? factor_with_look_ahead : factor_by_squares)(blocked);
        return Progress::factored;
    }
    Progress progress = Progress::none;
    const auto is_next = [&](Variant one) { return choice != Variant::blocked && choice <= one; };
    const auto succeeds = [&](Variant way, auto kernel) {
        if (is_next(way)) progress = kernel(task, queue);
        if (progress != Progress::none) variant.took(way);
        return progress != Progress::none;
    };
    if (choice != Variant::blocked) progress = factor_in_registers(choice, task, queue);
    if (progress != Progress::none || succeeds(Variant::bordered, kernels::factor_bordered) ||
        succeeds(Variant::left_looking, factor_left_looking))
        return progress;
    if (is_next(Variant::right_looking) &&
        factor_right_looking(task.A.rows, task.A.cols, PanelSteps{blocked}, queue)) {
        variant.took(Variant::right_looking);
        return Progress::factored;
    }
    variant.took(Variant::blocked);
    return Progress::none;
}

/// The order at which a solve stops halving its triangles.
int solve_leaf_order(int n, int count, const Queue& queue) {
    const bool few = is_short_batch({nullptr, n, n, n, count}, queue);
    return trsm::leaf_order((few ? native_triangle : triangle_width).number(queue.device, n),
                            queue);
}

[[maybe_unused]] void solve_by_kernel(const TrsmArgs& task, const Queue& queue) {
    const int n = task.n;
    if (n <= largest_small_order) {
        const int fewest = min_columns.number(queue.device, n);
        if (fewest > 0 && task.cols >= fewest)
            return trsm::kernels::lu_by_columns(task, column_blocks.number(queue.device, n), queue);
        const auto entries = static_cast<int>(std::min<Index>(Index{n} * task.cols, INT_MAX));
        if (static_cast<SolveVariant>(solve_variant.choice(queue.device, entries)) ==
            SolveVariant::registers)
            return trsm::kernels::lu_by_rows(task, queue);
    }
    trsm::kernels::lu_by_slabs(task, solve_warps.number(queue.device, n),
                               trsm::takes_tiles(task, queue), queue);
}

}  // namespace

Progress factor(const GetrfArgs& task, const Queue& queue, const Product& product) {
    const Batch<Scalar>& A = task.A;
    if (A.empty()) {
        if (task.earlier_steps == 0) set_info(task.info, A.count, 0, queue);
        return Progress::complete;
    }
    const int leaf = must_show_equal_rows(A.rows, A.cols)
                         ? widest_leaf
                         : panel_width.number(queue.device, std::max(A.rows, A.cols));
    const BlockedLU blocked{task, leaf, {queue, task.pivots, Skip{}, product}};
    Progress progress = Progress::none;
    const auto by_vectors = [&] {
        if (host_batches::factor_lu(task, queue)) progress = Progress::complete;
    };
    run_step([&] { progress = factor_by_kernels(task, blocked, queue); }, by_vectors);
    if (progress != Progress::none) return progress;
    blocked.run();
    return Progress::factored;
}

bool solve_on_chip([[maybe_unused]] const TrsmArgs& task, [[maybe_unused]] const Queue& queue) {
    bool fits = false;
    const auto by_kernel = [&] {
        const trsm::ManyBlocks way = trsm::many_blocks_for(task, queue);
        if (way != trsm::ManyBlocks::no) {
            fits = way == trsm::ManyBlocks::sweeps;
            if (fits) trsm::solve_by_many_blocks(task, way, queue);
            return;
        }
        fits = task.n <= solve_leaf_order(task.n, task.count, queue);
        if (fits) solve_by_kernel(task, queue);
    };
    run_step(by_kernel, [] {});
    return fits;
}

void solve(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B, Skip skip,
           const Queue& queue, const Product& product) {
    const auto task =
        TrsmArgs::with_lu(LU.trans, {LU.stored}, pivots, RightSides::of({B}, {B}, skip));
    bool solved = B.empty() || solve_on_chip(task, queue);
    run_step([] {}, [&] { solved = solved || host_batches::solve_lu(LU, pivots, B, skip, queue); });
    if (solved) return;

    const Steps steps{queue, pivots, skip, product};
    if (!LU.transposed()) steps.swap_rows(B, 0, B.rows);
    if (trsm::many_blocks_for(task, queue) == trsm::ManyBlocks::squares) {
        trsm::solve_by_many_blocks(task, trsm::ManyBlocks::squares, queue);
    } else {
        const int leaf = solve_leaf_order(B.rows, B.count, queue);
        steps.solve(LU, MagmaLower, B, leaf);
        steps.solve(LU, MagmaUpper, B, leaf);
    }
    if (LU.transposed()) steps.swap_rows(B, 0, B.rows, /*undo=*/true);
}

}  // namespace tephra::z::getrf
