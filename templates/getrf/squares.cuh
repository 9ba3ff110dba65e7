// LU without pivoting in one launch, with a block for each square, as in potrf/panel.cuh.
//
// A block takes from its square the products of the finished squares on its left and above it, as
// they appear. On the diagonal it then factors, and elsewhere it solves with the square there. A
// square of U is worked on as one below the diagonal of the transpose.

#include "runtime/device/square_progress.hpp"
#include "runtime/device/zeroed_scratch.hpp"
#include "templates/device/lu/square.hpp"

namespace tephra::z::getrf::kernels {
namespace {

/// A Diagonal with no branch, since every later square waits for its steps.
struct Multipliers {
    device::ExactDivisor<Scalar> pivot;

    TEPHRA_DEVICE Scalar operator()(Scalar entry) const { return pivot.multiplier(entry); }
};

template <int Order>
using Storage = device::SquareStorage<Scalar, Order, Multipliers>;

/// Step j has the square (j, j), those below it and those on its right.
struct Squares {
    int down;
    int across;

    struct Place {
        int i, j;
        bool transposed;
    };

    static Squares of(const Batch<Scalar>& A, int order) {
        return {static_cast<int>(ceil_div(A.rows, order)),
                static_cast<int>(ceil_div(A.cols, order))};
    }

    [[nodiscard]] Index counters(int members) const { return 1 + Index{members} * lines(); }
    [[nodiscard]] Index in_steps(Index steps) const { return steps * (down + across - steps); }
    [[nodiscard]] TEPHRA_HOST_DEVICE int lines() const { return down + across; }

    /// The squares nearest to the diagonal come first, since the next step waits for them.
    [[nodiscard]] TEPHRA_DEVICE Place place(int ticket) const {
        int j = 0;
        for (; ticket >= down + across - 2 * j - 1; ++j) ticket -= down + across - 2 * j - 1;
        const int pairs = lesser(down, across) - j - 1;
        if (ticket > 2 * pairs) return {j + ticket - pairs, j, across > down};
        return {j + (ticket + 1) / 2, j, ticket > 0 && ticket % 2 == 0};
    }
};

/// A member's rows of squares are its first lines of progress, and its columns the others.
template <int Order>
TEPHRA_KERNEL(device::square_threads, device::BlockTile<Scalar, Order>::blocks)
squares_kernel(GetrfArgs task, Squares squares, device::Word* counters) {
    auto arena = device::SharedArena::of_block();
    const Storage<Order> shared(arena);
    device::SquareProgress progress(counters, 0, *shared.word);
    const int ticket = progress.draw_ticket();
    const int member = ticket % task.A.count;

    const auto [i, j, transposed] = squares.place(ticket / task.A.count);
    const Strided<Scalar> A = Oriented<Scalar>{task.A[member], transposed}.strided();
    const Strided<Scalar> U = A.transpose().from(j * Order, 0);
    const int row = member * squares.lines() + (transposed ? squares.down + i : i);
    const int column = member * squares.lines() + (transposed ? j : squares.down + j);
    device::BlockTile<Scalar, Order> own(
        {lesser(Order, (transposed ? task.A.cols : task.A.rows) - i * Order),
         lesser(Order, (transposed ? task.A.rows : task.A.cols) - j * Order)});
    own.load(A.from(i * Order, j * Order));
    for (int k = 0; k < j;) {
        const int ready = lesser(progress.await(row, column, k + 1), j);
        own.template subtract<false>(A.from(i * Order, k * Order), U.from(0, k * Order),
                                     (ready - k) * Order, shared.slab);
        k = ready;
    }

    if (i == j) {
        const int info = device::unpivoted_lu(own, A.from(j * Order, j * Order), shared);
        if (device::thread() == 0)
            report_part(task.info[member], task.earlier_steps + j * Order, info);
    } else {
        progress.await(column, column, j + 1);
        // As in LAPACK, a zero pivot divides nothing.
        const auto diagonal_for = [&, unit = transposed, first = j * Order](int k) {
            const Scalar pivot = U(k, first + k);
            return Multipliers{device::ExactDivisor<Scalar>(
                unit || pivot == Scalar{} ? make_scalar<Scalar>(1) : pivot)};
        };
        device::solve_from_right<false>(own, U.from(0, j * Order), A.from(i * Order, j * Order),
                                        shared, diagonal_for);
    }
    progress.announce(row, i == j ? column : row, j + 1);
}

template <int Order>
void launch_squares(const GetrfArgs& task, int steps, const Queue& queue) {
    const auto squares = Squares::of(task.A, Order);
    const device::ZeroedScratch<device::Word> counters(squares.counters(task.A.count), queue);
    const device::Launch launch{.blocks = task.A.count * squares.in_steps(ceil_div(steps, Order)),
                                .threads = device::square_threads,
                                .shared_bytes = Storage<Order>::bytes(),
                                .start = device::Start::ticketed};
    device::launch<squares_kernel<Order>>(queue, launch, task, squares, counters.data());
}

}  // namespace

std::size_t scratch_for_squares(const Batch<Scalar>& A) {
    return Squares::of(A, device::SquareOrders::values.front()).counters(A.count) *
           sizeof(device::Word);
}

void factor_by_squares(const GetrfArgs& task, int steps, int order, const Queue& queue) {
    if (Storage<64>::bytes() > device::shared_budget(queue, 1)) order = 32;
    dispatch(order, device::SquareOrders{},
             [&]<class Order>(Order) { launch_squares<Order::value>(task, steps, queue); });
}

}  // namespace tephra::z::getrf::kernels
