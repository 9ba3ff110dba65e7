// The solves. A block of one warp takes a few systems: some right-hand sides of each of some
// members, with a team of lanes for each system. The factors, the pivots and the part of each
// right-hand side that the steps can reach all pass through shared memory, one chunk ahead.

#include <bit>

#include "runtime/device/divide.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

/// A Team of neighbouring lanes, whose number is a power of two. All the teams of a warp go through
/// a step together.
class Lanes {
public:
    TEPHRA_DEVICE explicit Lanes(int count) : count_(count) {}

    [[nodiscard]] TEPHRA_DEVICE int size() const { return count_; }
    [[nodiscard]] TEPHRA_DEVICE int rank() const { return device::lane() & (count_ - 1); }
    static TEPHRA_DEVICE void sync() { device::sync_warp(); }

    [[nodiscard]] TEPHRA_DEVICE Scalar sum(Scalar part) const {
        for (int mask = count_ / 2; mask > 0; mask /= 2) part += device::shuffle_xor(part, mask);
        return part;
    }

    static TEPHRA_DEVICE Scalar divide(Scalar entry, Scalar pivot) {
        return device::ExactDivisor<Scalar>(pivot)(entry);
    }

private:
    int count_;
};

/// All are powers of two, and the first three multiply to a warp.
struct SolveSizes {
    int members;
    int columns;  ///< of B, for each member
    int lanes;
    int chunk;
    int span;  ///< of a right-hand side's ring

    [[nodiscard]] TEPHRA_HOST_DEVICE int systems() const { return members * columns; }
};

struct SolveStorage {
    TEPHRA_HOST_DEVICE SolveStorage(SharedArena& arena, const Band& band, SolveSizes sizes)
        : factor(arena, sizes.members, band.reach + 1, 2 * sizes.chunk),
          chosen(arena.rows<int>(sizes.members, 2 * sizes.chunk + 1)),
          x(arena.rows<Scalar>(sizes.systems(), sizes.span + sizes.lanes)),
          pivots(arena, sizes.members),
          from(arena, sizes.systems()),
          to(arena, sizes.systems()) {}

    ColumnRing factor;
    Slab<int> chosen;
    Slab<Scalar> x;
    Vectors<int> pivots;
    Vectors<Scalar> from;
    Vectors<Scalar> to;
};

/// One sweep of a block's systems. A chunk is named by its first column, which may lie outside the
/// matrix: a right-hand side starts to arrive before the first step, or is still leaving after the
/// last.
class StagedSweep {
public:
    TEPHRA_DEVICE StagedSweep(Sweep sweep, const Band& band, SolveSizes sizes,
                              const SolveStorage& shared)
        : sweep_(sweep), band_(band), sizes_(sizes), shared_(shared) {}

    [[nodiscard]] TEPHRA_DEVICE Diagonals diagonals() const {
        return sweep_.lower ? Diagonals{1, band_.below} : Diagonals{-band_.reach, 0};
    }

