// The part of an update that touches the diagonal, which gemm cannot do without writing above it.
// One block takes each square of a group, and walks along the inner dimension.

namespace tephra::z::potrf::kernels {
namespace {

template <int Order>
TEPHRA_KERNEL(Square<Order>::threads, Square<Order>::blocks)
update_kernel(Update whole, int down, int across) {
    const auto block = static_cast<int>(device::block());
    const int i = block % down * Order;
    const int j = block / down % across * Order;
    const Update part = whole.part(block / down / across);
    if (i < j || i >= part.rows || j >= part.cols) return;

    const Extent extent{part.rows - i, part.cols - j, i == j ? Part::lower : Part::all};
    auto arena = device::SharedArena::of_block();
    Square<Order> own(Slabs(arena, Order), extent);
    for (int k = 0; k < part.depth; k += Order)
        own.subtract(part.L.from(i, k), part.L.from(j, k), part.depth - k);
    own.add_to(part.C.from(i, j));  // were C loaded first, its addresses would crowd the loop
}

template <int Order>
void launch_update(const Update& update, const Queue& queue) {
    const Update largest = update.part(0);
    const auto down = static_cast<int>(ceil_div(largest.rows, Order));
    const auto across = static_cast<int>(ceil_div(largest.cols, Order));
    const device::Launch launch{.blocks = update.groups() * down * across,
                                .threads = Square<Order>::threads,
                                .shared_bytes = device::SharedArena::bytes_for<Slabs>(Order)};
    device::launch<update_kernel<Order>>(queue, launch, update, down, across);
}

}  // namespace

void update(const Update& update, const Queue& queue) {
    const bool large = takes_large_squares<Slabs>(update.rows, queue);
    (large ? launch_update<64> : launch_update<32>)(update, queue);
}

}  // namespace tephra::z::potrf::kernels
