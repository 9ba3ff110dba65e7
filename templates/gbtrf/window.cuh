// LU of a narrow band. A group of lanes takes each matrix, and each lane keeps one row of the
// window in registers. A swap only exchanges two rows' positions. A step moves each row one
// register to the left as it updates it, and the lane whose row was the pivot's takes the next row
// of the matrix.

#include "runtime/device/group.hpp"
#include "runtime/device/pivot_keys.hpp"

namespace tephra::z::gbtrf::kernels {
namespace {

template <int Lanes>
TEPHRA_DEVICE_COLD int find_position_exactly(Scalar entry, int position, bool running) {
    using Candidate = PivotCandidate<Real>;
    const Candidate own = running ? Candidate::of(entry, position, 0) : Candidate{};
    const auto better = [](Candidate a, Candidate b) { return Candidate::better(a, b); };
    return device::Group<Lanes>::reduce(own, better).row;
}

/// The position of the pivot, among the entries of a group's lanes that are in the running.
template <int Lanes>
TEPHRA_DEVICE int find_position(Scalar entry, int position, bool running) {
    using Keys = device::PivotKeys<Scalar>;
    constexpr Keys code{Lanes - 1};
    const int key = running ? code.key(entry, position) : Keys::none;
    const int best = device::Group<Lanes>::max(key);
    if (device::any_lane(!Keys::names_moderate_pivot(best) || code.too_close_to_call(key, best)))
        [[unlikely]]
        return find_position_exactly<Lanes>(entry, position, running);
    return code.position(best);
}

struct WindowStorage {
    /// The ring holds the columns of a chunk of steps, those that the steps reach, and a chunk that
    /// is on its way. A passenger rides in it as one more diagonal.
    TEPHRA_HOST_DEVICE WindowStorage(SharedArena& arena, const Band& band, int members, int width,
                                     int chunk, bool with_passengers)
        : ring(arena, members, band.factors().count() + (with_passengers ? 1 : 0),
               2 * chunk + band.reach + 1),
          leaving(arena.rows<Scalar>(members, width + device::per_access<Scalar>)),
          entering(arena.rows<Scalar>(members, leaving.pitch)),
          chosen(arena.rows<int>(members, chunk + 1)),
          pivots(arena, members),
          from(arena, members),
          to(arena, members) {}

    ColumnRing ring;

    // Rows lie across the ring's columns. They pass through these, which a lane can read or write
    // 16 bytes at a time.
    Slab<Scalar> leaving;
    Slab<Scalar> entering;

    Slab<int> chosen;
    Vectors<int> pivots;
    Vectors<Scalar> from;
    Vectors<Scalar> to;
};

/// A lane's row. What lies beyond the matrix is garbage, which never reaches an entry of it.
template <int Lanes, int Width>
class WindowRow {
    using Group = device::Group<Lanes>;
    using Row = device::Run<Scalar, Width>;

public:
    /// Takes the first rows from the ring.
    TEPHRA_DEVICE WindowRow(const Factoring& task, const WindowStorage& shared, bool with_passenger)
        : task_(task), shared_(shared), with_passenger_(with_passenger) {
        if (Group::lane() <= band().below) {
            position_ = Group::lane();
            TEPHRA_UNROLL
            for (int j = 0; j < Width; ++j) {
                if (j <= band().reach && j - position_ <= band().above)
                    row_[j] = column(0, j)[position_ - j];
            }
            if (with_passenger) passenger_ = passenger(0, position_);
        }
        for (int j = Group::lane(); j < Width; j += Lanes) entering()[j] = {};
        device::sync_warp();
    }

    /// Step k, whose column has this slot. Returns the pivot's row, from 0.
    TEPHRA_DEVICE int step(int k, int slot) {
        const bool running = position_ <= band().rows_after(k);
        const int pivot = task_.pivoting ? find_position<Lanes>(row_[0], position_, running) : 0;
        const bool leaves = position_ == pivot;
        if (leaves) leaving() = row_;
        if (leaves && with_passenger_) passenger(slot, 0) = passenger_;
        if (position_ == 0) position_ = pivot;
        for_own_columns([&](int j) { entering()[j] = column(slot, j + 1)[band().below - j]; });
        device::sync_warp();

        if (first_zero_ == 0 && leaving()[0] == Scalar{}) first_zero_ = k + 1;
        const Scalar multiplier = eliminate(slot);
        for_own_columns(
            [&](int j) { column(slot, j)[-j] = j <= task_.reach() ? leaving()[j] : Scalar{}; });
        if (leaves) {
            take_next_row(slot);
        } else if (position_ != no_row) {
            column(slot, 0)[position_--] = multiplier;
        }
        device::sync_warp();
        return k + pivot;
    }

    [[nodiscard]] TEPHRA_DEVICE int first_zero() const { return first_zero_; }

private:
    static constexpr int no_row = Lanes;

    [[nodiscard]] TEPHRA_DEVICE const Band& band() const { return task_.band; }

