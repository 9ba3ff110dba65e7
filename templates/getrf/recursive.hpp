// LU and triangular solves by recursive halving, written once for both back ends. They take any
// size.

#include <algorithm>
#include <climits>

namespace tephra::z::getrf {
namespace {

/// Where to split n > leaf: near the middle, after a whole number of leaves.
int split(int n, int leaf) {
    return static_cast<int>(ceil_div(n, leaf) / 2 * leaf);
}

Variant variant_for(int size, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, size));
}

[[maybe_unused]] Progress factor_left_looking(const GetrfArgs& task, const Queue& queue) {
    return kernels::factor_left_looking(task, occupancy_for(task.A.rows, queue), queue);
}

/// The order at which a solve stops splitting: the table's, or as many rows as a kernel can hold.
int triangle_leaf(const tuning::Parameter& parameter, int n, const Queue& queue) {
    int leaf = parameter.number(queue.device, n);
    run_step([&] { leaf = std::min(leaf, kernels::largest_solve(queue)); }, [] {});
    return leaf;
}

[[maybe_unused]] bool takes_lane_per_column(const Batch<Scalar>& B, const Queue& queue) {
    if (B.rows > widest_leaf) return false;
    const int fewest = min_columns.number(queue.device, B.rows);
    return fewest > 0 && B.cols >= fewest;
}

/// The steps, on one queue and for the members that are not skipped.
struct Steps {
    const Queue& queue;
    Pivots pivots;
    Skip skip;
    const Product& product;

    [[nodiscard]] Steps on(const Queue& other) const { return {other, pivots, skip, product}; }

    void factor_panel(const GetrfArgs& panel) const {
        run_step([&] { kernels::factor_panel(panel, queue); }, [&] { cpu::factor_panel(panel); });
    }

    /// A wider panel, if a kernel can hold it.
    [[nodiscard]] bool factor_on_chip(const GetrfArgs& panel) const {
        Progress progress = Progress::none;
        const auto by_kernel = [&] {
            if (variant_for(panel.A.rows, queue) != Variant::right_looking)
                progress = factor_left_looking(panel, queue);
            if (progress != Progress::none) return;
            if (pivots.given()) {
                const int most_rows = native_rows.number(queue.device, panel.A.rows);
                progress = kernels::factor_multi_block(panel, most_rows, queue);
            } else {
                const device::Occupancy for_square = occupancy_for(panel.A.cols, queue);
                progress = kernels::factor_multi_block_nopiv(panel, for_square, queue);
            }
        };
        run_step(by_kernel, [] {});
        return progress != Progress::none;
    }

    void swap_rows(const Batch<Scalar>& B, int begin, int end, bool undo = false) const {
        if (!pivots.given() || B.empty()) return;
        const Swaps swaps{pivots, begin, end, undo};
        run_step([&] { kernels::swap_rows(B, swaps, skip, queue); },
                 [&] { host::swap_rows(B, swaps, skip); });
    }

    void substitute(const Operand<Scalar>& LU, Triangles triangles, const Batch<Scalar>& B) const {
        const auto by_kernel = [&] {
            if (triangles == Triangles::both && takes_lane_per_column(B, queue))
                return kernels::solve_by_columns(LU, pivots, B, skip,
                                                 column_blocks.number(queue.device, B.rows), queue);
            const auto entries = static_cast<int>(std::min<Index>(Index{B.rows} * B.cols, INT_MAX));
            if (B.rows <= widest_leaf && static_cast<SolveVariant>(solve_variant.choice(
                                             queue.device, entries)) == SolveVariant::registers)
                return kernels::substitute(LU, triangles, pivots, B, skip, queue);
            kernels::solve_in_shared(LU, triangles, pivots, B, skip,
                                     solve_warps.number(queue.device, B.rows), queue);
        };
        run_step(by_kernel, [&] { host::substitute(LU, triangles, pivots, B, skip); });
    }

    void update(const Operand<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C) const {
        if (C.empty()) return;
        if (product) return product(A, B, C, queue);
        const auto by_kernel = [&] {
            if (A.transposed() || !kernels::update_by_tiles(A.stored, B, C, skip, queue))
                kernels::update(A, B, C, skip, queue);
        };
        run_step(by_kernel, [&] { host::update(A, B, C, skip); });
    }
};

/// Overwrites B with T^-1 B, where T is one triangle of op(LU).
void solve_triangle(const Operand<Scalar>& LU, Triangles triangle, const Batch<Scalar>& B, int leaf,
                    const Steps& steps) {
    const int n = B.rows;
    if (n <= leaf) return steps.substitute(LU, triangle, B);

    struct Half {
        int start, size;
    };
    Half early{0, split(n, leaf)};
    Half late{early.size, n - early.size};
    if (triangle == Triangles::upper) std::swap(early, late);

    const auto block = [&](Half i, Half j) { return LU.block(i.start, j.start, i.size, j.size); };
    const auto rows = [&](Half i) { return B.row_range(i.start, i.size); };
    solve_triangle(block(early, early), triangle, rows(early), leaf, steps);
    steps.update(block(late, early), rows(early), rows(late));
    solve_triangle(block(late, late), triangle, rows(late), leaf, steps);
}

/// LU by recursive halving of the columns, as in LAPACK's getrf2.
struct BlockedLU {
    GetrfArgs task;
    int leaf;
    Steps steps;

    /// Whether many blocks share each panel that is wider than a leaf. That takes scratch memory.
    bool multi_block = false;

    void run() const {
        const int diagonal = std::min(task.A.rows, task.A.cols);
        factor_columns(0, diagonal);
        apply(0, diagonal, task.A.column_range(diagonal, task.A.cols - diagonal));
    }

    /// Factors the columns from `begin` up to `end`, to which all earlier ones have been applied.
    void factor_columns(int begin, int end) const {
        const GetrfArgs panel = task.part(begin, end - begin);
        const int widest = multi_block ? native_width.number(steps.queue.device, panel.A.rows) : 0;
        if (end - begin <= widest && steps.factor_on_chip(panel)) return;
        if (end - begin <= leaf) return steps.factor_panel(panel);

        const int middle = begin + split(end - begin, leaf);
        factor_columns(begin, middle);
        apply(begin, middle, task.A.column_range(middle, end - middle));
        factor_columns(middle, end);
        steps.swap_rows(task.A.column_range(begin, middle - begin), middle, end);
    }

    /// Applies the factored columns from `begin` up to `end` to some whole columns on their right.
    void apply(int begin, int end, const Batch<Scalar>& right) const {
        if (right.empty()) return;
        const Batch<Scalar>& A = task.A;
        const int width = end - begin;
        const int below = A.rows - end;
        const Batch<Scalar> U = right.row_range(begin, width);
        steps.swap_rows(right, begin, end);
        solve_triangle(
            {A.block(begin, begin, width, width)}, Triangles::lower, U,
            multi_block ? triangle_leaf(native_triangle, A.rows - begin, steps.queue) : leaf,
            steps);
        steps.update({A.block(end, begin, below, width)}, U, right.row_range(end, below));
    }
};

}  // namespace
}  // namespace tephra::z::getrf
