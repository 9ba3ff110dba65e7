// V^H [V C]. One block takes each square of each piece's product. It works out the transpose, so
// that V is the operand that its tile conjugates.

#include "templates/device/gemm/block_tile.hpp"

namespace tephra::z::geqrf::kernels {
namespace {

/// Of one piece: the squares that cover V's columns, and those that cover V's and then C's.
struct SquareCounts {
    unsigned of_V;
    unsigned of_both;
};

template <int Order>
TEPHRA_KERNEL(device::square_threads, device::BlockTile<Scalar, Order>::blocks)
products_kernel(TEPHRA_GRID_CONSTANT const Products task, SquareCounts squares) {
    auto block = static_cast<unsigned>(device::block());
    const auto next = [&](unsigned count) {
        const auto digit = static_cast<int>(block % count);
        block /= count;
        return digit;
    };
    const int step = next(squares.of_V) * Order;
    const int square = next(squares.of_both);
    const int piece = next(task.pieces);
    const Index b = block;

    const int steps = task.V.cols;
    const bool in_V = square < static_cast<int>(squares.of_V);
    const int left = (in_V ? square : square - static_cast<int>(squares.of_V)) * Order;
    const int top = piece * task.piece_rows;
    const Strided<Scalar> V = task.V[b].strided();
    const Strided<Scalar> source = in_V ? V : task.C[b];
    device::BlockTile<Scalar, Order> own({(in_V ? steps : task.cols) - left, steps - step, false});
    auto arena = device::SharedArena::of_block();
    own.subtract(source.from(top, left).transpose(), V.from(top, step).transpose(),
                 lesser(task.piece_rows, task.V.rows - top),
                 device::PipelineStorage<Scalar, Order>(arena).slab);

    const Matrix<Scalar> result =
        task.of_piece(b, piece).from(step, in_V ? left : Index{steps} + left);
    const Strided<Scalar> target = result.strided().transpose();
    own.store(target, target, false, [](Scalar sum, Scalar, int, int) { return -sum; });
    if (!in_V || left != step) return;
    device::sync_block();
    if (const int k = device::thread(); k < lesser(Order, steps - step)) {
        const Scalar one = make_scalar<Scalar>(1);
        const Scalar tau = conj_if(task.conjugates_taus, task.taus[b][step + k]);
        result(k, k) = piece > 0 ? Scalar{} : one / (tau == Scalar{} ? one : tau);
    }
}

}  // namespace

void multiply_pieces(const Products& task, const Queue& queue) {
    dispatch(square_for(task.V.cols), device::SquareOrders{}, [&]<class Order>(Order) {
        const auto of_V = static_cast<unsigned>(ceil_div(task.V.cols, Order::value));
        const SquareCounts squares{of_V,
                                   of_V + static_cast<unsigned>(ceil_div(task.cols, Order::value))};
        const device::Launch launch{
            .blocks = Index{squares.of_V} * squares.of_both * task.pieces * task.V.count,
            .threads = device::square_threads,
            .shared_bytes = device::PipelineStorage<Scalar, Order::value>::bytes()};
        device::launch<products_kernel<Order::value>>(queue, launch, task, squares);
    });
}

}  // namespace tephra::z::geqrf::kernels
