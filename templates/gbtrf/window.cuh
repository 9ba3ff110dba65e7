// LU of a narrow band. A group of lanes takes each matrix, and each lane keeps one row of the
// window in registers. A swap only exchanges two rows' positions. A step moves each row one
// register to the left as it updates it, and the lane whose row was the pivot's takes the next row
// of the matrix.

#include <array>

#include "runtime/device/group.hpp"
#include "templates/device/lu/pivot_keys.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

template <int Lanes>
TEPHRA_DEVICE_COLD int find_position_exactly(Scalar entry, int position, bool running) {
    using Candidate = PivotCandidate<Real>;
    const Candidate own = running ? Candidate::of(entry, position, 0) : Candidate{};
    const auto better = [](Candidate a, Candidate b) { return Candidate::better(a, b); };
    return device::Group<Lanes>::reduce(own, better).row;
}

struct PivotChoice {
    int position;
    bool moderate;  ///< in all the groups of the warp
};

/// Among the entries of a group's lanes that are in the running.
template <int Lanes>
TEPHRA_DEVICE PivotChoice choose_pivot(Scalar entry, int position, bool running) {
    using Keys = device::PivotKeys<Scalar>;
    constexpr Keys code{Lanes - 1};
    const int key = running ? code.key(entry, position) : Keys::none;
    const int best = device::Group<Lanes>::max(key);
    if (device::any_lane(!Keys::names_moderate_pivot(best) || code.too_close_to_call(key, best)))
        [[unlikely]]
        return {find_position_exactly<Lanes>(entry, position, running), false};
    return {code.position(best), true};
}

struct WindowStorage {
    /// The ring holds the columns of a chunk of steps, those that the steps reach, and a chunk that
    /// is on its way. A fused right-hand side is in it as one more diagonal: step k finds there the
    /// entry of the row that enters, and leaves that of row k.
    TEPHRA_HOST_DEVICE WindowStorage(SharedArena& arena, const Band& band, int members, int width,
                                     int chunk, bool with_rhs)
        : leaving(arena.rows<Scalar>(members, SharedTile<Scalar>::pitch_for(width))),
          entering(arena.rows<Scalar>(members, leaving.pitch)),
          ring(arena, members, {-band.reach, band.below + (with_rhs ? 1 : 0)},
               2 * chunk + band.reach + 1),
          chosen(arena.rows<int>(members, chunk + 1)),
          pivots(arena, members),
          from(arena, members),
          to(arena, members) {}

    // Rows lie across the ring's columns. They pass through these, which a lane can read or write
    // 16 bytes at a time. They come first, so that their addresses are constants.
    SharedTile<Scalar> leaving;
    SharedTile<Scalar> entering;

    ColumnRing ring;
    SharedTile<int> chosen;
    Vectors<int> pivots;
    Vectors<Scalar> from;
    Vectors<Scalar> to;
};

/// A lane's row. What lies beyond the matrix is garbage, which never reaches an entry of it.
template <int Lanes, int Width>
class WindowRow {
    using Group = device::Group<Lanes>;
    using Row = device::AlignedVector<Scalar, Width>;

public:
    /// Takes the first rows from the ring, and from the member's right-hand side, if it has one.
    TEPHRA_DEVICE WindowRow(const GbtrfArgs& task, const WindowStorage& shared, const Scalar* rhs)
        : task_(task), shared_(shared) {
        if (holds_) {
            TEPHRA_UNROLL
            for (int j = 0; j < Width; ++j) {
                if (j <= band().reach && j - position_ <= band().above)
                    row_[j] = shared.ring.column(member_, j)[position_ - j];
            }
            if (rhs != nullptr) rhs_ = rhs[position_];
        }
        TEPHRA_UNROLL
        for (int c = 0; c < columns_each; ++c) {
            const int j = lesser(own_column(c), band().reach);
            in_top_row_[c] = shared.ring.column(member_, j) - j;
            if (own_column(c) < Width) entering()[own_column(c)] = {};
        }
        device::sync_warp();
    }

