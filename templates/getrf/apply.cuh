// Applies a factored panel to the columns on its right, which are read once and written once.
//
// A block takes a few of those columns. It gathers their pivot rows into a slab and solves for U
// there. Then each warp takes 32 of the other rows at a time: it reads them from where they were
// before the swaps, subtracts L U in registers, and writes them to their new place. Only top rows
// move down, and those are written last, so no row is overwritten before it is read.

#include "templates/device/lu/row_moves.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::ib;
using SharedTile = device::SharedTile<Scalar>;

/// A warp's tiles take 64 registers.
constexpr int tiles = 256 / sizeof(device::FragmentC<Scalar>);
constexpr int tiles_width = tiles * ib;

/// 32 rows of a block's columns, from row `first` on, in the registers of a warp. Ahead is
/// how many inner blocks of L are fetched before their turn.
template <int Ahead>
class TrailingRows {
public:
    TEPHRA_DEVICE TrailingRows(int first, int height, int cols)
        : first_(first), height_(height), cols_(cols) {}

    /// Row i is in row place(i) of `a`, where i counts from these rows' first.
    template <class View, class Place>
    TEPHRA_DEVICE void load(View a, Place place) {
        for_each(a, place, []<class Piece>(Scalar* entries, const Piece& stored) {
            const Piece piece = stored;
            memcpy(entries, &piece, sizeof(Piece));
        });
    }

    template <class View>
    TEPHRA_DEVICE void store(View a) {
        for_each(
            a, [&](int i) { return first_ + i; },
            []<class Piece>(const Scalar* entries, Piece& stored) {
                Piece piece;
                memcpy(&piece, entries, sizeof(Piece));
                stored = piece;
            });
    }

    /// Each inner block of L is fetched while the ones before it are at work.
    template <class View>
    TEPHRA_DEVICE void subtract(View L, SharedTile U, int depth) {
        device::FragmentAStream<Scalar, View, true> stream(L.from(first_, 0), height_);
        device::FragmentA<Scalar> ring[Ahead];
        TEPHRA_UNROLL
        for (int slot = 0; slot < Ahead; ++slot) {
            if (slot * ib < depth) stream.load_next(ring[slot]);
        }
        TEPHRA_NO_UNROLL
        for (int round = 0; round < depth; round += Ahead * ib) {
            TEPHRA_UNROLL
            for (int slot = 0; slot < Ahead; ++slot) {
                const int k = round + slot * ib;
                if (k >= depth) break;
                TEPHRA_UNROLL
                for (int t = 0; t < tiles; ++t)
                    device::subtract_tile_product(tiles_[t], ring[slot], U.from(k, t * ib));
                if (k + Ahead * ib < depth) stream.load_next(ring[slot]);
            }
        }
    }

private:
    template <class View, class Place, class Visit>
    TEPHRA_DEVICE void for_each(View a, Place place, Visit visit) {
        if constexpr (device::suits_runs<Scalar, View>) {
            constexpr int length = device::per_access<Scalar>;
            if (a.column_step == 1 && cols_ % length == 0 &&
                device::starts_runs(a.data, a.row_step))
                return for_each_piece<device::AlignedVector<Scalar, length>>(
                    View{a.data, a.row_step, 1}, place, visit);
        }
        for_each_piece<Scalar>(a, place, visit);
    }

    /// A piece is an entry, or a run along a row.
    template <class Piece, class View, class Place, class Visit>
    TEPHRA_DEVICE void for_each_piece(View a, Place place, Visit visit) {
        using Layout = device::FragmentLayout<Scalar>;
        constexpr int length = std::is_same_v<Piece, Scalar> ? 1 : device::per_access<Scalar>;
        const int cols_left = cols_ - Layout::column(0);
        TEPHRA_UNROLL
        for (int r = 0; r < Layout::rows; ++r) {
            if (Layout::row(r) >= height_) continue;
            View next = a.from(place(Layout::row(r)), Layout::column(0));
            TEPHRA_UNROLL
            for (int c = 0; c < tiles * Layout::cols; c += length) {
                if (Layout::column_offset(c) < cols_left)
                    visit(&tiles_[c / Layout::cols].entries[r][c % Layout::cols],
                          reinterpret_cast<Piece&>(*next.data));
                next = next.from(0, Layout::column_offset(c + length) - Layout::column_offset(c));
            }
        }
    }

    int first_;
    int height_;
    int cols_;
    device::FragmentC<Scalar> tiles_[tiles];
};

/// For panels of up to `depth` columns, and `width` columns at a time: a multiple of tiles_width.
struct ApplyStorage {
    SharedTile U;
    SharedTile stage;
    device::RowMoves moves;
    int* sources;  ///< of each warp's rows

    TEPHRA_HOST_DEVICE ApplyStorage(device::SharedArena& arena, int depth, int width, int threads)
        : U(arena.slab<Scalar>(depth, width)),
          stage(device::triangle_stage<Scalar>(arena)),
          moves(arena, depth),
          sources(arena.array<int>(threads)) {}
};

/// The block applies the panel L, whose moves it has built, to `cols` columns with the same rows.
/// They go from `source` to `a`, which may be the same.
template <int Ahead, class View>
TEPHRA_DEVICE void apply_to_columns(View L, int rows, int depth, View source, View a, int cols,
                                    const ApplyStorage& shared) {
    device::for_each_entry_of(source, depth, cols, [&](int i, int j) {
        device::cp_async(shared.U(i, j), source(shared.moves.source(i), j));
    });
    device::substitute(device::Trapezoid<View>{L, depth, depth, true}, shared.U, cols,
                       shared.stage);

    int* const sources = shared.sources + (device::thread() - device::lane());
    const int across = (cols + tiles_width - 1) / tiles_width;
    const int down = (rows - depth + device::tile_rows - 1) / device::tile_rows;
    for (int item = device::warp(); item < down * across; item += device::warp_count()) {
        const int row = depth + item / across * device::tile_rows;
        const int j = item % across * tiles_width;
        shared.moves.sources_below(depth, row, sources);
        TrailingRows<Ahead> mine(row, rows - row, cols - j);
        mine.load(source.from(0, j), [&](int i) { return sources[i]; });
        mine.subtract(L, shared.U.from(0, j), depth);
        mine.store(a.from(0, j));
    }
    device::sync_block();
    device::store(a, shared.U, depth, cols);
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
