// A whole panel in one launch, left-looking, with a block for each square.
//
// The block of square (i, j) takes from it the products of the finished squares to its left, as
// they appear. On the diagonal it then factors; elsewhere it solves with square (j, j). No block
// waits for the whole grid, so the chain of diagonal squares runs ahead while the rest fill the
// device. Squares are handed out by ticket, so that a block waits only for those that have started.

#include "runtime/device/cholesky.hpp"

namespace tephra::z::potrf::kernels {
namespace {

/// A panel, cut into squares. The rows below the triangle start a new row of squares.
template <int Order>
struct Squares {
    Panel panel;
    int across = static_cast<int>(ceil_div(panel.n, Order));
    int below = static_cast<int>(ceil_div(panel.rows_below, Order));

    struct Place {
        int i, j;
    };

    [[nodiscard]] TEPHRA_HOST_DEVICE Index in_triangle() const {
        return panel.factored ? 0 : Index{across} * (across + 1) / 2;
    }

    [[nodiscard]] Index count() const { return in_triangle() + Index{below} * across; }

    /// The triangle comes first, since all else waits for it. Both parts go column by column.
    [[nodiscard]] TEPHRA_DEVICE Place place(int ticket) const {
        if (ticket >= in_triangle()) {
            ticket -= static_cast<int>(in_triangle());
            return {across + ticket % below, ticket / below};
        }
        int j = 0;
        for (; ticket >= across - j; ++j) ticket -= across - j;
        return {j + ticket, j};
    }

    [[nodiscard]] TEPHRA_DEVICE View at(int i, int j) const {
        return i < across ? panel.diagonal.from(Index{i} * Order, Index{j} * Order)
                          : panel.below.from(Index{i - across} * Order, Index{j} * Order);
    }

    [[nodiscard]] TEPHRA_DEVICE int height(int i) const {
        return lesser(Order,
                      i < across ? panel.n - i * Order : panel.rows_below - (i - across) * Order);
    }
};

/// The next ticket, and for each row of squares how many of them are finished.
class Progress {
public:
    /// `word` is in shared memory. The first `given` rows were finished before the launch.
    TEPHRA_DEVICE Progress(Counter* counters, int given, int& word)
        : tickets_(counters[0]), finished_(counters + 1), given_(given), word_(word) {}

    TEPHRA_DEVICE int draw_ticket() {
        return by_first_thread([&] { return static_cast<int>(device::atomic_add(tickets_, 1)); });
    }

    /// Waits until two rows each have `needed` squares, and returns how many they both have.
    TEPHRA_DEVICE int await(int row, int other_row, int needed) {
        return by_first_thread([&] {
            int both = 0;
            while ((both = lesser(finished(row), finished(other_row))) < needed) device::pause();
            device::fence();
            return both;
        });
    }

    TEPHRA_DEVICE void announce(int row, int squares) {
        device::sync_block();
        if (device::thread() != 0) return;
        device::fence();
        device::post(finished_[row], squares);
    }

private:
    [[nodiscard]] TEPHRA_DEVICE int finished(int row) const {
        return row < given_ ? row + 1 : static_cast<int>(device::peek(finished_[row]));
    }

    /// The first barrier keeps the word until all have read the one before.
    template <class Find>
    TEPHRA_DEVICE int by_first_thread(Find find) {
        device::sync_block();
        if (device::thread() == 0) word_ = find();
        device::sync_block();
        return word_;
    }

    Counter& tickets_;
    Counter* finished_;
    int given_;
    int& word_;
};

struct PanelStorage : Slabs {
    TEPHRA_HOST_DEVICE PanelStorage(device::SharedArena& arena, int order)
        : Slabs(arena, order), inverses(arena.array<Real>(order)), word(arena.array<int>(1)) {}

    Real* inverses;
    int* word;
};

template <int Order>
TEPHRA_KERNEL(Square<Order>::threads, Square<Order>::blocks)
panel_kernel(Squares<Order> squares, Counter* counters) {
    using Own = Square<Order>;
    static_assert(Own::threads / device::warp_size * device::rows_below_octet >= Order);
    auto arena = device::SharedArena::of_block();
    const PanelStorage shared(arena, Order);
    const Panel& panel = squares.panel;
    Progress progress(counters, panel.factored ? squares.across : 0, *shared.word);

    const auto [i, j] = squares.place(progress.draw_ticket());
    const int rows = squares.height(i);
    const int cols = squares.height(j);
    const Extent extent{rows, cols, i == j ? Part::lower : Part::all};
    Own own(shared, extent);
    own.load(squares.at(i, j));
    for (int k = 0, ready = 0; k < j; ++k) {
        if (k == ready) ready = progress.await(i, j, k + 1);
        own.subtract(squares.at(i, k), squares.at(j, k), Order);
    }
    own.spill();

    // The slab holds a conjugate, so the U that goes with it is L transposed and no more.
    const View U = squares.at(j, j).transpose();
    const Extent upper{cols, cols, Part::upper};
    if (i == j) {
        device::sync_block();
        const int failed = device::cholesky_slab(shared.left, shared.right, cols);
        if (device::thread() == 0 && failed != 0 && *panel.info == 0)
            *panel.info = panel.earlier_columns + j * Order + failed;
        Own::store_slab(U, shared.right, upper, false);
    } else {
        progress.await(j, j, j + 1);
        Own::start_load(shared.right, U, upper);
        device::await_loads();
        device::solve_from_right(shared.left, rows, shared.right, cols, shared.inverses);
        Own::store_slab(squares.at(i, j), shared.left, extent, true);
    }
    progress.announce(i, j + 1);
}

template <int Order>
void launch_panel(const Panel& panel, Counter* counters, const Queue& queue) {
    const Squares<Order> squares{panel};
    backend().fill(counters, 0, (1 + squares.across + squares.below) * sizeof(Counter),
                   queue.stream);
    const device::Launch launch{.blocks = squares.count(),
                                .threads = Square<Order>::threads,
                                .shared_bytes = device::SharedArena::bytes_for<PanelStorage>(Order),
                                .start = device::Start::ticketed};
    device::launch<panel_kernel<Order>>(queue, launch, squares, counters);
}

}  // namespace

void factor_panel(const Panel& panel, Counter* counters, const Queue& queue) {
    const bool large = takes_large_squares<PanelStorage>(panel.n + panel.rows_below, queue);
    (large ? launch_panel<64> : launch_panel<32>)(panel, counters, queue);
}

}  // namespace tephra::z::potrf::kernels
