// The part of an update that touches the diagonal, which gemm cannot do without writing above it.
// One block takes each square of a group, and walks along the inner dimension.

namespace tephra::z::potrf::kernels {
namespace {

template <int Order>
using Ring = device::PipelineStorage<Scalar, Order>;

template <int Order>
TEPHRA_KERNEL(device::square_threads, BlockTile<Order>::blocks)
update_kernel(Update whole, int down, int across) {
    const auto block = static_cast<int>(device::block());
    const int i = block % down * Order;
    const int j = block / down % across * Order;
    const Update part = whole.part(block / down / across);
    if (i < j || i >= part.rows || j >= part.cols) return;

    auto arena = device::SharedArena::of_block();
    const Strided<Scalar> L = part.L.strided();
    BlockTile<Order> own({part.rows - i, part.cols - j, i == j});
    own.subtract(L.from(i, 0), L.from(j, 0), part.depth, Ring<Order>(arena).slab);
    own.add_to(part.C.strided().from(i, j));
}

template <int Order>
void launch_update(const Update& update, const Queue& queue) {
    const Update largest = update.part(0);
    const auto down = static_cast<int>(ceil_div(largest.rows, Order));
    const auto across = static_cast<int>(ceil_div(largest.cols, Order));
    const device::Launch launch{.blocks = update.groups() * down * across,
                                .threads = device::square_threads,
                                .shared_bytes = Ring<Order>::bytes()};
    device::launch<update_kernel<Order>>(queue, launch, update, down, across);
}

}  // namespace

void update(const Update& update, int order, const Queue& queue) {
    if (Ring<64>::bytes() > device::shared_budget(queue, 1)) order = 32;
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_update<Order::value>(update, queue); });
}

}  // namespace tephra::z::potrf::kernels
