// The kernels that apply a panel to a batch: with its swaps and solve, or the product alone.
// Neighbouring blocks take the same matrix, so that they find its L in the cache.

//% include "getrf/apply.cuh"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int apply_threads = 128;
constexpr int apply_blocks = device::blocks_that_fit(apply_threads, 168);

/// Complex tiles of L that are not for mma take 32 registers each, so there is room for only one.
constexpr int ahead = is_complex<Scalar> && !device::FragmentLayout<Scalar>::by_mma ? 1 : 2;

TEPHRA_KERNEL(apply_threads, apply_blocks)
apply_kernel(Batch<Scalar> panel, int first, Batch<int> pivots, Batch<Scalar> right) {
    auto arena = device::SharedArena::of_block();
    const ApplyStorage shared(arena, panel.cols, tiles_width, apply_threads);
    const Index column = device::block() * tiles_width;
    const int cols = lesser(tiles_width, static_cast<int>(right.cols - column));

    for (Index member = device::block_y(); member < panel.count;
         member += device::block_count_y()) {
        shared.moves.build(pivots.start_if_given(member), first, panel.cols);
        apply_to_columns<ahead>(panel[member], panel.rows, panel.cols,
                                right[member].from(0, column), cols, shared);
    }
}

std::size_t apply_bytes(int depth) {
    return device::SharedArena::bytes_for<ApplyStorage>(depth, tiles_width, apply_threads);
}

/// The rows of B that a block holds, and the rows of C that it updates with them.
constexpr int product_depth = 128;
constexpr int product_height = 2 * apply_threads;

TEPHRA_KERNEL(apply_threads, apply_blocks)
product_kernel(Batch<Scalar> A, Batch<Scalar> B, Batch<Scalar> C, Skip skip) {
    const SharedTile U = device::SharedArena::of_block().slab<Scalar>(product_depth, tiles_width);
    const Index across = ceil_div(C.cols, tiles_width);
    const Index column = device::block() % across * tiles_width;
    const Index top = device::block() / across * product_height;
    const int cols = lesser(tiles_width, static_cast<int>(C.cols - column));
    const int rows = lesser(product_height, static_cast<int>(C.rows - top));

    for (Index member = device::block_y(); member < C.count; member += device::block_count_y()) {
        if (skip(member)) continue;
        const Matrix<Scalar> c = C[member].from(top, column);
        device::start_load(U, B[member].from(0, column), B.rows, cols);
        device::await_loads();
        for (int row = device::warp() * device::tile_rows; row < rows; row += apply_threads) {
            TrailingRows<ahead> mine(row, rows - row, cols);
            mine.load(c, [&](int i) { return row + i; });
            mine.subtract(A[member].from(top, 0), U, B.rows);
            mine.store(c);
        }
        device::sync_block();
    }
}

}  // namespace

bool can_apply_panel(int cols, const Queue& queue) {
    return apply_bytes(cols) <= device::shared_budget(queue, 1);
}

void apply_panel(const Batch<Scalar>& panel, int first, const Batch<int>& pivots,
                 const Batch<Scalar>& right, const Queue& queue) {
    const device::Launch launch{.blocks = ceil_div(right.cols, tiles_width),
                                .threads = apply_threads,
                                .blocks_y = device::blocks_y_for(panel.count),
                                .shared_bytes = apply_bytes(panel.cols)};
    device::launch<apply_kernel>(queue, launch, panel, first, pivots, right);
}

bool update_by_tiles(const Batch<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C,
                     Skip skip, const Queue& queue) {
    if (A.cols % ib != 0) return false;
    const device::Launch launch{
        .blocks = ceil_div(C.cols, tiles_width) * ceil_div(C.rows, product_height),
        .threads = apply_threads,
        .blocks_y = device::blocks_y_for(C.count),
        .shared_bytes = sizeof(Scalar) * product_depth * SharedTile::pitch_for(tiles_width)};
    for (int k = 0; k < A.cols; k += product_depth) {
        const int depth = lesser(product_depth, A.cols - k);
        device::launch<product_kernel>(queue, launch, A.column_range(k, depth),
                                       B.row_range(k, depth), C, skip);
    }
    return true;
}

}  // namespace tephra::z::getrf::kernels
