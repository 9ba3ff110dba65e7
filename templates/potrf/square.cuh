// A square of the matrix in a block's registers, from which products of other squares are taken.
//
// C -= A B^H needs B conjugated, which an asynchronous copy cannot do. So the registers hold the
// conjugate of C, from which conj(A) B^T is taken, and A is conjugated on its way to them.

#include "runtime/device/arena.hpp"
#include "runtime/device/tile.hpp"
#include "runtime/device/transfer.hpp"

namespace tephra::z::potrf::kernels {
namespace {

using device::octet;
using Slab = device::Slab<Scalar>;

enum class Part { all, lower, upper };

/// The entries of a square that belong to the matrix.
struct Extent {
    int rows;
    int cols;
    Part part = Part::all;

    [[nodiscard]] TEPHRA_DEVICE bool has(int i, int j) const {
        return i < rows && j < cols && (part != Part::lower || i >= j) &&
               (part != Part::upper || i <= j);
    }
};

struct Slabs {
    TEPHRA_HOST_DEVICE Slabs(device::SharedArena& arena, int order)
        : left(arena.slab<Scalar>(order, order)), right(arena.slab<Scalar>(order, order)) {}

    Slab left;
    Slab right;
};

/// The warps stand four across, and each holds 32 rows of a quarter of the columns.
template <int Order>
class Square {
public:
    static constexpr int threads = 4 * Order;

    /// Few enough that shared memory alone limits the blocks on an H100's multiprocessor.
    static constexpr int registers = sizeof(Scalar) == 16 ? 168 : 80;
    static constexpr int blocks = device::blocks_that_fit(threads, registers);

    /// Calls visit(near, far) for slab(i, j) and matrix(i, j) within the extent, and fill(near) for
    /// the rest of the slab. Neighbouring threads take neighbours in the matrix's memory.
    template <class Visit, class Fill>
    static TEPHRA_DEVICE void pair_up(Slab slab, View matrix, Extent extent, Visit visit,
                                      Fill fill) {
        constexpr int step = threads / Order;
        const int along = device::thread() % Order;
        const int across = device::thread() / Order;
        Index far = matrix.stored.distance(along, across);
        const auto walk = [&](int i, int j, int down, int right) {
            TEPHRA_UNROLL_BY(4)
            for (int turn = 0; turn < Order / step; ++turn, i += down, j += right) {
                if (extent.has(i, j)) {
                    visit(slab(i, j), matrix.stored[far]);
                } else {
                    fill(slab(i, j));
                }
                far += matrix.stored.distance(0, step);
            }
        };
        matrix.transposed ? walk(across, along, step, 0) : walk(along, across, 0, step);
    }

    /// Starts to copy in. What is beyond the extent becomes zero.
    static TEPHRA_DEVICE void start_load(Slab slab, View source, Extent extent) {
        pair_up(
            slab, source, extent,
            [](Scalar& near, const Scalar& far) { device::start_copy(near, far); },
            [](Scalar& near) { near = {}; });
    }

    static TEPHRA_DEVICE void store_slab(View target, Slab slab, Extent extent, bool conjugate) {
        pair_up(
            slab, target, extent,
            [=](const Scalar& near, Scalar& far) { far = conjugate ? conj(near) : near; },
            [](Scalar&) {});
    }

    /// It starts as zero.
    TEPHRA_DEVICE Square(Slabs slabs, Extent extent) : slabs_(slabs), extent_(extent) {}

    /// C -= A B^H, for up to Order columns of each. Ends with a barrier.
    TEPHRA_DEVICE void subtract(View A, View B, int depth) {
        start_load(slabs_.left, A, {extent_.rows, depth});
        start_load(slabs_.right, B.transpose(), {depth, extent_.cols});
        device::await_loads();
        TEPHRA_UNROLL_BY(2)
        for (int k = 0; k < Order; k += octet) {
            device::LeftTile<Scalar> a;
            a.load(slabs_.left.from(row_, k), device::tile_rows);
            a.for_each(device::tile_rows, [](Scalar& entry, int, int) { entry = conj(entry); });
            TEPHRA_UNROLL
            for (int t = 0; t < tiles; ++t)
                device::subtract_tile_product(tiles_[t], a,
                                              slabs_.right.from(k, column_ + t * octet));
        }
        device::sync_block();
    }

    TEPHRA_DEVICE void load(View source) {
        for_each([&](Scalar& entry, int i, int j) { entry = conj(source(i, j)); });
    }

    /// All loads come before any store, so that they are in flight together.
    TEPHRA_DEVICE void add_to(View target) {
        for_each([&](Scalar& entry, int i, int j) { entry += conj(target(i, j)); });
        for_each([&](const Scalar& entry, int i, int j) { target(i, j) = conj(entry); });
    }

    /// Puts the conjugate of C in the left slab.
    TEPHRA_DEVICE void spill() {
        TEPHRA_UNROLL
        for (int t = 0; t < tiles; ++t)
            tiles_[t].store(slabs_.left.from(row_, column_ + t * octet), device::tile_rows);
    }

private:
    static constexpr int tiles = Order / 4 / octet;

    /// Calls visit(entry, i, j) for this thread's entries within the extent.
    template <class Visit>
    TEPHRA_DEVICE void for_each(Visit visit) {
        TEPHRA_UNROLL
        for (int t = 0; t < tiles; ++t) {
            tiles_[t].for_each(device::tile_rows, [&](Scalar& entry, int down, int across) {
                const int i = row_ + down;
                const int j = column_ + t * octet + across;
                if (extent_.has(i, j)) visit(entry, i, j);
            });
        }
    }

    Slabs slabs_;
    Extent extent_;
    int row_ = device::thread() / (4 * device::warp_size) * device::tile_rows;
    int column_ = device::thread() / device::warp_size % 4 * tiles * octet;
    device::Tile<Scalar> tiles_[tiles];
};

/// Whether the table wants squares of order 64, and the device has room for them.
template <class Storage>
bool takes_large_squares(int rows, const Queue& queue) {
    return square.number(queue.device, rows) == 64 &&
           device::SharedArena::bytes_for<Storage>(64) <= device::shared_budget(queue, 1);
}

}  // namespace
}  // namespace tephra::z::potrf::kernels
