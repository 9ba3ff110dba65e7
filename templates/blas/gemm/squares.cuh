// Products of any size, for gemm, herk, trsm and the factorisations' updates. One block takes each
// square of C, and walks along the inner dimension.

#include "templates/device/gemm/block_tile.hpp"
#include "templates/device/triangular_index.hpp"

namespace tephra::z::gemm::kernels {
namespace {

/// Real products need no second kernel that conjugates.
constexpr bool can_conjugate = is_complex<Scalar>;

/// Numbers the squares of one member: first those of a triangle, and then the others by columns.
struct SquareGrid {
    unsigned side;  ///< of the triangle
    unsigned in_triangle;
    unsigned below;  ///< rows of squares
    unsigned count;

    static SquareGrid of(const GemmArgs& task, int order) {
        const auto down = static_cast<unsigned>(ceil_div(task.m, order));
        const auto across = static_cast<unsigned>(ceil_div(task.n, order));
        const unsigned side = task.lower_only ? across : 0;
        const auto in_triangle = static_cast<unsigned>(device::triangular(side));
        return {side, in_triangle, down - side, in_triangle + (down - side) * across};
    }

    TEPHRA_DEVICE device::Position operator[](unsigned number) const {
        if (number < in_triangle) return device::in_triangle(number);
        number -= in_triangle;
        return {static_cast<int>(side + number % below), static_cast<int>(number / below)};
    }
};

/// A member's blocks are neighbours, so that they find its A and B in the cache.
template <int Order, bool Conjugates>
TEPHRA_KERNEL(device::square_threads, device::BlockTile<Scalar, Order>::blocks)
squares_kernel(TEPHRA_GRID_CONSTANT const GemmArgs task, Shortfall last, Skip skip,
               SquareGrid grid) {
    const auto block = static_cast<unsigned>(device::block());
    const Index member = block / grid.count;
    const auto [down, across] = grid[block % grid.count];
    const int top = down * Order;
    const int left = across * Order;
    if (member + 1 < task.count) last = {};
    const int rows = task.m - last.m - top;
    const int cols = task.n - last.n - left;
    if (rows <= 0 || cols <= 0 || skip(member)) return;

    const bool on_diagonal = task.lower_only && left == top;
    device::BlockTile<Scalar, Order> own({rows, cols, on_diagonal});
    const Strided<Scalar> A = task.A[member];
    const Strided<Scalar> B = task.B[member];
    const Strided<Scalar> C = task.C[member];
    const Strided<Scalar> old = task.old[member];
    if (task.k > 0) {
        auto arena = device::SharedArena::of_block();
        own.template subtract<Conjugates>(A.from(top, 0), B.transpose().from(left, 0),
                                          task.k - last.k,
                                          device::PipelineStorage<Scalar, Order>(arena).slab);
    }
    own.store(C.from(top, left), old.from(top, left), task.reads_c(),
              [&](Scalar sum, Scalar before, int i, int j) {
                  const Scalar entry = task.blended(sum, before);
                  return task.hermitian && on_diagonal && i == j ? make_scalar<Scalar>(real(entry))
                                                                 : entry;
              });
}

template <int Order>
device::Launch launch_of(Index blocks) {
    return {.blocks = blocks,
            .threads = device::square_threads,
            .shared_bytes = device::PipelineStorage<Scalar, Order>::bytes()};
}

template <int Order, bool Conjugates>
void launch_squares(const GemmArgs& task, const Squares& squares, const Queue& queue) {
    const SquareGrid grid = SquareGrid::of(task, Order);
    device::launch<squares_kernel<Order, Conjugates>>(
        queue, launch_of<Order>(Index{task.count} * grid.count), task.completed(), squares.last,
        squares.skip, grid);
}

template <int Order>
Index resident_blocks(const Queue& queue) {
    return device::resident_blocks<squares_kernel<Order, can_conjugate>>(queue,
                                                                         launch_of<Order>(1));
}

}  // namespace

void by_squares(const GemmArgs& task, const Squares& squares, const Queue& queue) {
    dispatch(squares.order, device::SquareOrders{}, [&]<class Order>(Order) {
        if (task.conjugates_a == task.conjugates_b)
            return launch_squares<Order::value, false>(task, squares, queue);
        launch_squares<Order::value, can_conjugate>(task, squares, queue);
    });
}

Index resident_squares(int order, const Queue& queue) {
    return dispatch(order, device::SquareOrders{},
                    [&]<class Order>(Order) { return resident_blocks<Order::value>(queue); });
}

}  // namespace tephra::z::gemm::kernels
