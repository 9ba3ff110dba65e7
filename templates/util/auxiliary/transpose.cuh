// Transposes through tiles in shared memory, so that a warp both reads and writes along a column.
// A block takes one row of tiles, and those of its columns that fall to the block.

namespace tephra::z::auxiliary::kernels {
namespace {

constexpr int tile_warps = 8;
constexpr int tile_threads = tile_warps * device::warp_size;
static_assert(tile_order == device::warp_size);

/// The square of the source that starts at (i, j), as far as the source goes.
struct Tile {
    Scalar columns[tile_order][tile_order + 1];  // the odd pitch keeps a row off its own banks

    TEPHRA_DEVICE void start_load(const Transposition& job, Index i, Index j) {
        const int row = device::lane();
        for (int column = device::thread() / device::warp_size; column < tile_order;
             column += tile_warps) {
            if (i + row < job.m && j + column < job.n)
                device::cp_async(columns[column][row], job.source(i + row, j + column));
        }
    }

    TEPHRA_DEVICE void store_transposed(const Transposition& job, Index i, Index j) const {
        const int column = device::lane();
        for (int row = device::thread() / device::warp_size; row < tile_order; row += tile_warps) {
            if (i + row < job.m && j + column < job.n)
                job.target(j + column, i + row) = conj_if(job.conjugated, columns[column][row]);
        }
    }
};

/// In place, the block with a tile below the diagonal takes its mirror image too, and holds both
/// before it writes either.
template <bool InPlace>
TEPHRA_KERNEL(tile_threads)
transpose_kernel(Transposition job) {
    Tile* const tiles = &device::shared<Tile>();
    const Index i = device::block() * tile_order;
    const Index end = InPlace ? i + 1 : job.n;
    for (Index j = device::block_y() * tile_order; j < end;
         j += device::block_count_y() * tile_order) {
        const bool mirrored = InPlace && i != j;
        tiles[0].start_load(job, i, j);
        if (mirrored) tiles[1].start_load(job, j, i);
        device::cp_async_wait_all();
        device::sync_block();
        tiles[0].store_transposed(job, i, j);
        if (mirrored) tiles[1].store_transposed(job, j, i);
        device::sync_block();
    }
}

template <bool InPlace>
void launch_transpose(const Transposition& job, const Queue& queue) {
    const device::Launch launch{.blocks = ceil_div(job.m, tile_order),
                                .threads = tile_threads,
                                .blocks_y = device::blocks_y_for(ceil_div(job.n, tile_order)),
                                .shared_bytes = (InPlace ? 2 : 1) * sizeof(Tile)};
    device::launch<transpose_kernel<InPlace>>(queue, launch, job);
}

}  // namespace

void transpose(const Transposition& job, const Queue& queue) {
    launch_transpose<false>(job, queue);
}

void transpose_in_place(const Transposition& job, const Queue& queue) {
    launch_transpose<true>(job, queue);
}

}  // namespace tephra::z::auxiliary::kernels