    /// Step k, which leaves the pivot's row, from 1, in `chosen`.
    TEPHRA_DEVICE void step(int k, int& chosen, bool with_rhs) {
        const bool running = position_ <= lesser(lowest_candidate_, band().m - 1 - k);
        const PivotChoice pivot = choose_pivot<Lanes>(row_[0], position_, running);
        const bool leaves = position_ == pivot.position;
        Scalar* const seat = corner_ + band().below + 1;
        if (leaves) {
            leaving() = row_;
            chosen = k + position_ + 1;
            if (with_rhs) device::swap(rhs_, *seat);
        }
        if (position_ == 0) position_ = pivot.position;
        gather_entering_row();
        device::sync_warp();

        // Without pivoting, the search has not looked for entries that equal the pivot.
        const Scalar multiplier = eliminate(k, pivot.moderate && task_.pivoting);
        if (with_rhs && !leaves) rhs_ = subtract_product(rhs_, multiplier, *seat);
        scatter_leaving_row();
        if (holds_ && !leaves) corner_[position_--] = multiplier;
        if (leaves) {
            row_ = entering();
            position_ = band().below;
        }
        corner_ = next(corner_);
        device::sync_warp();
    }

    [[nodiscard]] TEPHRA_DEVICE int first_zero() const { return first_zero_; }

private:
    /// The lanes share out the window's columns, to move rows across the ring.
    static constexpr int columns_each = ceil_div(Width, Lanes);
    [[nodiscard]] TEPHRA_DEVICE int own_column(int c) const { return c * Lanes + lane_; }

    [[nodiscard]] TEPHRA_DEVICE const Band& band() const { return task_.band; }

    [[nodiscard]] TEPHRA_DEVICE Scalar* next(Scalar* entry) const {
        return shared_.ring.next(member_, entry);
    }

    [[nodiscard]] TEPHRA_DEVICE Row& leaving() const {
        return shared_.leaving.template run<Width>(member_, 0);
    }

    [[nodiscard]] TEPHRA_DEVICE Row& entering() const {
        return shared_.entering.template run<Width>(member_, 0);
    }

    TEPHRA_DEVICE void gather_entering_row() const {
        Scalar entries[columns_each];
        TEPHRA_UNROLL
        for (int c = 0; c < columns_each; ++c)
            entries[c] = moves(c) ? next(in_top_row_[c])[band().below] : Scalar{};
        TEPHRA_UNROLL
        for (int c = 0; c < columns_each; ++c) {
            if (moves(c)) entering()[own_column(c)] = entries[c];
        }
    }

    TEPHRA_DEVICE void scatter_leaving_row() {
        Scalar entries[columns_each];
        TEPHRA_UNROLL
        for (int c = 0; c < columns_each; ++c)
            entries[c] = own_column(c) <= task_.reach() ? leaving()[own_column(c)] : Scalar{};
        TEPHRA_UNROLL
        for (int c = 0; c < columns_each; ++c) {
            if (moves(c)) *in_top_row_[c] = entries[c];
            in_top_row_[c] = next(in_top_row_[c]);
        }
    }

    [[nodiscard]] TEPHRA_DEVICE bool moves(int c) const { return own_column(c) <= band().reach; }

    /// Returns the row's multiplier.
    TEPHRA_DEVICE Scalar eliminate(int k, bool moderate) {
        const Row& above = leaving();
        Scalar multiplier = device::multiply(row_[0], device::inverse(above[0]));
        if (!moderate) [[unlikely]] {
            multiplier = device::multiplier_for(row_[0], above[0]);
            if (first_zero_ == 0 && above[0] == Scalar{}) first_zero_ = k + 1;
        }
        TEPHRA_UNROLL
        for (int j = 1; j < Width; ++j)
            row_[j - 1] = subtract_product(row_[j], multiplier, above[j]);
        row_[Width - 1] = {};
        return multiplier;
    }

    const GbtrfArgs& task_;
    const WindowStorage& shared_;
    int member_ = Group::index();
    int lane_ = Group::lane();
    bool holds_ = lane_ <= band().below;
    int lowest_candidate_ = task_.pivoting ? band().below : 0;
    int position_ = lane_;  ///< from the window's top
    Row row_{};
    Scalar rhs_{};
    int first_zero_ = 0;

    // These go round the ring, so that a step works out no addresses.
    Scalar* corner_ = shared_.ring.column(member_, 0);
    Scalar* in_top_row_[columns_each];
};

