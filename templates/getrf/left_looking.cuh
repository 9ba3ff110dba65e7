// LU by one block for each matrix, a slab of columns at a time. A matrix that fits in one slab is
// read once and written once.
//
// Each slab is loaded, brought up to date from the slabs on its left, factored in shared memory and
// stored. Until the end, a stored slab's rows stay in the order in which its own swaps left them,
// so no swap is ever made in global memory.

#include "runtime/device/slab_lu.hpp"
#include "runtime/device/sweep.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::octet;
using Slab = device::Slab<Scalar>;

/// A thread's rows of a panel take 64 registers at most.
constexpr int most_panel_rows = sizeof(Scalar) == 16 ? 2 : 4;
constexpr int rows_per_warp = most_panel_rows * device::warp_size;
constexpr int most_warps = device::PivotBoard<Scalar>::most_warps;
constexpr int most_threads = most_warps * device::warp_size;

struct WholeStorage {
    Slab slab;
    device::SlabPivots<Scalar> pivots;

    TEPHRA_HOST_DEVICE WholeStorage(device::SharedArena& arena, int m, int n)
        : slab(arena.slab<Scalar>(m, n)), pivots(arena, lesser(m, n)) {}
};

/// Up to this height one warp holds a panel at two rows to a lane. A kernel that stops there needs
/// fewer registers, and more of its blocks fit.
constexpr int short_height = 2 * device::warp_size;
using ShortPanels = device::Panels<2, false>;
using AnyPanels = device::Panels<most_panel_rows, true>;

constexpr int registers_for(int panel_rows) {
    return std::min(128, 48 + panel_rows * octet * static_cast<int>(sizeof(Scalar)) / 4);
}

/// For a matrix that fits in one slab.
template <class Panels, int Registers>
TEPHRA_KERNEL(device::threads_that_fit(Registers), 1)
whole_kernel(Factoring task) {
    const Index member = device::block();
    const Matrix<Scalar> a = task.A[member];
    const int m = task.A.rows;
    const int n = task.A.cols;
    auto arena = device::SharedArena::of_block();
    const WholeStorage shared(arena, m, n);
    const Slab x = shared.slab.spare_column();
    device::PivotLog log(task.pivots[member], task.first);

    device::start_load(shared.slab, a, m, n);
    if (task.solves()) device::start_load(x, task.b[member], m, 1);
    device::await_loads();
    device::factor_slab<Panels>(shared.slab, m, 0, n, task.solves(), shared.pivots, log);
    device::store(a, shared.slab, m, n);
    log.report(task.info[member]);

    if (!task.solves() || device::any_in_block(log.singular())) return;
    device::sweep(shared.slab.reversed(n), n, false, x.upside_down(n));
    device::store(task.b[member], x, n, 1);
}

struct SlabsStorage {
    Slab slab;
    device::SlabPivots<Scalar> pivots;
    Slab stage;

    TEPHRA_HOST_DEVICE SlabsStorage(device::SharedArena& arena, int m, int n, int width)
        : slab(arena.slab<Scalar>(m, width)),
          pivots(arena, lesser(m, n)),
          stage(device::triangle_stage<Scalar>(arena)) {}
};

/// Where the slabs start and end. If one must be narrower it is the first, which is read back most.
struct Slabs {
    int width;
    int missing;  ///< from the first

    static Slabs covering(int n, int width) {
        return {width, (width - round_up(n % width, octet)) % width};
    }

    /// The columns from this one to the end of its slab.
    [[nodiscard]] TEPHRA_DEVICE int left_in(int column) const {
        return width - (column % width + missing) % width;
    }

    [[nodiscard]] TEPHRA_DEVICE int start_of(int column) const {
        return greater(column - (width - left_in(column)), 0);
    }
};

/// The swaps that have been made so far, in groups of one slab.
struct EarlierSwaps {
    device::SlabPivots<Scalar> pivots;
    Slabs slabs;
    int end;

    [[nodiscard]] TEPHRA_DEVICE int left_in_group(int first) const { return slabs.left_in(first); }

