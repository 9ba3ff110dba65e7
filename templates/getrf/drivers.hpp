// Chooses the way in which a batch is factored or solved.

#include <algorithm>

#include "generated/cpu.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::getrf {
namespace {

/// Which kernel takes a square matrix of order n <= 32 that is pivoted, for any choice but
/// blocked.
Variant variant_in_registers(Variant choice, int n, bool solves) {
    using namespace smallsq;
    if (choice > Variant::two_rows) return Variant::noshfl;
    if (choice == Variant::tiny && (solves || n > tiny_largest)) return Variant::noshfl;
    if (choice == Variant::two_rows && (solves || n < two_rows_smallest || n > two_rows_largest))
        return Variant::noshfl;
    return choice;
}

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

/// LU by wide panels, each of which is applied to the rest of the matrix in one pass. One block
/// finishes the matrix as soon as so few rows remain that the table would choose that.
bool factor_right_looking(BlockedLU blocked, const Queue& queue) {
    const GetrfArgs& task = blocked.task;
    const Batch<Scalar>& A = task.A;
    const int diagonal = std::min(A.rows, A.cols);
    const int width = stride.number(queue.device, A.rows);
    if (!kernels::can_apply_panel(width, queue)) return false;
    variant.took(Variant::right_looking);

    int first = 0;
    const auto by_one_block = [&](int cols) {
        return factor_left_looking(task.part(first, cols), queue) != Progress::none;
    };
    for (; first < diagonal; first += width) {
        const Batch<Scalar> rest = task.part(first, A.cols - first).A;
        if (variant_for(rest.rows, queue) != Variant::right_looking && by_one_block(rest.cols))
            break;
        const Batch<Scalar> panel = rest.column_range(0, std::min(width, diagonal - first));
        const Batch<Scalar> right = rest.column_range(panel.cols, rest.cols - panel.cols);
        if (!by_one_block(panel.cols)) {
            blocked.multi_block = diagonal > blocked.leaf / 2 && can_take_scratch(queue);
            blocked.factor_columns(first, first + panel.cols);
        }
        if (!right.empty()) kernels::apply_panel(panel, first, task.pivots, right, queue);
    }
    // Each panel takes all the later swaps at once.
    for (int later = width; later <= first && later < diagonal; later += width)
        blocked.steps.swap_rows(A.column_range(later - width, width), later, diagonal);
    return true;
}

/// Whether a batch is too small to fill the device with a block for each panel.
bool is_short_batch(const Batch<Scalar>& A, const Queue& queue) {
    return A.count <= max_batch.number(queue.device, std::max(A.rows, A.cols));
}

/// The table's choice, or the first of the more general ones that takes this shape.
Progress factor_by_kernels(const GetrfArgs& task, const BlockedLU& blocked, const Queue& queue) {
    const Variant choice = variant_for(std::max(task.A.rows, task.A.cols), queue);
    const bool small = must_show_equal_rows(task.A.rows, task.A.cols);
    if (!small && is_short_batch(task.A, queue) && can_take_scratch(queue)) {
        variant.took("multi_block");
        factor_with_look_ahead(blocked);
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
    if (is_next(Variant::right_looking) && factor_right_looking(blocked, queue))
        return Progress::factored;
    variant.took(Variant::blocked);
    return Progress::none;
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

void solve(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B, Skip skip,
           const Queue& queue, const Product& product) {
    bool solved = B.empty();
    run_step([] {}, [&] { solved = solved || host_batches::solve_lu(LU, pivots, B, skip, queue); });
    if (solved) return;

    const int n = B.rows;
    const int leaf = triangle_leaf(
        is_short_batch(LU.stored, queue) ? native_triangle : triangle_width, n, queue);
    const Steps steps{queue, pivots, skip, product};
    if (n <= leaf) return steps.substitute(LU, Triangles::both, B);

    if (!LU.transposed()) steps.swap_rows(B, 0, n);
    solve_triangle(LU, Triangles::lower, B, leaf, steps);
    solve_triangle(LU, Triangles::upper, B, leaf, steps);
    if (LU.transposed()) steps.swap_rows(B, 0, n, /*undo=*/true);
}

}  // namespace tephra::z::getrf