template <int Lanes, int Width>
TEPHRA_KERNEL(warp_size)
window_kernel(GbtrfArgs task, FusedRhs rhs, int chunk) {
    using Group = device::Group<Lanes>;
    constexpr int members = warp_size / Lanes;
    const Band& band = task.band;
    const bool with_rhs = rhs.from.given();
    auto arena = SharedArena::of_block();
    const WindowStorage shared(arena, band, members, Width, chunk, with_rhs);
    const ColumnRing& ring = shared.ring;

    const Index first = device::block() * members;
    const int present = lesser(members, static_cast<int>(task.count - first));
    const auto own = [&](const auto& starts) {
        return device::lane() < present ? starts[first + device::lane()] : nullptr;
    };
    shared.ring.point_at(task.A, first, task.count);
    shared.pivots.point_at(own(task.pivots));
    shared.from.point_at(own(rhs.from));
    shared.to.point_at(own(rhs.to));
    device::sync_warp();

    const auto seats_from = [&](int slot) {
        return [&, slot](int b, int e) -> Scalar& {
            return ring.column(b, ring.after(slot, e))[band.below + 1];
        };
    };
    const auto start_load = [&](Index j, int slot, int cols) {
        ring.transfer(StartLoad{}, band, band.input(), j, slot, cols);
        if (with_rhs)
            shared.from.transfer(StartLoad{}, j + band.below + 1, cols, band.n, seats_from(slot));
    };
    const int ahead = chunk + band.reach + 1;
    start_load(0, 0, ahead);
    await_chunk();
    WindowRow<Lanes, Width> row(task, shared,
                                rhs.from[first + lesser(Group::index(), present - 1)]);

    int slot = 0;
    for (Index k = 0; k < band.columns_used(); k += chunk, slot = ring.after(slot, chunk)) {
        start_load(k + ahead, ring.after(slot, ahead), chunk);
        const int steps = lesser(chunk, static_cast<int>(band.steps() - k));
        TEPHRA_NO_UNROLL
        for (int s = 0; s < steps; ++s)
            row.step(static_cast<int>(k) + s, shared.chosen(Group::index(), s), with_rhs);
        ring.transfer(Store{}, band, band.factors(), k, slot, chunk);
        if (with_rhs) shared.to.transfer(Store{}, k, chunk, band.n, seats_from(slot));
        shared.pivots.transfer(Store{}, k, chunk, band.steps(),
                               [&](int b, int s) -> int& { return shared.chosen(b, s); });
        await_chunk();
    }
    if (Group::lane() == 0 && Group::index() < present)
        task.info[first + Group::index()] = row.first_zero();
}

struct WindowSize {
    int lanes;
    int width;
};

/// The lanes move the rows too, so even a window with few rows gets a lane to every two columns.
constexpr std::array<WindowSize, 8> window_sizes{{{2, 4},
                                                  {4, 8},
                                                  {8, 12},
                                                  {8, 16},
                                                  {16, 20},
                                                  {16, 24},
                                                  {16, 28},
                                                  {most_window_rows, most_window_columns}}};

template <std::size_t Size = 0>
bool launch_window(const GbtrfArgs& task, const FusedRhs& rhs, int chunk, const Queue& queue) {
    constexpr int lanes = window_sizes[Size].lanes;
    constexpr int width = window_sizes[Size].width;
    if constexpr (Size + 1 < window_sizes.size()) {
        if (task.band.below >= lanes || task.band.reach >= width)
            return launch_window<Size + 1>(task, rhs, chunk, queue);
    }
    constexpr int members = warp_size / lanes;
    const device::Launch launch{.blocks = ceil_div(task.count, members),
                                .threads = warp_size,
                                .shared_bytes = SharedArena::bytes_for<WindowStorage>(
                                    task.band, members, width, chunk, rhs.from.given())};
    if (launch.shared_bytes > device::shared_budget(queue, 1)) return false;
    device::launch<window_kernel<lanes, width>>(queue, launch, task, rhs, chunk);
    return true;
}

}  // namespace

bool factor_in_window(const GbtrfArgs& task, const FusedRhs& rhs, int chunk, const Queue& queue) {
    return fits_a_window(task.band) && launch_window(task, rhs, chunk, queue);
}

}  // namespace tephra::z::gbtrf::kernels