    TEPHRA_DEVICE void apply(int first, Slab column) const {
        if (first == slabs.start_of(first))
            pivots.swap(column, first, lesser(first + slabs.left_in(first), end));
    }
};

/// Gives each slab's part of L the swaps of the slabs after it. The latest are likeliest to be in
/// the cache, and go first.
TEPHRA_DEVICE void swap_stored_slabs(Matrix<Scalar> a, int m, int steps, Slabs slabs,
                                     const SlabsStorage& shared) {
    for (int later = slabs.start_of(steps - 1); later > 0; later -= slabs.width) {
        const int width = lesser(slabs.width, later);
        const Matrix<Scalar> below = a.from(later, later - width);
        device::start_load(shared.slab.from(later, 0), below, m - later, width);
        device::await_loads();
        for (int j = device::thread(); j < width; j += device::thread_count())
            shared.pivots.swap(shared.slab.from(0, j), later, steps);
        device::sync_block();
        device::store(below, shared.slab.from(later, 0), m - later, width);
        device::sync_block();
    }
}

TEPHRA_KERNEL(most_threads, 1)
slabs_kernel(Factoring task, Slabs slabs) {
    const Index member = device::block();
    const Matrix<Scalar> a = task.A[member];
    const int m = task.A.rows;
    const int n = task.A.cols;
    auto arena = device::SharedArena::of_block();
    const SlabsStorage shared(arena, m, n, slabs.width);
    device::PivotLog log(task.pivots[member], task.first);

    for (int begin = 0, cols = 0; begin < n; begin += cols) {
        cols = lesser(slabs.left_in(begin), n - begin);
        device::start_load(shared.slab, a.from(0, begin), m, cols);
        if (begin == 0) {
            device::await_loads();
        } else {
            const int done = lesser(begin, m);
            device::substitute(device::Trapezoid<Matrix<Scalar>>{a, m, done, true}, shared.slab,
                               cols, shared.stage, EarlierSwaps{shared.pivots, slabs, done});
        }
        device::factor_slab<AnyPanels>(shared.slab, m, begin, cols, false, shared.pivots, log);
        device::store(a.from(0, begin), shared.slab, m, cols);
        device::sync_block();
    }
    swap_stored_slabs(a, m, lesser(m, n), slabs, shared);
    log.report(task.info[member]);
}

}  // namespace

Progress factor_left_looking(const Factoring& task, const Queue& queue) {
    using device::SharedArena;
    const int m = task.A.rows;
    const int n = task.A.cols;
    const int least_warps = static_cast<int>(ceil_div(m, rows_per_warp));
    if (least_warps > most_warps) return Progress::none;
    const int threads = std::max(least_warps, warps.number(queue.device, m)) * device::warp_size;
    const auto launch_with = [&](std::size_t bytes) {
        return device::Launch{.blocks = task.A.count, .threads = threads, .shared_bytes = bytes};
    };

    for (int sharing = blocks.number(queue.device, m); sharing > 0; --sharing) {
        const std::size_t budget = device::shared_budget(queue, sharing);
        if (n < device::beyond_shared_memory &&
            SharedArena::bytes_for<WholeStorage>(m, n) <= budget) {
            const device::Launch launch = launch_with(SharedArena::bytes_for<WholeStorage>(m, n));
            if (m <= short_height) {
                device::launch<whole_kernel<ShortPanels, registers_for(2)>>(queue, launch, task);
            } else {
                device::launch<whole_kernel<AnyPanels, registers_for(most_panel_rows)>>(
                    queue, launch, task);
            }
            return Progress::complete;
        }
        const auto bytes = [&](int width) {
            return SharedArena::bytes_for<SlabsStorage>(m, n, width);
        };
        const int width = device::even_width(n, [&](int w) { return bytes(w) <= budget; });
        if (width > 0) {
            device::launch<slabs_kernel>(queue, launch_with(bytes(width)), task,
                                         Slabs::covering(n, width));
            return Progress::factored;
        }
    }
    return Progress::none;
}

}  // namespace tephra::z::getrf::kernels
