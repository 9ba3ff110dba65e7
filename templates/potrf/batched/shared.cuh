// Right-looking Cholesky of a triangle that fits in shared memory, an inner block of columns at a
// time. A block of one warp or a few takes each matrix, so that many chains of pivots run at once.

#include "runtime/device/transfer.hpp"
#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/cholesky/fill.hpp"
#include "templates/device/cholesky/inner_block.hpp"
#include "templates/device/gemm/fragment.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

using device::ib;
using device::SharedArena;
using device::tile_rows;
using device::warp_size;
using SharedTile = device::SharedTile<Scalar>;
using Row = device::AlignedVector<Scalar, ib>;
using Reals = device::AlignedVector<Real, ib>;

/// The triangle as panels of an inner block of columns, each an inner block shorter than the one
/// before. What they hold above the diagonal is garbage, which is worked on but never stored.
struct Staircase {
    TEPHRA_HOST_DEVICE Staircase(SharedArena& arena, int n)
        : order(round_up(n, ib)),
          panels(arena.slab<Scalar>(order * (order / ib + 1) / 2, ib)),
          adjoint(arena.slab<Scalar>(ib, order)),
          pivots(arena.array<Real>(order)),
          scales(arena.array<Reals>(1)) {}

    /// The inner block of columns from j on, and of rows from j down.
    [[nodiscard]] TEPHRA_DEVICE SharedTile panel(int j) const {
        return panels.from(j * (2 * order + ib - j) / (2 * ib), 0);
    }

    int order;
    SharedTile panels;   ///< one below another
    SharedTile adjoint;  ///< of the latest panel
    Real* pivots;
    Reals* scales;  ///< of the latest panel's columns
};

class SharedCholesky {
public:
    TEPHRA_DEVICE SharedCholesky(SharedArena arena, int n) : shared_(arena, n), n_(n) {}

    TEPHRA_DEVICE void factor(Oriented<Scalar> source, Oriented<Scalar> A, int& info) const {
        transfer(source, [](Scalar& smem, Scalar* gmem, bool there) {
            device::cp_async_if(smem, gmem, there);
        });
        device::await_loads();
        TEPHRA_NO_UNROLL
        for (int j = 0; j < n_; j += ib) {
            if (warp_ == 0) factor_top_rows(j);
            device::sync_block();
            if (n_ - j > warp_size) solve_other_rows(j);
            update(j);
        }
        if (warp_ == 0) take_roots(info);
        device::sync_block();
        transfer(A, [](const Scalar& smem, Scalar* gmem, bool there) {
            if (there) *gmem = smem;
        });
    }

private:
    /// The warps take turns at the tiles of the panels from column `first` on, and call
    /// visit(i, j) with the corner of each.
    template <class Visit>
    TEPHRA_DEVICE void for_own_tiles(int first, Visit visit) const {
        int wait = warp_;
        TEPHRA_NO_UNROLL
        for (int j = first; j < n_; j += ib) {
            TEPHRA_NO_UNROLL
            for (int i = j; i < n_; i += tile_rows) {
                if (wait == 0) visit(i, j);
                wait = (wait == 0 ? device::warp_count() : wait) - 1;
            }
        }
    }

    template <class Move>
    TEPHRA_DEVICE void transfer(Oriented<Scalar> A, Move move) const {
        if (A.transposed) return transfer_stored<true>(A.stored, move);
        transfer_stored<false>(A.stored, move);
    }

    /// Neighbouring lanes get neighbours in A's memory.
    template <bool Upper, class Move>
    TEPHRA_DEVICE void transfer_stored(Matrix<Scalar> stored, Move move) const {
        constexpr int down = Upper ? warp_size / ib : 0;
        constexpr int right = Upper ? 0 : 1;
        for_own_tiles(0, [&](int top, int left) {
            const int i = top + (Upper ? device::lane() / ib : device::lane());
            const int j = left + (Upper ? device::lane() % ib : 0);
            const SharedTile smem = shared_.panel(left).from(i - left, j - left);
            Scalar* gmem = Oriented<Scalar>{stored, Upper}.from(i, j).stored.data;
            TEPHRA_UNROLL
            for (int e = 0; e < ib; ++e, gmem += stored.distance(0, Upper ? down : right))
                move(smem(e * down, e * right), gmem,
                     i + e * down < n_ && i + e * down >= j + e * right);
        });
    }

