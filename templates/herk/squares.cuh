// An update of any order. One block takes each square of C, and walks along X's columns or along
// its share of them.

#include "templates/device/gemm/block_tile.hpp"

namespace tephra::z::herk::kernels {
namespace {

template <int Order>
using BlockTile = device::BlockTile<Scalar, Order>;

template <int Order>
using Ring = device::PipelineStorage<Scalar, Order>;

/// A square of C, and some columns of X.
struct Piece {
    int row;
    int column;
    int end;  ///< of the triangle that the square is part of
    int first;
    int depth;
};

/// Calls finish(product, i, j) for each entry, and then store(what that gave, i, j). So all the
/// loads of the first are in flight together.
template <int Order, class Finish, class Store>
TEPHRA_DEVICE void multiply_piece(const Update& update, const Piece& piece, const Ring<Order>& ring,
                                  Finish finish, Store store) {
    const int row = piece.row;
    const int column = piece.column;
    const Strided<Scalar> X = update.X.strided();
    BlockTile<Order> own({piece.end - row, piece.end - column, row == column});
    if (piece.depth > 0)
        own.subtract(X.from(row, piece.first), X.from(column, piece.first), piece.depth, ring.slab);
    own.for_each([&](Scalar& entry, int i, int j) { entry = finish(-entry, row + i, column + j); });
    own.for_each([&](const Scalar& entry, int i, int j) { store(entry, row + i, column + j); });
}

/// All the columns, straight to C.
template <int Order>
TEPHRA_DEVICE void update_square(const Update& update, int row, int column, int end,
                                 const Ring<Order>& ring) {
    multiply_piece(
        update, {row, column, end, 0, update.k}, ring,
        [&](Scalar product, int i, int j) { return update.merged(product, i, j); },
        [&](Scalar entry, int i, int j) { update.C(i, j) = entry; });
}

TEPHRA_HOST_DEVICE Index triangular(Index side) {
    return side * (side + 1) / 2;
}

struct Place {
    int i, j;

    /// Of a lower triangle's items, row by row.
    TEPHRA_DEVICE explicit Place(Index item)
        : i(static_cast<int>(std::sqrt(2 * static_cast<float>(item)))) {
        while (triangular(i) > item) --i;
        while (triangular(i + 1) <= item) ++i;
        j = static_cast<int>(item - triangular(i));
    }
};

/// A member's blocks are neighbours, so that they find its X in the cache.
template <int Order>
TEPHRA_KERNEL(device::square_threads, BlockTile<Order>::blocks)
squares_kernel(UniformUpdates updates, int group, unsigned groups, unsigned squares_each) {
    const auto block = static_cast<unsigned>(device::block());
    const Place place(block % squares_each);
    const auto corner = static_cast<int>(block / squares_each % groups * group);
    const Update update = updates[block / squares_each / groups];
    const int order = lesser(group, update.n - corner);
    if (place.i * Order >= order) return;
    auto arena = device::SharedArena::of_block();
    update_square(update, corner + place.i * Order, corner + place.j * Order, corner + order,
                  Ring<Order>(arena));
}

/// Each block along y takes `depth` columns.
template <int Order>
TEPHRA_KERNEL(device::square_threads, BlockTile<Order>::blocks)
split_k_kernel(Update update, SplitKWorkspace shares, int depth) {
    const Place place(device::block());
    const auto first = static_cast<int>(device::block_y() * depth);
    auto arena = device::SharedArena::of_block();
    multiply_piece(
        update,
        {place.i * Order, place.j * Order, update.n, first, lesser(depth, update.k - first)},
        Ring<Order>(arena), [](Scalar product, int, int) { return product; },
        [&](Scalar entry, int i, int j) { shares.at(device::block_y(), i, j, update.n) = entry; });
}

template <int Order>
device::Launch launch_for(int order) {
    return {.blocks = triangular(ceil_div(order, Order)),
            .threads = device::square_threads,
            .shared_bytes = Ring<Order>::bytes()};
}

template <int Order>
void launch_squares(const Updates& updates, int group, const Queue& queue) {
    device::Launch launch = launch_for<Order>(group);
    const auto squares_each = static_cast<unsigned>(launch.blocks);
    const auto groups = static_cast<unsigned>(ceil_div(updates.n.common, group));
    launch.blocks *= Index{groups} * updates.count;
    device::launch<squares_kernel<Order>>(queue, launch, UniformUpdates::of(updates), group, groups,
                                          squares_each);
}

template <int Order>
void launch_shares(const Updates& single, int least_depth, const Queue& queue) {
    const Update update = single[0];
    device::Launch launch = launch_for<Order>(update.n);
    const Index room =
        device::resident_blocks<split_k_kernel<Order>>(queue, launch) / launch.blocks;
    const Index wanted = lesser<Index>(room, update.k / least_depth);
    if (wanted <= 1) return launch_squares<Order>(single, update.n, queue);

    const int depth = round_up(static_cast<int>(ceil_div(update.k, wanted)), device::warp_size);
    launch.blocks_y = ceil_div(update.k, depth);
    with_split_k(update, launch.blocks_y, queue, [&](const SplitKWorkspace& shares) {
        device::launch<split_k_kernel<Order>>(queue, launch, update, shares, depth);
    });
}

}  // namespace

void update_by_squares(const Updates& updates, int group, int order, const Queue& queue) {
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_squares<Order::value>(updates, group, queue); });
}

void update_in_shares(const Updates& single, int order, int least_depth, const Queue& queue) {
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_shares<Order::value>(single, least_depth, queue); });
}

}  // namespace tephra::z::herk::kernels
