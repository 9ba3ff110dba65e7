// A whole panel in one launch, left-looking, with a block for each square.
//
// The block of square (i, j) takes from it the products of the finished squares to its left, as
// they appear. On the diagonal it then factors; elsewhere it solves with square (j, j). No block
// waits for the whole grid, so the chain of diagonal squares runs ahead while the rest fill the
// device.

#include "runtime/device/square_progress.hpp"

namespace tephra::z::potrf::kernels {
namespace {

template <int Order>
using BlockTile = device::BlockTile<Scalar, Order>;

/// A panel, cut into squares. The rows below the triangle start a new row of squares.
template <int Order, bool Factored>
struct Squares {
    Panel panel;
    int across = static_cast<int>(ceil_div(panel.n, Order));
    int below = static_cast<int>(ceil_div(panel.rows_below, Order));

    struct Place {
        int i, j;
    };

    [[nodiscard]] TEPHRA_HOST_DEVICE Index in_triangle() const {
        return Factored ? 0 : Index{across} * (across + 1) / 2;
    }

    [[nodiscard]] Index count() const { return in_triangle() + Index{below} * across; }

    /// Column by column. All else waits for the triangle, so its columns are some way ahead.
    [[nodiscard]] TEPHRA_DEVICE Place place(int ticket) const {
        constexpr int lead = 4;
        for (int j = 0;; ++j) {
            const int in_column = Factored ? 0 : greater(across - j, 0);
            if (ticket < in_column) return {j + ticket, j};
            ticket -= in_column;
            if (j < lead) continue;
            if (ticket < below) return {across + ticket, j - lead};
            ticket -= below;
        }
    }

    [[nodiscard]] TEPHRA_DEVICE Strided<Scalar> at(int i, int j) const {
        if (Factored && i >= across)
            return panel.below.strided().from((i - across) * Order, j * Order);
        const int row = i < across ? i * Order : panel.n + (i - across) * Order;
        return panel.diagonal.strided().from(row, j * Order);
    }

    [[nodiscard]] TEPHRA_DEVICE int height(int i) const {
        return lesser(Order,
                      i < across ? panel.n - i * Order : panel.rows_below - (i - across) * Order);
    }
};

template <int Order>
using PanelStorage = device::CholeskyStorage<Scalar, Order>;

template <int Order, bool Factored>
TEPHRA_KERNEL(device::square_threads, BlockTile<Order>::blocks)
panel_kernel(Squares<Order, Factored> squares, Counter* counters) {
    auto arena = device::SharedArena::of_block();
    const PanelStorage<Order> shared(arena);
    const Panel& panel = squares.panel;
    device::SquareProgress progress(counters, Factored ? squares.across : 0, *shared.word);

    const auto [i, j] = squares.place(progress.draw_ticket());
    const bool on_diagonal = !Factored && i == j;
    BlockTile<Order> own({squares.height(i), squares.height(j), on_diagonal});
    own.load(squares.at(i, j));
    for (int k = 0; k < j;) {
        const int ready = lesser(progress.await(i, j, k + 1), j);
        own.subtract(squares.at(i, k), squares.at(j, k), (ready - k) * Order, shared.slab);
        k = ready;
    }

    if (on_diagonal) {
        const int failed = device::cholesky(own, squares.at(j, j), shared);
        if (device::thread() == 0 && failed != 0 && *panel.info == 0)
            *panel.info = panel.earlier_columns + j * Order + failed;
    } else {
        progress.await(j, j, j + 1);
        device::solve_from_right(own, squares.at(j, j), squares.at(i, j), shared);
    }
    progress.announce(i, i, j + 1);
}

template <int Order, bool Factored>
void launch_squares(const Panel& panel, Counter* counters, const Queue& queue) {
    const Squares<Order, Factored> squares{panel};
    device::fill_with_zeros(counters, (1 + squares.across + squares.below) * sizeof(Counter),
                            queue);
    const device::Launch launch{.blocks = squares.count(),
                                .threads = device::square_threads,
                                .shared_bytes = PanelStorage<Order>::bytes(),
                                .start = device::Start::ticketed};
    device::launch<panel_kernel<Order, Factored>>(queue, launch, squares, counters);
}

/// One kernel for both cases would spill registers.
template <int Order>
void launch_panel(const Panel& panel, Counter* counters, const Queue& queue) {
    (panel.factored ? launch_squares<Order, true> : launch_squares<Order, false>)(panel, counters,
                                                                                  queue);
}

}  // namespace

void factor_panel(const Panel& panel, Counter* counters, int order, const Queue& queue) {
    if (PanelStorage<64>::bytes() > device::shared_budget(queue, 1)) order = 32;
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_panel<Order::value>(panel, counters, queue); });
}

}  // namespace tephra::z::potrf::kernels
