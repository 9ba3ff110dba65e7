// LU by recursive halving, written once for both back ends. It takes any size.

#include <algorithm>
#include <climits>

namespace tephra::z::getrf {
namespace {

/// Where to split n > leaf: near the middle, after a whole number of leaves.
int split(int n, int leaf) {
    return static_cast<int>(ceil_div(n, leaf) / 2 * leaf);
}

[[maybe_unused]] Progress factor_left_looking(const GetrfArgs& task, const Queue& queue) {
    return kernels::factor_left_looking(task, occupancy_for(task.A.rows, queue), queue);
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
        const int m = panel.A.rows;
        const auto by_one_block = [&] {
            return variant_for(m, queue) != Variant::right_looking &&
                   factor_left_looking(panel, queue) != Progress::none;
        };
        bool done = false;
        const auto by_kernel = [&] {
            if (!pivots.given()) {
                done = by_one_block() ||
                       kernels::factor_multi_block_nopiv(panel, occupancy_for(panel.A.cols, queue),
                                                         queue) != Progress::none;
                return;
            }
            // A long batch fills the device anyway, and is fastest with the fewest blocks.
            const bool is_short = is_short_batch(panel.A, queue);
            const int most_rows = is_short ? native_rows.number(queue.device, m) : INT_MAX;
            const int most_blocks = is_short ? native_cluster.number(queue.device, m) : 0;
            done = kernels::factor_in_clusters(panel, most_rows, most_blocks, queue);
            if (done) return;
            if (most_blocks > 0) native_cluster.took("0");
            done = by_one_block() || kernels::factor_multi_block(panel, most_rows, queue);
        };
        run_step(by_kernel, [] {});
        return done;
    }

    void swap_rows(const Batch<Scalar>& B, int begin, int end, bool undo = false) const {
        if (!pivots.given() || B.empty()) return;
        const Swaps swaps{pivots, begin, end, undo};
        run_step([&] { kernels::swap_rows({B}, swaps, skip, queue); },
                 [&] { host::swap_rows(B, swaps, skip); });
    }

    void update(const Operand<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C) const {
        if (C.empty()) return;
        if (product) return product(A, B, C, queue);
        const auto by_kernel = [&] {
            using View = StridedBatch<Scalar>;
            gemm::kernels::by_squares(
                {View::of(A), View::of({B}), View::of({C}), C.rows, C.cols, B.rows, C.count,
                 MAGMA_Z_NEG_ONE, MAGMA_Z_ONE, A.trans == MagmaConjTrans},
                {gemm::square.number(queue.device, std::max(C.rows, C.cols)), skip}, queue);
        };
        run_step(by_kernel, [&] { host::update(A, B, C, skip); });
    }

    /// Overwrites B with T^-1 B, where T is that triangle of op(LU). Halving stops at order `leaf`.
    void solve(const Operand<Scalar>& LU, magma_uplo_t triangle, const Batch<Scalar>& B,
               int leaf) const {
        const bool lower = triangle == MagmaLower;
        const TrsmArgs both =
            TrsmArgs::with_lu(LU.trans, {LU.stored}, {}, RightSides::of({B}, {B}, skip));
        const TrsmArgs task = lower ? both.first_triangle() : both.second_triangle();
        const auto solve_part = [&](Range rows) {
            trsm::solve_leaf(task.part(rows), solve_warps.number(queue.device, rows.size()), queue);
        };
        const auto update_part = [&](Range early, Range late) {
            const int known = lower ? early.begin : B.rows - early.end;
            const int rest = lower ? late.begin : B.rows - late.end;
            update(LU.block(rest, known, late.size(), early.size()),
                   B.row_range(known, early.size()), B.row_range(rest, late.size()));
        };
        leaf = trsm::leaf_order(leaf, queue);
        trsm::by_halves({0, B.rows}, leaf, leaf, solve_part, update_part);
    }
};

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
        steps.solve(
            {A.block(begin, begin, width, width)}, MagmaLower, U,
            multi_block ? native_triangle.number(steps.queue.device, A.rows - begin) : leaf);
        steps.update({A.block(end, begin, below, width)}, U, right.row_range(end, below));
    }
};

}  // namespace
}  // namespace tephra::z::getrf
