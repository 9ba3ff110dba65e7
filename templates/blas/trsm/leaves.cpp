// The solves that need no halving of a triangle, and at which it stops. LU and Cholesky take them
// too.

#include <algorithm>
#include <climits>

#include "generated/blas_trsm.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra::z::trsm {

int leaf_order(int wanted, [[maybe_unused]] const Queue& queue) {
    int most = largest_small_order;
    run_step([&] { most = kernels::largest_in_slabs(queue); }, [] {});
    return std::min(wanted, most);
}

void solve_leaf(const TrsmArgs& task, [[maybe_unused]] int slab_warps,
                [[maybe_unused]] const Queue& queue) {
    const auto by_kernel = [&] {
        const Variant chosen = variant_for(task.n, queue);
        if (takes_packed<Scalar>(chosen, task.n)) {
            if (kernels::triangle_packed(task, queue)) return variant.took(chosen);
            variant.took(Variant::slabs);
        }
        if (takes_smallsq(chosen, task.n))
            return kernels::triangle_by_columns(task, small_blocks.number(queue.device, task.n),
                                                queue);
        kernels::triangle_by_slabs(task, slab_warps, takes_tiles(task, queue), queue);
    };
    run_step(by_kernel, [&] { solve_on_host(task); });
}

ManyBlocks many_blocks_for([[maybe_unused]] const TrsmArgs& task,
                           [[maybe_unused]] const Queue& queue) {
    ManyBlocks way = ManyBlocks::no;
    const auto on_device = [&] {
        if (task.n <= largest_small_order) return;
        const Index sides = Index{task.count} * task.cols;
        const int fewest = wide.number(queue.device, task.n);
        const bool is_wide = fewest > 0 && task.cols >= fewest;
        if (sides <= sweeps.number(queue.device, task.n)) {
            if (can_take_scratch(queue, kernels::scratch_for_sweeps(task)))
                way = ManyBlocks::sweeps;
            return;
        }
        const bool is_few = task.cols > 1 && sides <= squares.number(queue.device, task.n);
        if ((is_wide || is_few) && can_take_scratch(queue, kernels::scratch_for_squares(task)))
            way = ManyBlocks::squares;
    };
    run_step(on_device, [] {});
    return way;
}

void solve_by_many_blocks([[maybe_unused]] const TrsmArgs& task, [[maybe_unused]] ManyBlocks way,
                          [[maybe_unused]] const Queue& queue) {
    const auto by_kernels = [&] {
        variant_for(task.n, queue);  // for the log, which says that this gives way
        variant.took(way == ManyBlocks::sweeps ? "sweeps" : "squares");
        if (way == ManyBlocks::sweeps) return kernels::by_sweeps(task, queue);
        const int order = square.number(queue.device, static_cast<int>(std::min<Index>(
                                                          Index{task.count} * task.cols, INT_MAX)));
        if (task.factors == Factors::triangle)
            return kernels::triangle_by_squares(task, order, queue);
        kernels::triangle_by_squares(task.first_triangle(), order, queue);
        kernels::triangle_by_squares(task.second_triangle(), order, queue);
    };
    run_step(by_kernels, [] {});
}

}  // namespace tephra::z::trsm
