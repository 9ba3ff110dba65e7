// Applies a factored panel to the columns on its right, which are read once and written once.
//
// A block takes a few of those columns. It gathers their pivot rows into a slab and solves for U
// there. Then each warp takes 32 of the other rows at a time: it reads them from where they were
// before the swaps, subtracts L U in registers, and writes them to their new place. Only top rows
// move down, and those are written last, so no row is overwritten before it is read.

#include "runtime/device/row_order.hpp"
#include "runtime/device/triangle.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::octet;
using Slab = device::Slab<Scalar>;

/// A warp's tiles take 64 registers. Complex tiles of L that are not for mma take 32 each, so there
/// is room to fetch only one ahead.
constexpr int tiles = 256 / sizeof(device::Tile<Scalar>);
constexpr int width = tiles * octet;
constexpr int ahead = is_complex<Scalar> && !device::TileLayout<Scalar>::by_mma ? 1 : 2;
constexpr int apply_threads = 128;

struct ApplyStorage {
    Slab U;
    Slab stage;
    device::RowOrder order;

    TEPHRA_HOST_DEVICE ApplyStorage(device::SharedArena& arena, int rows, int depth)
        : U(arena.slab<Scalar>(depth, width)),
          stage(device::triangle_stage<Scalar>(arena)),
          order(arena, rows, depth) {}
};

/// 32 rows of a block's columns, from row `first` on, in the registers of a warp.
class TrailingRows {
public:
    TEPHRA_DEVICE TrailingRows(int first, int height, int cols)
        : first_(first), height_(height), cols_(cols) {}

    /// Calls visit(entry, stored) for each, where row i is stored in row place(i) of `a`.
    template <class Place, class Visit>
    TEPHRA_DEVICE void for_each(Matrix<Scalar> a, Place place, Visit visit) {
        using Layout = device::TileLayout<Scalar>;
        const int cols_left = cols_ - Layout::column(0);
        TEPHRA_UNROLL
        for (int r = 0; r < Layout::rows; ++r) {
            if (Layout::row(r) >= height_) continue;
            Matrix<Scalar> next = a.from(place(first_ + Layout::row(r)), Layout::column(0));
            TEPHRA_UNROLL
            for (int c = 0; c < tiles * Layout::cols; ++c) {
                if (Layout::column_offset(c) < cols_left)
                    visit(tiles_[c / Layout::cols].entries[r][c % Layout::cols], *next.data);
                next = next.from(0, Layout::column_offset(c + 1) - Layout::column_offset(c));
            }
        }
    }

    /// Each octet of L is fetched while the ones before it are at work.
    TEPHRA_DEVICE void subtract(Matrix<Scalar> L, Slab U, int depth) {
        device::LeftTileStream<Scalar, Matrix<Scalar>> stream(L.from(first_, 0), height_);
        device::LeftTile<Scalar> ring[ahead];
        TEPHRA_UNROLL
        for (int slot = 0; slot < ahead; ++slot) {
            if (slot * octet < depth) stream.load_next(ring[slot]);
        }
        TEPHRA_NO_UNROLL
        for (int round = 0; round < depth; round += ahead * octet) {
            TEPHRA_UNROLL
            for (int slot = 0; slot < ahead; ++slot) {
                const int k = round + slot * octet;
                if (k >= depth) break;
                TEPHRA_UNROLL
                for (int t = 0; t < tiles; ++t)
                    device::subtract_tile_product(tiles_[t], ring[slot], U.from(k, t * octet));
                if (k + ahead * octet < depth) stream.load_next(ring[slot]);
            }
        }
    }

private:
    int first_;
    int height_;
    int cols_;
    device::Tile<Scalar> tiles_[tiles];
};

/// Neighbouring blocks take the same matrix, so that they find its L in the cache.
TEPHRA_KERNEL(apply_threads, device::blocks_that_fit(apply_threads, 168))
apply_kernel(Batch<Scalar> panel, int first, Batch<int> pivots, Batch<Scalar> right) {
    const int rows = panel.rows;
    const int depth = panel.cols;
    auto arena = device::SharedArena::of_block();
    const ApplyStorage shared(arena, rows, depth);
    const Index column = device::block() * width;
    const int cols = lesser(width, static_cast<int>(right.cols - column));

    for (Index member = device::layer(); member < panel.count; member += device::layer_count()) {
        const Matrix<Scalar> L = panel[member];
        const Matrix<Scalar> a = right[member].from(0, column);
        shared.order.build(pivots[member], first, depth, rows);
        device::for_each_entry(depth, cols, [&](int i, int j) {
            device::start_copy(shared.U(i, j), a(shared.order[i], j));
        });
        device::substitute(device::Trapezoid<Matrix<Scalar>>{L, depth, depth, true}, shared.U, cols,
                           shared.stage);

        for (int row = depth + device::warp() * device::tile_rows; row < rows;
             row += device::warp_count() * device::tile_rows) {
            TrailingRows mine(row, rows - row, cols);
            mine.for_each(
                a, [&](int i) { return shared.order[i]; },
                [](Scalar& entry, const Scalar& stored) { entry = stored; });
            mine.subtract(L, shared.U, depth);
            mine.for_each(
                a, [](int i) { return i; },
                [](const Scalar& entry, Scalar& stored) { stored = entry; });
        }
        device::sync_block();
        device::store(a, shared.U, depth, cols);
    }
}

}  // namespace

bool can_apply_panel(int rows, int cols, const Queue& queue) {
    return device::SharedArena::bytes_for<ApplyStorage>(rows, cols) <=
           device::shared_budget(queue, 1);
}

void apply_panel(const Batch<Scalar>& panel, int first, const Batch<int>& pivots,
                 const Batch<Scalar>& right, const Queue& queue) {
    const device::Launch launch{
        .blocks = ceil_div(right.cols, width),
        .threads = apply_threads,
        .layers = device::layers_for(panel.count),
        .shared_bytes = device::SharedArena::bytes_for<ApplyStorage>(panel.rows, panel.cols)};
    device::launch<apply_kernel>(queue, launch, panel, first, pivots, right);
}

}  // namespace tephra::z::getrf::kernels
