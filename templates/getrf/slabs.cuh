// LU of a matrix by one block, a slab of columns at a time. A matrix that fits in one slab is
// read once and written once.
//
// Each slab is loaded, brought up to date from the slabs on its left, factored in shared memory and
// stored. Until the end, a stored slab's rows stay in the order in which its own swaps left them,
// so no swap is ever made in global memory.

#include "templates/device/lu/slab_lu.hpp"
#include "templates/device/lu/slab_transfer.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::ib;
using SharedTile = device::SharedTile<Scalar>;

/// A thread's rows of a panel take 64 registers at most.
constexpr int most_panel_rows = sizeof(Scalar) == 16 ? 2 : 4;
constexpr int rows_per_warp = most_panel_rows * device::warp_size;
constexpr int most_warps = device::PivotBoard<Scalar>::most_warps;
constexpr int most_threads = most_warps * device::warp_size;

using AnyPanels = device::SpeculativePanels<most_panel_rows>;

/// Up to this height one warp holds a panel at two rows to a lane. A kernel that stops there needs
/// fewer registers, and more of its blocks fit.
constexpr int short_height = 2 * device::warp_size;
using ShortPanels = device::Panels<2, false>;

constexpr int registers_for(int panel_rows) {
    return lesser(128, 48 + panel_rows * ib * static_cast<int>(sizeof(Scalar)) / 4);
}

struct SlabsStorage {
    SharedTile slab;
    device::SlabPivots<Scalar> pivots;

    // Only if there are several slabs. The second is for the end, and takes the first one's room.
    SharedTile stage = slab;
    short* sources =
        reinterpret_cast<short*>(slab.data);  ///< where each row was before the later swaps

    TEPHRA_HOST_DEVICE SlabsStorage(device::SharedArena& arena, int m, int n, int width)
        : slab(arena.slab<Scalar>(m, width)), pivots(arena, lesser(m, n), m) {
        if (width >= n) return;
        constexpr int depth = device::strip_depth<Scalar>;
        constexpr int pitch = SharedTile::pitch_for(depth);
        constexpr int per_row = pitch * sizeof(Scalar) / sizeof(short);
        stage = arena.rows<Scalar>(greater(depth, (m + per_row - 1) / per_row), pitch);
        sources = reinterpret_cast<short*>(stage.data);
    }
};

TEPHRA_HOST_DEVICE std::size_t slabs_bytes(int m, int n, int width) {
    return device::SharedArena::bytes_for<SlabsStorage>(m, n, width);
}

/// The widest that fit, made even. It is at least n if one slab holds all, and 0 if none fits.
TEPHRA_HOST_DEVICE int slab_width(int m, int n, std::size_t budget) {
    if (n < device::beyond_shared_memory && slabs_bytes(m, n, n) <= budget) return round_up(n, ib);
    return device::even_width(n, [&](int width) { return slabs_bytes(m, n, width) <= budget; });
}

/// Where the slabs start and end. If one must be narrower it is the first, which is read back most.
struct Slabs {
    int width;
    int missing;  ///< from the first

    static TEPHRA_HOST_DEVICE Slabs covering(int n, int width) {
        return {width, (width - round_up(n % width, ib)) % width};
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

    TEPHRA_DEVICE void apply(int first, SharedTile column) const {
        if (first == slabs.start_of(first))
            pivots.swap(column, first, lesser(first + slabs.left_in(first), end));
    }
};

/// Gives each slab's part of L the swaps of the slabs after it. The latest are likeliest to be in
/// the cache, and go first.
template <class View>
TEPHRA_DEVICE void swap_stored_slabs(View a, int m, int steps, Slabs slabs,
                                     const SlabsStorage& shared) {
    short* const source = shared.sources;
    for (int later = slabs.start_of(steps - 1), end = steps; later > 0;
         end = later, later -= slabs.width) {
        const int width = lesser(slabs.width, later);
        const View below = a.from(later, later - width);
        device::start_slab(shared.slab.from(later, 0), below, m - later, width);
        for (int i = later + device::thread(); i < m; i += device::thread_count())
            source[i] = static_cast<short>(
                shared.pivots.source(end == steps || i < end ? i : source[i], later, end));
        device::await_loads();
        device::store_slab(below, shared.slab, m - later, width, INT32_MAX,
                           [&](int i) { return source[later + i]; });
        device::sync_block();
    }
}

/// Reads the matrix from `source`. Returns its info in the first thread. Pivots count from `first`.
template <class Panels, class View>
TEPHRA_DEVICE int factor_by_slabs(const lu::Member<Scalar, View>& member, View source, int first,
                                  Slabs slabs, device::SharedArena arena) {
    const auto [a, m, n, pivots, tolerance] = member;
    const SlabsStorage shared(arena, m, n, slabs.width);
    device::PivotLog<Scalar> log(pivots, first, tolerance);

    for (int begin = 0, cols = 0; begin < n; begin += cols) {
        cols = lesser(slabs.left_in(begin), n - begin);
        device::start_slab(shared.slab, source.from(0, begin), m, cols);
        const device::Trapezoid<View> done{a, m, lesser(begin, m), true};
        if (begin == 0) {
            device::await_loads();
        } else if constexpr (Panels::pivoting) {
            device::substitute(done, shared.slab, cols, shared.stage,
                               EarlierSwaps{shared.pivots, slabs, done.cols});
        } else {
            device::substitute(done, shared.slab, cols, shared.stage);
        }
        device::factor_slab<Panels>(shared.slab, m, begin, cols, false, shared.pivots, log);
        device::store_slab(a.from(0, begin), shared.slab, m, cols,
                           begin + cols < n ? begin : INT32_MAX, [](int i) { return i; });
        device::sync_block();
    }
    if constexpr (Panels::pivoting) swap_stored_slabs(a, m, lesser(m, n), slabs, shared);
    return log.info();
}

/// The block that the tables ask for, or the nearest that holds an m x n matrix beside `reserved`
/// bytes of the caller's.
inline SlabsPlan plan_slabs(int m, int n, device::Occupancy wanted, std::size_t reserved,
                            const Queue& queue) {
    const int least_warps = static_cast<int>(ceil_div(m, rows_per_warp));
    if (least_warps > most_warps) return {};
    const int threads = greater(least_warps, wanted.warps) * device::warp_size;
    for (int sharing = wanted.blocks; sharing > 0; --sharing) {
        const std::size_t budget = device::shared_budget(queue, sharing) - reserved;
        if (const int width = slab_width(m, n, budget); width > 0) return {threads, width};
    }
    return {};
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
