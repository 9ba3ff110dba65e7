// A solve for each right-hand side by many blocks, with a thread for each row of each triangle.
//
// A warp reads its 32 rows from left to right, a tile at a time, and takes their products with the
// entries of x as those appear. At the diagonal it solves for its own entries and sends them on.
// Blocks draw tickets, and wait only for those with earlier ones.

#include "runtime/device/arena.hpp"
#include "runtime/device/block_channel.hpp"
#include "runtime/device/square_progress.hpp"
#include "runtime/device/zeroed_scratch.hpp"
#include "templates/device/divide.hpp"
#include "templates/device/lu/given_pivots.hpp"

namespace tephra::z::trsm::kernels {
namespace {

using device::warp_size;
using Channel = device::BlockChannel<Scalar>;
using SharedTile = device::SharedTile<Scalar>;

constexpr int most_warps = 4;

/// Each channel carries one message.
constexpr unsigned tag = 1;

/// While a tile or a piece of x is in use, the next is on its way. So there are two of each.
struct SweepStorage {
    SharedTile tiles;  ///< the pitch is odd, for the banks
    Scalar* pieces;
    int* ticket;

    TEPHRA_HOST_DEVICE SweepStorage(device::SharedArena& arena, int threads)
        : tiles(arena.rows<Scalar>(2 * threads, warp_size + 1)),
          pieces(arena.array<Scalar>(Index{2} * warp_size)),
          ticket(arena.array<int>(1)) {}
};

/// A warp's rows of an order n triangle, from row `top` on.
class WarpRows {
public:
    TEPHRA_DEVICE WarpRows(Strided<Scalar> L, int n, int top, SharedTile tiles)
        : L_(L), top_(top), height_(lesser(warp_size, n - top)), tiles_(tiles) {
        fetch(0);
        fetch(warp_size);
    }