    [[nodiscard]] TEPHRA_DEVICE Scalar* column(int slot, int further) const {
        return shared_.ring.column(Group::index(), shared_.ring.after(slot, further));
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar& passenger(int slot, int further) const {
        return column(slot, further)[band().below + 1];
    }

    [[nodiscard]] TEPHRA_DEVICE Row& leaving() const {
        return shared_.leaving.template run<Width>(Group::index(), 0);
    }

    [[nodiscard]] TEPHRA_DEVICE Row& entering() const {
        return shared_.entering.template run<Width>(Group::index(), 0);
    }

    /// The lanes share out the window's columns.
    template <class Visit>
    TEPHRA_DEVICE void for_own_columns(Visit visit) const {
        TEPHRA_UNROLL
        for (int first = 0; first < Width; first += Lanes) {
            if (first + Group::lane() <= band().reach) visit(first + Group::lane());
        }
    }

    /// Returns the row's multiplier.
    TEPHRA_DEVICE Scalar eliminate(int slot) {
        const Row& above = leaving();
        const Scalar multiplier = device::multiplier_for(row_[0], above[0]);
        TEPHRA_UNROLL
        for (int j = 1; j < Width; ++j)
            row_[j - 1] = subtract_product(row_[j], multiplier, above[j]);
        row_[Width - 1] = {};
        if (with_passenger_)
            passenger_ = subtract_product(passenger_, multiplier, passenger(slot, 0));
        return multiplier;
    }

    TEPHRA_DEVICE void take_next_row(int slot) {
        row_ = entering();
        position_ = band().below;
        if (with_passenger_) passenger_ = passenger(slot, band().below + 1);
    }

    const Factoring& task_;
    const WindowStorage& shared_;
    bool with_passenger_;
    Row row_{};
    Scalar passenger_{};
    int position_ = no_row;  ///< from the window's top
    int first_zero_ = 0;
};

template <int Lanes, int Width>
TEPHRA_KERNEL(warp_size)
window_kernel(Factoring task, Passengers passengers, int chunk) {
    using Group = device::Group<Lanes>;
    constexpr int members = warp_size / Lanes;
    const Band& band = task.band;
    const bool with_passengers = passengers.from.given();
    auto arena = SharedArena::of_block();
    WindowStorage shared(arena, band, members, Width, chunk, with_passengers);
    const ColumnRing& ring = shared.ring;

    const Index first = device::block() * members;
    const int present = lesser(members, static_cast<int>(task.count - first));
    const auto own = [&](const auto& starts) {
        return device::lane() < present ? starts[first + device::lane()] : nullptr;
    };
    shared.ring.point_at(task.A, first, task.count);
    shared.ring.start_slots_with(-band.reach);
    shared.pivots.point_at(own(task.pivots));
    shared.from.point_at(own(passengers.from));
    shared.to.point_at(own(passengers.to));
    device::sync_warp();

    const auto transfer = [&](auto move, Diagonals diagonals, const Vectors<Scalar>& vectors,
                              Index j, int slot, int cols) {
        ring.transfer(move, band, diagonals, j, slot, cols);
        if (!with_passengers) return;
        vectors.transfer(move, j, cols, band.n, [&](int b, int e) -> Scalar& {
            return ring.column(b, ring.after(slot, e))[band.below + 1];
        });
    };
    const int ahead = chunk + band.reach + 1;
    transfer(StartLoad{}, band.input(), shared.from, 0, 0, ahead);
    await_chunk();
    WindowRow<Lanes, Width> row(task, shared, with_passengers);

    int slot = 0;
    for (Index k = 0; k < band.columns_used(); k += chunk, slot = ring.after(slot, chunk)) {
        transfer(StartLoad{}, band.input(), shared.from, k + ahead, ring.after(slot, ahead), chunk);
        const int steps = lesser(chunk, static_cast<int>(band.steps() - k));
        TEPHRA_NO_UNROLL
        for (int s = 0; s < steps; ++s) {
            const int pivot = row.step(static_cast<int>(k) + s, ring.after(slot, s));
            if (Group::lane() == 0) shared.chosen(Group::index(), s) = pivot + 1;
        }
        device::sync_warp();
        transfer(Store{}, band.factors(), shared.to, k, slot, chunk);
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
constexpr std::array<WindowSize, 6> window_sizes{
    {{2, 4}, {4, 8}, {8, 16}, {16, 24}, {16, 32}, {most_window_rows, most_window_columns}}};

template <std::size_t Size = 0>
bool launch_window(const Factoring& task, const Passengers& passengers, const Queue& queue) {
    constexpr int lanes = window_sizes[Size].lanes;
    constexpr int width = window_sizes[Size].width;
    if constexpr (Size + 1 < window_sizes.size()) {
        if (task.band.below >= lanes || task.band.reach >= width)
            return launch_window<Size + 1>(task, passengers, queue);
    }
    constexpr int members = warp_size / lanes;
    const int cols = chunk.number(queue.device, width_of(task.band));
    const device::Launch launch{.blocks = ceil_div(task.count, members),
                                .threads = warp_size,
                                .shared_bytes = SharedArena::bytes_for<WindowStorage>(
                                    task.band, members, width, cols, passengers.from.given())};
    if (launch.shared_bytes > device::shared_budget(queue, 1)) return false;
    device::launch<window_kernel<lanes, width>>(queue, launch, task, passengers, cols);
    return true;
}

}  // namespace

bool factor_in_window(const Factoring& task, const Passengers& passengers, const Queue& queue) {
    return fits_a_window(task.band) && launch_window(task, passengers, queue);
}

}  // namespace tephra::z::gbtrf::kernels
