// A solve with one triangle in one launch, with a block for each square of X.
//
// The block takes from its square the products of the finished squares above it, as they appear,
// and then solves with the triangle on the diagonal. It works on the transpose, X^T L^T = B^T.

#include "runtime/device/square_progress.hpp"
#include "runtime/device/zeroed_scratch.hpp"
#include "templates/device/trsm/square.hpp"

namespace tephra::z::trsm::kernels {
namespace {

/// A Diagonal that divides exactly, or else stands for a one.
struct DivisorOrOne {
    device::ExactDivisor<Scalar> divide;
    bool is_one;

    TEPHRA_DEVICE Scalar operator()(Scalar entry) const { return is_one ? entry : divide(entry); }
};

template <int Order>
using Storage = device::SquareStorage<Scalar, Order, DivisorOrOne>;

/// A strip is a column of squares. Each member has `across` of them.
template <int Order, bool Conjugates>
TEPHRA_KERNEL(device::square_threads, device::BlockTile<Scalar, Order>::blocks)
squares_kernel(Triangles triangles, RightSides sides, int across, device::Word* counters) {
    auto arena = device::SharedArena::of_block();
    const Storage<Order> shared(arena);
    device::SquareProgress progress(counters, 0, *shared.word);
    const int ticket = progress.draw_ticket();
    const int strip = ticket % (sides.count * across);
    const int step = ticket / (sides.count * across);
    const int member = strip / across;
    if (sides.skip(member)) return;

    const int top = step * Order;
    const int left = strip % across * Order;
    const Strided<Scalar> L = triangles.L[member].from(top, 0);
    const Strided<Scalar> X = sides.X[member].from(0, left).transpose();
    device::BlockTile<Scalar, Order> own(
        {lesser(Order, sides.cols - left), lesser(Order, triangles.n - top)});
    own.load(sides.B[member].from(top, left).transpose());
    own.for_each([&](Scalar& entry, int, int) { entry = scaled_by(sides.alpha, entry); });
    for (int k = 0; k < step;) {
        const int ready = progress.await(strip, strip, k + 1);
        own.template subtract<Conjugates>(X.from(0, k * Order), L.from(0, k * Order),
                                          (ready - k) * Order, shared.slab);
        k = ready;
    }

    device::solve_from_right<Conjugates>(own, L.from(0, top), X.from(0, top), shared, [&](int k) {
        const device::ExactDivisor<Scalar> divide(conj_if(Conjugates, L(k, top + k)));
        return DivisorOrOne{divide, triangles.unit};
    });
    progress.announce(strip, strip, step + 1);
}

Index strips_for(const TrsmArgs& task, int order) {
    return task.count * ceil_div(task.cols, order);
}

template <int Order, bool Conjugates>
void launch_squares(const TrsmArgs& task, const Queue& queue) {
    const auto across = static_cast<int>(ceil_div(task.cols, Order));
    const Index strips = strips_for(task, Order);
    const device::ZeroedScratch<device::Word> counters(1 + strips, queue);
    const device::Launch launch{.blocks = strips * ceil_div(task.n, Order),
                                .threads = device::square_threads,
                                .shared_bytes = Storage<Order>::bytes(),
                                .start = device::Start::ticketed};
    device::launch<squares_kernel<Order, Conjugates>>(queue, launch, task.triangles(), task.sides(),
                                                      across, counters.data());
}

}  // namespace

std::size_t scratch_for_squares(const TrsmArgs& task) {
    return (1 + strips_for(task, device::SquareOrders::values.front())) * sizeof(device::Word);
}

void triangle_by_squares(const TrsmArgs& task, int order, const Queue& queue) {
    if (Storage<64>::bytes() > device::shared_budget(queue, 1)) order = 32;
    dispatch(order, device::SquareOrders{}, [&]<class Order>(Order) {
        if (task.conjugates) return launch_squares<Order::value, is_complex<Scalar>>(task, queue);
        launch_squares<Order::value, false>(task, queue);
    });
}

}  // namespace tephra::z::trsm::kernels
