// Row swaps. Many swaps move nearly every row, so a block takes whole columns through shared
// memory. For a few swaps, or for rows too many for that, it takes only the rows that move.

#include "runtime/device/transfer.hpp"
#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/lu/row_moves.hpp"
#include "templates/device/lu/row_order.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int swap_threads = 256;

/// A thread to each row that moves.
constexpr int swaps_at_once = swap_threads / 2;
constexpr int columns_at_once = 64 / sizeof(Scalar);

/// The matrices as they are stored, or else their transposes.
template <bool ByRows>
struct Matrices {
    Batch<Scalar> stored;

    [[nodiscard]] TEPHRA_HOST_DEVICE int rows() const { return ByRows ? stored.cols : stored.rows; }
    [[nodiscard]] TEPHRA_HOST_DEVICE int cols() const { return ByRows ? stored.rows : stored.cols; }

    TEPHRA_DEVICE auto operator[](Index member) const {
        if constexpr (ByRows) {
            return stored[member].strided().transpose();
        } else {
            return stored[member];
        }
    }
};

struct MoveStorage {
    device::RowMoves moves;
    Scalar* room;

    TEPHRA_HOST_DEVICE explicit MoveStorage(device::SharedArena& arena)
        : moves(arena, swaps_at_once),
          room(arena.array<Scalar>(Index{swap_threads} * columns_at_once)) {}
};

template <bool ByRows>
TEPHRA_KERNEL(swap_threads)
move_kernel(Matrices<ByRows> B, Swaps swaps, Skip skip) {
    const Index member = device::block();
    if (skip(member) || device::rejects(swaps.pivots, member, B.stored)) return;
    auto arena = device::SharedArena::of_block();
    const MoveStorage shared(arena);
    const auto own = B[member];
    const auto move = [&](const device::RowMoves& moves, int first, int count) {
        for (Index j = device::block_y() * columns_at_once; j < B.cols();
             j += device::block_count_y() * columns_at_once) {
            moves.apply(count, own.from(first, static_cast<int>(j)),
                        lesser(columns_at_once, static_cast<int>(B.cols() - j)), shared.room);
        }
    };
    shared.moves.for_each_run(swaps.pivots[member].data, swaps.begin, swaps.end, swaps.undo, move);
}

/// The columns that a block permutes at a time.
template <bool ByRows>
constexpr int permuted_columns = (ByRows ? 64 : 32) / sizeof(Scalar);

struct PermuteStorage {
    device::RowOrder order;
    Scalar* columns;

    TEPHRA_HOST_DEVICE PermuteStorage(device::SharedArena& arena, int rows, int swaps, int width)
        : order(arena, rows, swaps), columns(arena.array<Scalar>(Index{rows} * width)) {}
};

/// B starts at the first row that is swapped. Each block along y takes a few columns at a time.
template <bool ByRows>
TEPHRA_KERNEL(swap_threads)
permute_kernel(Matrices<ByRows> B, Swaps swaps, Skip skip) {
    const Index member = device::block();
    if (skip(member) || device::rejects(swaps.pivots, member, B.stored)) return;
    constexpr int width = permuted_columns<ByRows>;
    const int rows = B.rows();
    auto arena = device::SharedArena::of_block();
    const PermuteStorage shared(arena, rows, swaps.end - swaps.begin, width);
    shared.order.build(swaps.pivots[member].data, swaps.begin, swaps.end - swaps.begin, rows);

    for (Index first = device::block_y() * width; first < B.cols();
         first += device::block_count_y() * width) {
        shared.order.apply(B[member].from(0, static_cast<int>(first)), rows,
                           lesser(width, static_cast<int>(B.cols() - first)), shared.columns);
    }
}

template <bool ByRows>
bool permute_rows(const Operand<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue) {
    constexpr int columns_per_table = 64;
    constexpr int rows_per_swap = 8;  // beyond this, most sectors hold no row that moves
    const int rows = B.rows() - swaps.begin;
    const int count = swaps.end - swaps.begin;
    if (swaps.undo || rows / rows_per_swap > count || rows >= device::beyond_shared_memory)
        return false;
    const std::size_t bytes =
        device::SharedArena::bytes_for<PermuteStorage>(rows, count, permuted_columns<ByRows>);
    if (bytes > device::shared_budget(queue, 1)) return false;
    // One thread builds each table, which takes long if the device has nothing else to do.
    if (B.stored.count * ceil_div(B.cols(), columns_per_table) < device::multiprocessors(queue))
        return false;
    const device::Launch launch{
        .blocks = B.stored.count,
        .threads = swap_threads,
        .blocks_y = device::blocks_y_for(ceil_div(B.cols(), columns_per_table)),
        .shared_bytes = bytes};
    device::launch<permute_kernel<ByRows>>(
        queue, launch, Matrices<ByRows>{B.block(swaps.begin, 0, rows, B.cols()).stored}, swaps,
        skip);
    return true;
}

template <bool ByRows>
void launch_swaps(const Operand<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue) {
    if (permute_rows<ByRows>(B, swaps, skip, queue)) return;
    const device::Launch launch{
        .blocks = B.stored.count,
        .threads = swap_threads,
        .blocks_y = device::blocks_y_for(ceil_div(B.cols(), columns_at_once)),
        .shared_bytes = device::SharedArena::bytes_for<MoveStorage>()};
    device::launch<move_kernel<ByRows>>(queue, launch, Matrices<ByRows>{B.stored}, swaps, skip);
}

}  // namespace

void swap_rows(const Operand<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue) {
    (B.transposed() ? launch_swaps<true> : launch_swaps<false>)(B, swaps, skip, queue);
}

}  // namespace tephra::z::getrf::kernels
