// The steps at which halving a triangle stops. LU takes them too.

#include <algorithm>

#include "generated/blas_trsm.hpp"

namespace tephra::z::trsm {

int leaf_order(int wanted, [[maybe_unused]] const Queue& queue) {
    int most = largest_small_order;
    run_step([&] { most = kernels::largest_in_slabs(queue); }, [] {});
    return std::min(wanted, most);
}

void solve_leaf(const TrsmArgs& task, [[maybe_unused]] int slab_warps,
                [[maybe_unused]] const Queue& queue) {
    const auto by_kernel = [&] {
        if (takes_smallsq(variant_for(task.n, queue), task.n))
            return kernels::triangle_by_columns(task, small_blocks.number(queue.device, task.n),
                                                queue);
        kernels::triangle_by_slabs(task, slab_warps, takes_tiles(task, queue), queue);
    };
    run_step(by_kernel, [&] { solve_on_host(task); });
}

}  // namespace tephra::z::trsm
