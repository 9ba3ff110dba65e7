// Panels and updates, each on one queue, in terms of kernels and products.

#include <algorithm>

#include "generated/blas_gemm_kernels.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::potrf {

void factor_step(const Panel& panel, kernels::Counter* counters, const Queue& queue) {
    const auto by_kernel = [&] {
        const int order = square.number(queue.device, panel.n + panel.rows_below);
        kernels::factor_panel(panel, counters, order, queue);
    };
    run_step(by_kernel, [&] { host::factor_panel(panel); });
}

void update_step(const Update& update, const Queue& queue) {
    const auto by_kernel = [&] {
        const Update first = update.part(0);
        const Update last = update.part(update.groups() - 1);
        const Index down = Index{update.group} * update.down;
        const auto L = pieces(update.L, down, 0);
        gemm::kernels::by_squares({.A = L,
                                   .B = L.transpose(),
                                   .C = pieces(update.C, down, Index{update.group} * update.across),
                                   .m = first.rows,
                                   .n = first.cols,
                                   .k = update.depth,
                                   .count = static_cast<int>(update.groups()),
                                   .alpha = MAGMA_Z_NEG_ONE,
                                   .beta = MAGMA_Z_ONE,
                                   .conjugates_b = true,
                                   .lower_only = true},
                                  {.order = square.number(queue.device, update.rows),
                                   .last = {first.rows - last.rows, first.cols - last.cols}},
                                  queue);
    };
    run_step(by_kernel, [&] { host::update(update); });
}

namespace {

int widest_leaf(const Task& task, int first, const Queue& queue) {
    return task.recnb > 0 ? task.recnb : leaf.number(queue.device, task.n - first);
}

/// The steps of one factorisation, on one queue.
struct Steps {
    const Task& task;
    const Multiplier* multiplier;  ///< null to leave the products to our own kernel too
    const Queue& queue;

    /// Takes the products of finished `inner` columns from later ones, on and below the diagonal.
    void update(Range cols, Range inner) const {
        if (cols.empty()) return;
        const View& A = task.A;
        Update update{A.from(cols.begin, cols.begin), A.from(cols.begin, inner.begin),
                      task.n - cols.begin, cols.size(), inner.size()};
        if (multiplier == nullptr) return update_step(update, queue);
        update.rows = update.cols;
        update.group = multiplier->triangle_order(cols.size(), queue);
        subtract({{cols.end, task.n}, cols, inner});
        for_each_rectangle(cols, update.group, [&](Range i, Range j, int count, int step) {
            subtract({i, j, inner, count, step});
        });
        multiplier->subtract_triangles(update, cols.begin, inner, task, queue);
    }

    void subtract(const Product& product) const {
        if (!product.rows.empty()) multiplier->subtract(task, product, queue);
    }
};

/// Factors panels, on one queue.
class Panels {
public:
    /// `info` is on the device, and is as in Panel.
    Panels(const Steps& steps, int* info, int earlier_columns = 0)
        : steps_(steps),
          info_(info),
          earlier_columns_(earlier_columns),
          counters_(kernels::counters_for(steps.task.n), steps.queue) {}

    /// Halves the columns until one kernel may take them. The rows before `first_row` are finished
    /// already: it is 0, or the end of a diagonal block that the host has factored.
    void factor(Range cols, int first_row = 0) const {
        const Task& task = steps_.task;
        const int widest = widest_leaf(task, cols.begin, steps_.queue);
        if (cols.size() <= widest) return factor_leaf(cols, first_row);

        const auto leaves = static_cast<int>(ceil_div(cols.size(), widest));
        const Range left{cols.begin, cols.begin + leaves / 2 * widest};
        const Range right{left.end, cols.end};
        factor(left, first_row);
        if (first_row == 0) {
            steps_.update(right, left);
        } else {
            steps_.subtract({{first_row, task.n}, right, left});
        }
        factor(right, first_row);
    }

private:
    void factor_leaf(Range cols, int first_row) const {
        const auto& [task, multiplier, queue] = steps_;
        const int first_below = std::max(cols.end, first_row);
        const Panel panel{.diagonal = task.A.from(cols.begin, cols.begin),
                          .n = cols.size(),
                          .factored = first_row != 0,
                          .below = task.A.from(first_below, cols.begin),
                          .rows_below = task.n - first_below,
                          .info = info_,
                          .earlier_columns = earlier_columns_ + cols.begin};
        factor_step(panel, counters_.data(), queue);
        if (multiplier != nullptr) multiplier->take(task, cols, queue);
    }

    Steps steps_;
    int* info_;
    int earlier_columns_;
    Scratch<kernels::Counter> counters_;
};

}  // namespace
}  // namespace tephra::z::potrf
