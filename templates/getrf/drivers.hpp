// The algorithms, written once for both back ends.

#include <algorithm>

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
        run_step([&] { kernels::factor_panel(panel, first, pivots, info, queue); },
                 [&] { host::factor_panel(panel, first, pivots, info); });
    }

    void swap_rows(const Batch<Scalar>& B, int begin, int end, bool undo = false) const {
        const Swaps swaps{pivots, begin, end, undo};
        run_step([&] { kernels::swap_rows(B, swaps, skip, queue); },
                 [&] { host::swap_rows(B, swaps, skip); });
    }

    void substitute(const Operand<Scalar>& LU, Triangles triangles, const Batch<Scalar>& B) const {
        run_step([&] { kernels::substitute(LU, triangles, pivots, B, skip, queue); },
                 [&] { host::substitute(LU, triangles, pivots, B, skip); });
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

/// Runs the table's choice of kernel for a small square matrix, if it has one that fits.
bool factor_in_registers(const Batch<Scalar>& A, const Batch<int>& pivots, int* info,
                         const Queue& queue) {
    const int n = A.cols;
    bool done = false;
    const auto launch = [&](auto kernel, int smallest, int largest) {
        done = A.rows == n && n >= smallest && n <= largest;
        if (done) kernel(A, pivots, info, queue);
    };
    const auto launch_choice = [&] {
        using namespace smallsq;
        switch (static_cast<Variant>(variant.choice(queue.device, std::max(A.rows, n)))) {
            case Variant::blocked: return;
            case Variant::shfl: return launch(getrf_shfl, 1, largest_order);
            case Variant::noshfl: return launch(getrf_noshfl, 1, largest_order);
            case Variant::two_rows:
                return launch(getrf_two_rows, two_rows_smallest, two_rows_largest);
        }
    };
    run_step(launch_choice, [] {});
    return done;
}

void factor(const Batch<Scalar>& A, const Batch<int>& pivots, int* info, const Queue& queue) {
    if (A.empty()) return set_info(info, A.count, 0, queue);
    if (factor_in_registers(A, pivots, info, queue)) return;
    const int leaf = panel_width.number(queue.device, std::max(A.rows, A.cols));
    BlockedLU{A, info, leaf, {queue, pivots, Skip{}}}.run();
}

void solve(const Operand<Scalar>& LU, const Batch<int>& pivots, const Batch<Scalar>& B, Skip skip,
           const Queue& queue) {
    if (B.empty()) return;
    const int n = B.rows;
    const int leaf = triangle_width.number(queue.device, n);
    const Steps steps{queue, pivots, skip};
    if (n <= leaf) return steps.substitute(LU, Triangles::both, B);

    if (!LU.transposed()) steps.swap_rows(B, 0, n);
    solve_triangle(LU, Triangles::lower, B, leaf, steps);
    solve_triangle(LU, Triangles::upper, B, leaf, steps);
    if (LU.transposed()) steps.swap_rows(B, 0, n, /*undo=*/true);
}

}  // namespace
}  // namespace tephra::z::getrf
