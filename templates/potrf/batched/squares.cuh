// Left-looking Cholesky of any order, a square at a time, as in potrf/panel.cuh.
//
// Either one block takes all of a matrix's squares in turn, or each square is dealt to a block of
// its own, which waits for those that it needs. The arithmetic is the same.

#include "runtime/vbatched/tile_scheduler.hpp"
#include "templates/device/cholesky/cholesky.hpp"
#include "templates/device/cholesky/fill.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

template <int Order>
using BlockTile = device::BlockTile<Scalar, Order>;

template <int Order>
struct Storage : device::CholeskyStorage<Scalar, Order> {
    TEPHRA_HOST_DEVICE explicit Storage(device::SharedArena& arena)
        : device::CholeskyStorage<Scalar, Order>(arena),
          scheduler(arena.array<device::TileScheduler>(1)) {}

    static std::size_t bytes() { return device::SharedArena::bytes_for<Storage>(); }

    device::TileScheduler* scheduler;
};

/// Counts a matrix's finished squares. None is finished before all the columns on its left, and the
/// square on its diagonal, so the count tells which they are.
class Finished {
public:
    /// With no counter, one block has the matrix, and nothing to wait for. `word` is in shared
    /// memory.
    TEPHRA_DEVICE Finished(Progress* counter, int across, int& word)
        : counter_(counter), across_(across), word_(word) {}

    /// Waits for more than `known` columns, and returns how many there are, up to `wanted`.
    [[nodiscard]] TEPHRA_DEVICE int await_columns(int known, int wanted) const {
        if (counter_ == nullptr) return wanted;
        if (device::thread() == 0) {
            const Progress squares = await(in_columns(known + 1));
            for (++known; known < wanted && squares >= in_columns(known + 1);) ++known;
            word_ = known;
        }
        device::sync_block();
        return word_;
    }

    TEPHRA_DEVICE void await_diagonal(int j) const {
        if (counter_ == nullptr) return;
        if (device::thread() == 0) static_cast<void>(await(in_columns(j) + 1));
        device::sync_block();
    }

    /// A barrier too.
    TEPHRA_DEVICE void add_one() const {
        device::sync_block();
        if (counter_ == nullptr || device::thread() != 0) return;
        device::fence();
        device::atomic_add(*counter_, 1);
    }

private:
    [[nodiscard]] TEPHRA_DEVICE Progress in_columns(Index columns) const {
        return columns * across_ - columns * (columns - 1) / 2;
    }

    [[nodiscard]] TEPHRA_DEVICE Progress await(Progress squares) const {
        for (;; device::pause()) {
            if (const Progress seen = device::load_acquire(*counter_); seen >= squares) return seen;
        }
    }

    Progress* counter_;
    int across_;
    int& word_;
};

template <int Order>
TEPHRA_DEVICE void finish_square(Strided<Scalar> source, Strided<Scalar> A, int n, int i, int j,
                                 int& info, const Finished& finished,
                                 const Storage<Order>& shared) {
    const auto at = [&](int row, int column) { return A.from(row * Order, column * Order); };
    BlockTile<Order> own({lesser(Order, n - i * Order), lesser(Order, n - j * Order), i == j});
    own.load(source.from(i * Order, j * Order));
    for (int k = 0; k < j;) {
        const int ready = finished.await_columns(k, j);
        own.subtract(at(i, k), at(j, k), (ready - k) * Order, shared.slab);
        k = ready;
    }

    if (i == j) {
        const int failed = device::cholesky(own, at(j, j), shared);
        if (device::thread() == 0 && (j == 0 || (failed != 0 && info == 0)))
            info = j * Order + failed;
    } else {
        finished.await_diagonal(j);
        device::solve_from_right(own, at(j, j), at(i, j), shared);
    }
    finished.add_one();
}

/// A Whole matrix still needs its info, and NaN if that is not 0.
template <int Order, bool Whole>
TEPHRA_KERNEL(device::square_threads, BlockTile<Order>::blocks)
squares_kernel(PotrfArgs task, Progress* progress, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    const Storage<Order> shared(arena);
    const bool alone = progress == nullptr;
    const int side = alone ? INT_MAX : Order;
    shared.scheduler->for_each_tile({members, task.count}, side, [&](const device::WorkTile& tile) {
        auto [b, i, j] = tile;
        const int n = task.n[b];
        const int across = (n - 1) / Order + 1;
        const Strided<Scalar> A = task[b].strided();
        const Finished finished(alone ? nullptr : progress + b, across, *shared.word);
        while (i < across) {
            finish_square(task.source.given() ? task.source[b] : A, A, n, i, j, task.info[b],
                          finished, shared);
            if constexpr (Whole) {  // the square across the diagonal
                device::clear_above(task[b].from(Index{j} * Order, Index{i} * Order),
                                    lesser(Order, n - j * Order), lesser(Order, n - i * Order),
                                    i == j ? 0 : Order);
            }
            if (!alone) return;
            if (++i == across) i = ++j;
        }
    });
}

template <int Order, bool Whole>
void launch_squares(const PotrfArgs& task, Progress* progress, const SizeClass& members,
                    const Queue& queue) {
    device::Launch launch{.blocks = task.count,
                          .threads = device::square_threads,
                          .shared_bytes = Storage<Order>::bytes()};
    if (members.tickets != nullptr) {
        const Index room = device::resident_blocks<squares_kernel<Order, Whole>>(queue, launch);
        const Index across =
            progress != nullptr ? lesser<Index>(ceil_div(members.top, Order), room) : 1;
        launch.blocks = lesser<Index>(task.count * across * across, room);
        launch.start = members.first_to_start ? device::Start::ticketed : device::Start::dependent;
    }
    device::launch<squares_kernel<Order, Whole>>(queue, launch, task, progress, members);
}

}  // namespace

static_assert(columns_at_a_time == device::ib);

int largest_square(const Queue& queue) {
    return Storage<64>::bytes() <= device::shared_budget(queue, 1) ? 64 : 32;
}

void class_by_squares(const PotrfArgs& task, const SizeClass& members, int order,
                      Progress* progress, const Queue& queue) {
    dispatch(order, device::SquareOrders{}, [&]<class Order>(Order) {
        (task.whole ? launch_squares<Order::value, true>
                    : launch_squares<Order::value, false>)(task, progress, members, queue);
    });
}

void by_squares(const PotrfArgs& task, int order, Progress* counters, const Queue& queue) {
    Progress* const tickets = counters != nullptr ? counters + task.count : nullptr;
    class_by_squares(task, device::ProblemList::whole_batch(task.n.common, tickets), order,
                     counters, queue);
}

}  // namespace tephra::z::potrf_batched::kernels
