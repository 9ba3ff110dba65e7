// The solve with L. A block of one warp takes a few systems: some right-hand sides of each of some
// members, with a team of lanes for each system. The multipliers, the pivots and the part of each
// right-hand side that the steps can reach all pass through shared memory, one chunk ahead.

#include <bit>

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
        : factor(arena, sizes.members, {1, band.below}, 2 * sizes.chunk),
          chosen(arena.rows<int>(sizes.members, 2 * sizes.chunk + 1)),
          x(arena.rows<Scalar>(sizes.systems(), sizes.span + sizes.lanes)),
          pivots(arena, sizes.members),
          B(arena, sizes.systems()) {}

    ColumnRing factor;
    SharedTile<int> chosen;
    SharedTile<Scalar> x;
    Vectors<int> pivots;
    Vectors<Scalar> B;
};

/// The sweep of a block's systems. A chunk is named by its first column, which may lie outside the
/// matrix: a right-hand side starts to arrive before the first step, or is still leaving after the
/// last.
class StagedSweep {
public:
    TEPHRA_DEVICE StagedSweep(LowerSweep sweep, const Band& band, SolveSizes sizes,
                              const SolveStorage& shared)
        : sweep_(sweep), band_(band), sizes_(sizes), shared_(shared) {}

    /// Returns whether this lane's system had only good pivots.
    [[nodiscard]] TEPHRA_DEVICE bool run() const {
        unsigned flaws = 0;
        const int length = band_.below;
        const int behind = sweep_.transposed() ? length : 0;
        const int ahead = length - behind;
        const Index direction = sweep_.transposed() ? -1 : 1;
        const Index stride = direction * sizes_.chunk;

        const int start = direction > 0 ? 0 : (band_.n - 1) & -sizes_.chunk;
        Index k = start - direction * (round_up(ahead, sizes_.chunk) + sizes_.chunk);
        const Index turns = 1 + ceil_div(length, sizes_.chunk) + ceil_div(band_.n, sizes_.chunk);
        for (Index turn = 0; turn < turns; ++turn, k += stride) {
            const bool has_steps = k >= 0 && k < band_.n;
            if (has_steps) device::cp_async_wait_all();
            device::sync_warp();
            start_load_columns(k + stride);
            transfer_x(StartLoad{}, k + stride + direction * ahead);
            // With a loop for each direction, no step has to ask for it.
            if (has_steps && sweep_.transposed()) take_steps(sweep_, static_cast<int>(k), flaws);
            if (has_steps && !sweep_.transposed())
                take_steps({MagmaNoTrans}, static_cast<int>(k), flaws);
            transfer_x(Store{}, k - direction * behind);
        }
        device::sync_warp();
        return flaws == 0;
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
        shared_.factor.transfer(StartLoad{}, band_, {1, band_.below}, k, slot, sizes_.chunk);
        shared_.pivots.transfer(StartLoad{}, k, sizes_.chunk, band_.n,
                                [&](int b, int e) -> int& { return shared_.chosen(b, slot + e); });
    }

    template <class Move>
    TEPHRA_DEVICE void transfer_x(Move move, Index first) const {
        shared_.B.transfer(move, first, sizes_.chunk, band_.n,
                           [&](int system, int e) -> Scalar& { return x(system, first + e); });
    }

    /// A bad pivot sets bits of `flaws`, and gives way to the last row of its column: the rest of
    /// the ring may still be loading.
    TEPHRA_DEVICE void take_steps(LowerSweep sweep, int first, unsigned& flaws) const {
        const int system = device::lane() / sizes_.lanes;
        const int member = system / sizes_.columns;
        const auto entry = [&](int i) -> Scalar& { return x(system, i); };
        const int count = lesser(sizes_.chunk, band_.n - first);
        TEPHRA_NO_UNROLL
        for (int turn = 0; turn < count; ++turn) {
            const int k = sweep.column_at(turn, first, first + count);
            const int slot = slot_of(k);
            const unsigned given = shared_.chosen(member, slot) - 1U - k;
            const unsigned below = lesser<unsigned>(given, band_.rows_after(k));
            flaws |= given ^ below;
            sweep.step(band_, k, shared_.factor.column(member, slot), k + static_cast<int>(below),
                       entry, Lanes(sizes_.lanes));
        }
    }

