// Right-looking LU of a few large matrices. A panel's chain of pivots can use only part of the
// device, so the next panel is factored on a side queue while the last one updates all the rest.

#include "runtime/core/side_queue.hpp"

namespace tephra::z::getrf {
namespace {

[[maybe_unused]] void factor_with_look_ahead(BlockedLU bulk) {
    bulk.multi_block = true;
    const Queue& queue = bulk.steps.queue;
    const SideQueue side(queue);
    const BlockedLU ahead{bulk.task, bulk.leaf, bulk.steps.on(side.get()), bulk.multi_block};

    const Batch<Scalar>& A = bulk.task.A;
    const int diagonal = std::min(A.rows, A.cols);
    const auto panel_end = [&](int begin) {
        return begin +
               std::min(native_stride.number(queue.device, A.rows - begin), diagonal - begin);
    };

    ahead.factor_columns(0, panel_end(0));
    // The first columns of the factored panel, of the next one, and of the rest.
    for (int done = 0; done < diagonal; done = panel_end(done)) {
        const int next = panel_end(done);
        const int rest = panel_end(next);
        side.join();
        ahead.apply(done, next, A.column_range(next, rest - next));
        // A cluster needs whole multiprocessors side by side, which it finds before the bulk
        // starts.
        if (native_cluster.number(queue.device, A.rows - next) > 0) side.join();
        if (rest > next) ahead.factor_columns(next, rest);
        bulk.apply(done, next, A.column_range(rest, A.cols - rest));
        bulk.steps.swap_rows(A.column_range(0, done), done, next);
    }
}

}  // namespace
}  // namespace tephra::z::getrf