    TEPHRA_DEVICE void run() const {
        const int length = sweep_.lower ? band_.below : band_.reach;
        const int behind = sweep_.transposed() ? length : 0;
        const int ahead = length - behind;
        const Index direction = sweep_.direction();
        const Index stride = direction * sizes_.chunk;

        const int start = direction > 0 ? 0 : (band_.n - 1) & -sizes_.chunk;
        Index k = start - direction * (round_up(ahead, sizes_.chunk) + sizes_.chunk);
        const Index turns = 1 + ceil_div(length, sizes_.chunk) + ceil_div(band_.n, sizes_.chunk);
        for (Index turn = 0; turn < turns; ++turn, k += stride) {
            const bool has_steps = k >= 0 && k < band_.n;
            if (has_steps) device::finish_copies();
            device::sync_warp();
            start_load_columns(k + stride);
            transfer_x(StartLoad{}, shared_.from, k + stride + direction * ahead);
            if (has_steps) take_steps(static_cast<int>(k));
            transfer_x(Store{}, shared_.to, k - direction * behind);
        }
        device::sync_warp();
    }

private:
    [[nodiscard]] TEPHRA_DEVICE int slot_of(Index k) const {
        return static_cast<int>(k & (2 * sizes_.chunk - 1));
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar& x(int system, Index i) const {
        return shared_.x(system, static_cast<int>(i & (sizes_.span - 1)));
    }

    TEPHRA_DEVICE void start_load_columns(Index k) const {
        const int slot = slot_of(k);
        shared_.factor.transfer(StartLoad{}, band_, diagonals(), k, slot, sizes_.chunk);
        if (!sweep_.lower) return;
        shared_.pivots.transfer(StartLoad{}, k, sizes_.chunk, band_.n,
                                [&](int b, int e) -> int& { return shared_.chosen(b, slot + e); });
    }

    template <class Move>
    TEPHRA_DEVICE void transfer_x(Move move, const Vectors<Scalar>& vectors, Index first) const {
        vectors.transfer(move, first, sizes_.chunk, band_.n,
                         [&](int system, int e) -> Scalar& { return x(system, first + e); });
    }

    TEPHRA_DEVICE void take_steps(int first) const {
        const int system = device::lane() / sizes_.lanes;
        const int member = system / sizes_.columns;
        const auto entry = [&](int i) -> Scalar& { return x(system, i); };
        const int count = lesser(sizes_.chunk, band_.n - first);
        TEPHRA_NO_UNROLL
        for (int turn = 0; turn < count; ++turn) {
            const int k = sweep_.column_at(turn, first, first + count);
            const int slot = slot_of(k);
            const int pivot = sweep_.lower ? shared_.chosen(member, slot) - 1 : k;
            sweep_.step(band_, k, shared_.factor.column(member, slot), pivot, entry,
                        Lanes(sizes_.lanes));
        }
    }

    Sweep sweep_;
    const Band& band_;
    SolveSizes sizes_;
    const SolveStorage& shared_;
};

/// A system that is not there, or is skipped, works on garbage and stores nothing.
TEPHRA_KERNEL(warp_size)
staged_kernel(Solving task, SolveSizes sizes) {
    auto arena = SharedArena::of_block();
    SolveStorage shared(arena, task.band, sizes);
    const Index first = device::block() * sizes.members;
    const int present = lesser(sizes.members, static_cast<int>(task.count - first));
    shared.factor.point_at(task.factors, first, task.count);
    shared.pivots.point_at(device::lane() < present ? task.pivots[first + device::lane()]
                                                    : nullptr);

    for (Index layer = device::layer(); layer * sizes.columns < task.nrhs;
         layer += device::layer_count()) {
        const Index b = first + device::lane() / sizes.columns;
        const Index j = layer * sizes.columns + device::lane() % sizes.columns;
        const bool wanted = b < first + present && j < task.nrhs && !task.skip(b);
        Scalar* const x = wanted ? task.B[b] + j * task.ldb : nullptr;
        shared.from.point_at(wanted && task.halfway.given() ? task.halfway[b] : x);
        shared.to.point_at(x);
        task.for_each_sweep([&](Sweep sweep) {
            const StagedSweep staged(sweep, task.band, sizes, shared);
            shared.factor.start_slots_with(staged.diagonals().first);
            staged.run();
        });
    }
}

/// A warp for each system.
TEPHRA_KERNEL(warp_size)
in_place_kernel(Solving task) {
    const Index b = device::block();
    if (task.skip(b)) return;
    for (Index j = device::layer(); j < task.nrhs; j += device::layer_count()) {
        Scalar* const x = task.B[b] + j * task.ldb;
        if (const Scalar* const halfway = task.halfway[b]) {
            for (Index i = device::lane(); i < task.band.n; i += warp_size) x[i] = halfway[i];
            device::sync_warp();
        }
        task.for_each_sweep([&](Sweep sweep) {
            sweep.in_place(task.band, task.band.matrix(task.factors[b]), task.pivots[b], x,
                           Lanes(warp_size));
        });
    }
}

int power_of_two_for(Index least) {
    return static_cast<int>(std::bit_ceil(static_cast<std::size_t>(least)));
}

}  // namespace

bool solve_staged(const Solving& task, const Queue& queue) {
    const int width = width_of(task.band);
    if (width > device::beyond_shared_memory) return false;
    const int cols = solve_chunk.number(queue.device, width);
    const int span = power_of_two_for(task.band.reach + 2 * cols);
    const int most_lanes =
        lesser(power_of_two_for(ceil_div(width, share.number(queue.device, width))), warp_size);

    // Up to this many right-hand sides share a reading of the factors, even if that costs lanes.
    constexpr int sharing = 8;
    const int most_columns = lesser(power_of_two_for(lesser(task.nrhs, warp_size)),
                                    greater(warp_size / most_lanes, sharing));
    for (int columns = most_columns; columns > 0; columns /= 2) {
        const int lanes = lesser(most_lanes, warp_size / columns);
        const SolveSizes sizes{warp_size / lanes / columns, columns, lanes, cols, span};
        const device::Launch launch{
            .blocks = ceil_div(task.count, sizes.members),
            .threads = warp_size,
            .layers = device::layers_for(ceil_div(task.nrhs, columns)),
            .shared_bytes = SharedArena::bytes_for<SolveStorage>(task.band, sizes)};
        if (launch.shared_bytes > device::shared_budget(queue, 1)) continue;
        device::launch<staged_kernel>(queue, launch, task, sizes);
        return true;
    }
    return false;
}

void solve_in_place(const Solving& task, const Queue& queue) {
    device::launch<in_place_kernel>(queue, {task.count, warp_size, device::layers_for(task.nrhs)},
                                    task);
}

}  // namespace tephra::z::gbtrf::kernels