    LowerSweep sweep_;
    const Band& band_;
    SolveSizes sizes_;
    const SolveStorage& shared_;
};

/// A system that is not there, or is skipped, works on garbage and stores nothing.
TEPHRA_KERNEL(warp_size)
staged_kernel(GbtrsArgs task, SolveSizes sizes) {
    auto arena = SharedArena::of_block();
    const SolveStorage shared(arena, task.band, sizes);
    const Index first = device::block() * sizes.members;
    const int present = lesser(sizes.members, static_cast<int>(task.count - first));
    shared.factor.point_at(task.factors, first, task.count);
    shared.pivots.point_at(device::lane() < present ? task.pivots[first + device::lane()]
                                                    : nullptr);

    for (Index pass = device::block_y(); pass * sizes.columns < task.nrhs;
         pass += device::block_count_y()) {
        const Index b = first + device::lane() / sizes.columns;
        const Index j = pass * sizes.columns + device::lane() % sizes.columns;
        const bool wanted = b < first + present && j < task.nrhs && !task.skip(b);
        shared.B.point_at(wanted ? task.B[b] + j * task.ldb : nullptr);
        const bool good = StagedSweep({task.trans}, task.band, sizes, shared).run();

        const int system = device::lane() / sizes.lanes;
        if (Scalar* const x = shared.B.start(system); !good && x != nullptr) [[unlikely]] {
            LowerSweep::spoil(task.band, x, Lanes(sizes.lanes));
            task.check.fail(first + system / sizes.columns);
        }
        device::sync_warp();
    }
}

/// A warp for each system.
TEPHRA_KERNEL(warp_size)
in_place_kernel(GbtrsArgs task) {
    const Index b = device::block();
    if (task.skip(b)) return;
    for (Index j = device::block_y(); j < task.nrhs; j += device::block_count_y()) {
        if (!LowerSweep{task.trans}.in_place(task.band, task.band.matrix(task.factors[b]),
                                             task.pivots[b], task.B[b] + j * task.ldb,
                                             Lanes(warp_size)))
            task.check.fail(b);
    }
}

int power_of_two_for(Index least) {
    return static_cast<int>(std::bit_ceil(static_cast<std::size_t>(least)));
}

}  // namespace

bool solve_lower_staged(const GbtrsArgs& task, int chunk, int share, const Queue& queue) {
    if (task.band.below >= device::beyond_shared_memory) return false;
    const int span = power_of_two_for(task.band.below + 2 * chunk);
    const int most_lanes = lesser(power_of_two_for(ceil_div(task.band.below, share)), warp_size);

    // Up to this many right-hand sides share a reading of the factors, even if that costs lanes.
    constexpr int sharing = 8;
    const int most_columns = lesser(power_of_two_for(lesser(task.nrhs, warp_size)),
                                    greater(warp_size / most_lanes, sharing));
    for (int columns = most_columns; columns > 0; columns /= 2) {
        const int lanes = lesser(most_lanes, warp_size / columns);
        const SolveSizes sizes{warp_size / lanes / columns, columns, lanes, chunk, span};
        const device::Launch launch{
            .blocks = ceil_div(task.count, sizes.members),
            .threads = warp_size,
            .blocks_y = device::blocks_y_for(ceil_div(task.nrhs, columns)),
            .shared_bytes = SharedArena::bytes_for<SolveStorage>(task.band, sizes)};
        if (launch.shared_bytes > device::shared_budget(queue, 1)) continue;
        device::launch<staged_kernel>(queue, launch, task, sizes);
        return true;
    }
    return false;
}

void solve_lower_in_place(const GbtrsArgs& task, const Queue& queue) {
    device::launch<in_place_kernel>(queue, {task.count, warp_size, device::blocks_y_for(task.nrhs)},
                                    task);
}

}  // namespace tephra::z::gbtrf::kernels