    TEPHRA_DEVICE void publish(int j, int i, const Row& row) const {
        shared_.panel(j).run(i, 0) = row;
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) shared_.adjoint(k, i) = conj(row[k]);
    }

    TEPHRA_DEVICE void factor_top_rows(int j) const {
        const int i = device::lane();
        const bool present = i < n_ - j;
        const auto done = device::factor_inner_block<Scalar>(
            n_ - j, [&] { return present ? shared_.panel(j).run(i, 0) : Row{}; });
        if (present) publish(j, i, done.row);
        if (i != 0) return;
        reinterpret_cast<Reals&>(shared_.pivots[j]) = done.pivots;
        *shared_.scales = done.scales;
    }

    /// Ends with a barrier.
    TEPHRA_DEVICE void solve_other_rows(int j) const {
        TEPHRA_NO_UNROLL
        for (int i = warp_size + device::thread(); i < n_ - j; i += device::thread_count()) {
            const Reals scales = *shared_.scales;
            Row row = shared_.panel(j).run(i, 0);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                const Row above = shared_.adjoint.run(k, 0);
                row[k] = row[k] * scales[k];
                TEPHRA_UNROLL
                for (int c = k + 1; c < ib; ++c)
                    row[c] = subtract_product(row[c], row[k], above[c]);
            }
            publish(j, i, row);
        }
        device::sync_block();
    }

    /// Takes the panel at column k from all the others. Ends with a barrier.
    TEPHRA_DEVICE void update(int k) const {
        for_own_tiles(k + ib, [&](int i, int j) {
            const SharedTile C = shared_.panel(j).from(i - j, 0);
            device::FragmentA<Scalar> left;
            device::FragmentC<Scalar> tile;
            left.load(shared_.panel(k).from(i - k, 0), n_ - i);
            tile.load(C, n_ - i);
            device::subtract_tile_product(tile, left, shared_.adjoint.from(0, j - k), n_ - i);
            tile.store(C, n_ - i);
        });
        device::sync_block();
    }

    TEPHRA_DEVICE void take_roots(int& info) const {
        int failed = 0;
        TEPHRA_NO_UNROLL
        for (int first = 0; first < n_; first += warp_size) {
            const int k = first + device::lane();
            const Real pivot = k < n_ ? shared_.pivots[k] : 1;
            if (k < n_) shared_.panel(k & -ib)(k % ib, k % ib) = device::root_of<Scalar>(pivot);
            const unsigned bad = device::ballot(!(pivot > 0));
            if (bad != 0 && failed == 0) failed = first + device::first_set_bit(bad);
        }
        if (device::lane() == 0) info = failed;
    }

    Staircase shared_;
    int n_;
    int warp_ = device::warp();
};

constexpr int shared_threads = device::threads_that_fit(sizeof(Scalar) == 16 ? 128 : 80);

TEPHRA_KERNEL(shared_threads, 1)
shared_kernel(PotrfArgs task) {
    const Index b = device::block();
    const Oriented<Scalar> A = task[b];
    SharedCholesky(SharedArena::of_block(), task.n.common)
        .factor(task.input(b, A), A, task.info[b]);
}

/// The zeros follow close on the triangle, with which they share lines of the cache.
TEPHRA_KERNEL(shared_threads, 1)
shared_whole_kernel(PotrfArgs task) {
    const Index b = device::block();
    const int n = task.n.common;
    const Oriented<Scalar> A = task[b];
    int info = 0;
    SharedCholesky(SharedArena::of_block(), n).factor(task.input(b, A), A, info);
    device::clear_above(A, n, n);
    if (device::thread() == 0 && task.info != nullptr) task.info[b] = info;
    if (device::any_in_block(info != 0)) device::fill_square(A.stored, n, nan_of<Scalar>(), {});
}

TEPHRA_KERNEL(shared_threads, 1)
shared_class_kernel(PotrfArgs task, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = SharedArena::of_block();
    int& board = *arena.array<int>(1);
    device::take_members(members, board, [&](int b) {
        const Oriented<Scalar> A = task[b];
        SharedCholesky(arena, task.n[b]).factor(A, A, task.info[b]);
    });
}

std::size_t bytes_for_order(int n) {
    return device::board_bytes + SharedArena::bytes_for<Staircase>(n);
}

device::Launch launch_for(int count, int n, int warps) {
    return {.blocks = count, .threads = warps * warp_size, .shared_bytes = bytes_for_order(n)};
}

}  // namespace

int largest_in_shared(const Queue& queue) {
    const std::size_t budget = device::shared_budget(queue, 1);
    int n = 0;
    while (bytes_for_order(n + ib) <= budget) n += ib;
    return n;
}

void in_shared(const PotrfArgs& task, int warps, const Queue& queue) {
    const device::Launch launch = launch_for(task.count, task.n.common, warps);
    if (task.whole) return device::launch<shared_whole_kernel>(queue, launch, task);
    device::launch<shared_kernel>(queue, launch, task);
}

void class_in_shared(const PotrfArgs& task, const SizeClass& members, int warps,
                     const Queue& queue) {
    device::launch_for_class<shared_class_kernel>(queue, launch_for(task.count, members.top, warps),
                                                  members, task);
}

}  // namespace tephra::z::potrf_batched::kernels
