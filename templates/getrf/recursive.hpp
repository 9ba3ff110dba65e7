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

/// The steps, on one queue and for the members that are not skipped.
struct Steps {
    const Queue& queue;
    Batch<int> pivots;
    Skip skip;

    void factor_panel(const Batch<Scalar>& panel, int first, int* info) const {
        run_step([&] { kernels::factor_panel({panel, pivots, info, first}, queue); },
                 [&] { host::factor_panel(panel, first, pivots, info); });
    }

    void swap_rows(const Batch<Scalar>& B, int begin, int end, bool undo = false) const {
        const Swaps swaps{pivots, begin, end, undo};
        run_step([&] { kernels::swap_rows(B, swaps, skip, queue); },
                 [&] { host::swap_rows(B, swaps, skip); });
    }

    void substitute(const Operand<Scalar>& LU, Triangles triangles, const Batch<Scalar>& B) const {
        const auto by_kernel = [&] {
            const auto entries = static_cast<int>(std::min<Index>(Index{B.rows} * B.cols, INT_MAX));
            if (B.rows <= widest_leaf &&
                static_cast<Solver>(solver.choice(queue.device, entries)) == Solver::registers)
                return kernels::substitute(LU, triangles, pivots, B, skip, queue);
            kernels::solve_in_shared(LU, triangles, pivots, B, skip, queue);
        };
        run_step(by_kernel, [&] { host::substitute(LU, triangles, pivots, B, skip); });
    }

    void update(const Operand<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C) const {
        if (C.empty()) return;
        run_step([&] { kernels::update(A, B, C, skip, queue); },
                 [&] { host::update(A, B, C, skip); });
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
    Batch<Scalar> A;
    int* info;
    int leaf;
    Steps steps;

    void run() const {
        const int diagonal = std::min(A.rows, A.cols);
        factor_columns(0, diagonal);
        if (A.cols > diagonal) apply(0, diagonal, A.cols);
    }

    /// Factors the columns from `begin` up to `end`, to which all earlier ones have been applied.
    void factor_columns(int begin, int end) const {
        if (end - begin <= leaf) {
            return steps.factor_panel(A.block(begin, begin, A.rows - begin, end - begin), begin,
                                      info);
        }
        const int middle = begin + split(end - begin, leaf);
        factor_columns(begin, middle);
        apply(begin, middle, end);
        factor_columns(middle, end);
        steps.swap_rows(A.column_range(begin, middle - begin), middle, end);
    }

    /// Applies the factored columns from `begin` up to `middle` to those from there up to `end`.
    void apply(int begin, int middle, int end) const {
        const int width = middle - begin;
        const int below = A.rows - middle;
        const Batch<Scalar> right = A.column_range(middle, end - middle);
        const Batch<Scalar> U = right.row_range(begin, width);
        steps.swap_rows(right, begin, middle);
        solve_triangle({A.block(begin, begin, width, width)}, Triangles::lower, U, leaf, steps);
        steps.update({A.block(middle, begin, below, width)}, U, right.row_range(middle, below));
    }
};

}  // namespace
}  // namespace tephra::z::getrf