    /// entry - (the lane's row of the tile at column `first`) . known
    TEPHRA_DEVICE Scalar reduce(Scalar entry, int first, const Scalar* known) const {
        constexpr int chains = 4;
        const SharedTile row = tile_at(first).from(device::lane(), 0);
        Scalar sums[chains] = {entry};
        TEPHRA_UNROLL
        for (int k = 0; k < warp_size; ++k)
            sums[k % chains] = subtract_product(sums[k % chains], row(0, k), known[k]);
        return (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }

    /// With the tile on the diagonal. Lanes past the last row get garbage.
    template <class Divide>
    TEPHRA_DEVICE Scalar solve(Scalar entry, Divide divide) const {
        const SharedTile row = tile_at(top_).from(device::lane(), 0);
        Scalar own{};
        TEPHRA_UNROLL
        for (int k = 0; k < warp_size; ++k) {
            const Scalar quotient = divide(entry);
            own = device::lane() == k ? quotient : own;
            entry = subtract_product(entry, row(0, k), device::shuffle(quotient, k));
        }
        return own;
    }

    /// Starts to load the tile at this column, in the place of the last but one. Then waits for the
    /// one between them.
    TEPHRA_DEVICE void fetch(int first) const {
        device::sync_warp();
        if (first <= top_ && height_ > 0) {
            const bool by_rows = L_.by_rows();
            const int lane = device::lane();
            Strided<Scalar, int> smem = tile_at(first).strided();
            Strided<Scalar> gmem = L_.from(top_, first);
            if (by_rows) {
                smem = smem.transpose();
                gmem = gmem.transpose();
            }
            // Each lane takes a stored row, from one of its entries up to another.
            const int begin = by_rows && first == top_ ? lane : 0;
            int end = first == top_ ? lane + 1 : warp_size;
            if (lane >= height_) end = 0;
            if (by_rows) end = height_;
            gmem = gmem.from(lane, 0);
            TEPHRA_UNROLL_BY(8)
            for (int k = 0; k < warp_size; ++k, gmem = gmem.from(0, 1))
                device::cp_async_if(smem(lane, k), gmem.data, k >= begin && k < end);
        }
        device::cp_async_commit();
        device::cp_async_wait<1>();
        device::sync_warp();
    }

    /// Waits for the latest tile, and fetches no more.
    static TEPHRA_DEVICE void finish() {
        device::cp_async_wait_all();
        device::sync_warp();
    }

private:
    [[nodiscard]] TEPHRA_DEVICE SharedTile tile_at(int first) const {
        return tiles_.from(first & warp_size, 0);
    }

    Strided<Scalar> L_;
    int top_;
    int height_;
    SharedTile tiles_;
};

/// With an ExactDivisor's results. Ordinary numbers need none of its scaling, which is half the
/// chain.
TEPHRA_DEVICE Scalar solve_and_divide(const WarpRows& rows, Scalar entry, Scalar diagonal,
                                      bool has_row) {
    const Scalar quick = rows.solve(entry, [=,
                                            factor = device::inverse(diagonal)](Scalar dividend) {
        const Scalar quotient = device::multiply(dividend, factor);
        return subtract_product(quotient, subtract_product(-dividend, -quotient, diagonal), factor);
    });
    if (!device::any_lane(has_row && !(is_moderate(diagonal) && std::isfinite(abs1(quick)))))
        return quick;
    return rows.solve(entry, device::ExactDivisor<Scalar>(diagonal));
}

/// The row that LU's swaps bring to row i. No row that they move down is ever swapped with one
/// above it again.
TEPHRA_DEVICE int source_of(const int* pivots, int i) {
    int row = pivots[i];
    TEPHRA_UNROLL_BY(8)
    for (int k = i - 1; k >= 0; --k) row = pivots[k] == row ? k + 1 : row;
    return row - 1;
}

/// The block solves for its rows of an order n triangle, from `first_row` on. Each thread passes
/// its entry of the right-hand side, and gets that of the solution. `entries` has a channel for
/// each row.
TEPHRA_DEVICE Scalar solve_rows(Strided<Scalar> L, int n, bool unit, int first_row, Scalar entry,
                                Channel* entries, const SweepStorage& shared) {
    const bool has_row = device::thread() < n - first_row;
    const int i = has_row ? first_row + device::thread() : n - 1;
    const Scalar diagonal = L(i, i);
    const int own_warp = device::warp();
    const int top = first_row + own_warp * warp_size;
    const WarpRows rows(L, n, top, shared.tiles.from(own_warp * 2 * warp_size, 0));

    const int end = first_row + lesser(device::thread_count(), n - first_row);
    for (int first = 0; first < end; first += warp_size) {
        Scalar* const piece = shared.pieces + (first & warp_size);
        if (first == top) {
            entry = unit ? rows.solve(entry, [](Scalar value) { return value; })
                         : solve_and_divide(rows, entry, diagonal, has_row);
            piece[device::lane()] = entry;
            if (has_row) entries[i].send(entry, tag);
        } else if (first < first_row && own_warp == 0) {
            piece[device::lane()] = entries[first + device::lane()].receive(tag);
        }
        if (first + warp_size == top) WarpRows::finish();
        device::sync_block();
        if (first >= top) continue;
        entry = rows.reduce(entry, first, piece);
        if (first + warp_size < top) rows.fetch(first + 2 * warp_size);
    }
    return entry;
}

/// Each system has a channel for each row of each triangle.
TEPHRA_KERNEL(most_warps* warp_size)
sweeps_kernel(Triangles triangles, RightSides sides, Pivots pivots, device::Word* tickets,
              Channel* channels) {
    auto arena = device::SharedArena::of_block();
    const SweepStorage shared(arena, device::thread_count());
    const int ticket = device::draw_ticket(*tickets, *shared.ticket);

    const int n = triangles.n;
    const int systems = sides.count * sides.cols;
    const int system = ticket % systems;
    const int step = ticket / systems;
    const int steps_each = (n - 1) / device::thread_count() + 1;
    const bool backward = step >= steps_each;
    const bool last = backward || triangles.factors == Factors::triangle;
    const int first_row = step % steps_each * device::thread_count();
    const int member = system / sides.cols;
    if (sides.skip(member)) return;

    const bool has_row = device::thread() < n - first_row;
    const int i = has_row ? first_row + device::thread() : n - 1;
    const int natural = backward ? n - 1 - i : i;
    const Strided<Scalar> x = sides.X[member].from(0, system % sides.cols);
    const int* const ipiv = pivots.start_if_given(member);
    if (pivots.check.given() && ipiv != nullptr && device::has_bad_pivot(ipiv, n)) {
        if (step == 0 && device::thread() == 0) pivots.check.fail(member);
        if (step == 0) device::fill_with_nan(x, n, 1);
        return;
    }
    const bool swaps = ipiv != nullptr && backward != triangles.swaps_first();
    const int swapped = swaps ? source_of(ipiv, natural) : natural;

    Channel* const entries = channels + Index{2} * n * system;
    Strided<Scalar> L = triangles.L[member];
    Scalar entry;
    if (backward) {
        L = triangles.backward(L);
        entry = conj_if(triangles.is_cholesky(), entries[natural].receive(tag));
    } else {
        entry = triangles.entering(
            scaled_by(sides.alpha, sides.B[member](swapped, system % sides.cols)));
    }
    entry = solve_rows(L, n, backward ? triangles.unit_upper() : triangles.unit, first_row, entry,
                       entries + (backward ? n : 0), shared);
    if (last && has_row) x(swapped, 0) = triangles.leaving(entry);
}

/// The first one's room holds the next ticket.
Index channels_for(const TrsmArgs& task) {
    return 1 + Index{2} * task.count * task.cols * task.n;
}

}  // namespace

std::size_t scratch_for_sweeps(const TrsmArgs& task) {
    return channels_for(task) * sizeof(Channel);
}

void by_sweeps(const TrsmArgs& task, const Queue& queue) {
    const auto bytes_for = device::SharedArena::bytes_for<SweepStorage, int>;
    int threads = most_warps * warp_size;
    while (bytes_for(threads) > device::shared_budget(queue, 1)) threads -= warp_size;

    const Index systems = Index{task.count} * task.cols;
    const device::ZeroedScratch<Channel> channels(channels_for(task), queue);
    const int triangles = task.factors == Factors::triangle ? 1 : 2;
    const device::Launch launch{.blocks = systems * triangles * ceil_div(task.n, threads),
                                .threads = threads,
                                .shared_bytes = bytes_for(threads),
                                .start = device::Start::ticketed};
    device::launch<sweeps_kernel>(queue, launch, task.triangles(), task.sides(), task.pivots,
                                  reinterpret_cast<device::Word*>(channels.data()),
                                  channels.data() + 1);
}

}  // namespace tephra::z::trsm::kernels
