// QR of a small matrix by one group of lanes.
//
// Each lane keeps one column in its registers, so it applies a reflection without the others. To
// make one, the column is spread over the lanes. Each step moves all columns up by a row, so that
// every step is the same code.
//
// A matrix may have a few more columns than a warp has lanes. The first ones, its border, then stay
// in shared memory. They are soon finished, and until then meet each reflection spread over the
// lanes.

#include "templates/device/qr/columns.hpp"
#include "templates/device/qr/teams.hpp"
#include "templates/device/vector_shape.hpp"

namespace tephra::z::geqrf::small {
namespace {

using SharedTile = device::SharedTile<Scalar>;

struct Storage {
    SharedTile A;
    SharedTile broadcast;  ///< two rows: the step's column, and its v

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int m, int n, int length)
        : A(device::group_slab<Scalar>(arena, m, n)), broadcast(arena.rows<Scalar>(2, length)) {}
};

using Orders = Sizes<4, 8, 16, 24, largest_small_order, largest_bordered>;

/// Of the broadcast's rows.
constexpr int length_for(int order) {
    return order > largest_small_order ? largest_bordered : lanes_for_order(order);
}

template <int Order>
constexpr int length_of = length_for(Order);

/// What is below the diagonal: each lane has the entries `Lanes` apart from its own, or zeros.
template <int Lanes, int Each>
struct Tail : device::QuickArithmetic {
    Scalar entries[Each];

    template <class Measure, class Combine>
    [[nodiscard]] TEPHRA_DEVICE Real fold(Measure measure, Combine combine) const {
        Real own = measure(entries[0]);
        if constexpr (Each > 1) own = combine(own, measure(entries[1]));
        return device::Group<Lanes>::reduce(own, combine);
    }

    static TEPHRA_DEVICE bool any(bool vote) { return device::any_lane(vote); }
};

/// A column from the step's row down. It goes by runs, and what the last has beyond `rows` meets
/// only zeros of v.
template <int Order>
class Column {
public:
    TEPHRA_DEVICE Column(SharedTile source, int rows) {
        TEPHRA_UNROLL
        for (int i = 0; i < Order; ++i) entries_[i] = i < rows ? source(i, 0) : Scalar{};
    }

    [[nodiscard]] TEPHRA_DEVICE Scalar first() const { return entries_[0]; }

    TEPHRA_DEVICE void send(SharedTile broadcast, int rows) const {
        for_each_run(rows, [&](int first) {
            AlignedVector run;
            TEPHRA_UNROLL
            for (int i = 0; i < length; ++i) run[i] = entries_[first + i];
            broadcast.run<length>(0, first) = run;
        });
    }

    /// Applies H^H, and returns the first entry, which is R's.
    TEPHRA_DEVICE Scalar reflect(SharedTile v, Scalar tau, int rows) {
        Scalar dots[2] = {};
        for_each_run(rows, [&](int first) {
            const AlignedVector run = v.run<length>(0, first);
            TEPHRA_UNROLL
            for (int i = 0; i < length; ++i)
                dots[i % 2] = subtract_product(dots[i % 2], -conj(run[i]), entries_[first + i]);
        });
        const Scalar weight = tau == Scalar{} ? tau : conj(tau) * (dots[0] + dots[1]);
        const Scalar finished = entries_[0] - weight;

        device::sync_warp();  // or v would be kept in registers
        for_each_run(rows, [&](int first) {
            const AlignedVector run = v.run<length>(0, first);
            TEPHRA_UNROLL
            for (int i = first; i < first + length; ++i) {
                if (i > 0) entries_[i - 1] = subtract_product(entries_[i], run[i - first], weight);
            }
        });
        return finished;
    }

private:
    static constexpr int length = Order > 8 && sizeof(Scalar) < 16 ? 8 : 4;
    using AlignedVector = device::AlignedVector<Scalar, length>;

    template <class Visit>
    static TEPHRA_DEVICE void for_each_run(int rows, Visit visit) {
        TEPHRA_UNROLL
        for (int first = 0; first < Order; first += length) {
            if (first > 0 && first >= rows) break;
            visit(first);
        }
    }

    Scalar entries_[Order];
};

/// From the column in the broadcast's first row. Puts v in its second, and beta and v in `column`.
/// Returns tau.
template <int Lanes, int Length>
TEPHRA_DEVICE Scalar make_reflection(SharedTile column, SharedTile broadcast, int rows) {
    constexpr int each = Length > Lanes ? 2 : 1;
    const int lane = device::Group<Lanes>::lane();
    Tail<Lanes, each> below;
    TEPHRA_UNROLL
    for (int e = 0; e < each; ++e) {
        const int i = lane + e * Lanes;
        below.entries[e] = i > 0 && i < rows ? broadcast(0, i) : Scalar{};
    }
    const auto H = Reflector<Scalar>::of(broadcast(0, 0), below);
    TEPHRA_UNROLL
    for (int e = 0; e < each; ++e) {
        const int i = lane + e * Lanes;
        const Scalar entry = H(below.entries[e]);
        if (e == 0 || i < Length) broadcast(1, i) = i == 0 ? make_scalar<Scalar>(1) : entry;
        if (i < rows) column(i, 0) = i == 0 ? make_scalar<Scalar>(H.beta) : entry;
    }
    return H.tau;
}

/// Takes the steps of the first `border` columns. Each meets the rest of those and `own` columns.
template <class Own>
TEPHRA_DEVICE void factor_border(const Storage& storage, int m, int border, Own& own,
                                 Scalar* taus) {
    const auto [A, broadcast] = storage;
    const int lane = device::lane();
    const device::GroupTeam warp{device::warp_size, lane};
    TEPHRA_NO_UNROLL
    for (int k = 0; k < lesser(border, m); ++k) {
        const int rows = m - k;
        for (int i = lane; i < rows; i += device::warp_size) broadcast(0, i) = A(k + i, k);
        device::sync_warp();
        const Scalar tau =
            make_reflection<device::warp_size, largest_bordered>(A.from(k, k), broadcast, rows);
        if (taus != nullptr && lane == 0) taus[k] = tau;
        device::sync_warp();
        for_each_column(warp, k + 1, border, [&](const auto& lanes, int j, bool there) {
            apply_reflector(lanes, A.from(k, k), conj(tau), A.from(k, j), there ? rows : 0);
        });
        A(k, border + lane) = own.reflect(broadcast.from(1, 0), tau, rows);
    }
}

/// The smallest orders are bound by their instructions, and have a tenth fewer if they are Plain:
/// by columns and in place.
template <int Order, bool Plain>
TEPHRA_KERNEL(device::most_group_threads, device::VectorShape<Scalar, Order>::blocks(40))
geqrf_kernel(GeqrfArgs task, device::GroupLaunch groups) {
    constexpr int length = length_of<Order>;
    constexpr int lanes = lesser(length, device::warp_size);
    if constexpr (Plain) task = {task.A, task.taus, task.info};
    device::GroupStorage storage(groups);
    const int m = task.A.rows;
    const int n = task.A.cols;
    const int border = Order > lanes ? greater(n - lanes, 0) : 0;
    const int column = border + device::Group<lanes>::lane();
    const Storage tiles(storage.arena, m, n, length);
    const auto [A, broadcast] = tiles;
    const Strided<Scalar> a = task[storage.item];
    Scalar* const taus = task.taus[storage.item].data;
    storage.start_load(A, task.input(storage.item, a), m, n);
    device::GroupStorage::await_loads();

    Column<Order> own(A.from(0, column), column < n ? m : 0);
    if constexpr (Order > lanes)
        factor_border(tiles, m, border, own, storage.shadow ? nullptr : taus);
    Scalar own_tau{};
    TEPHRA_NO_UNROLL
    for (int k = border; k < task.taus.rows; ++k) {
        const int rows = m - k;
        if (!is_complex<Scalar> && rows == 1 && n == m) {  // nothing is left to reflect
            if (column == k) A(k, k) = own.first();
            break;
        }
        if (column == k) own.send(broadcast, rows);
        device::sync_warp();
        const Scalar tau = make_reflection<lanes, length>(A.from(k, k), broadcast, rows);
        if (column == k) own_tau = tau;
        device::sync_warp();
        const Scalar finished = own.reflect(broadcast.from(1, 0), tau, rows);
        if (column > k && column < n) A(k, column) = finished;
    }
    storage.store(a, A, m, n);
    if (storage.shadow) return;
    if (column < task.taus.rows) taus[column] = own_tau;
    if (column == border) task.info[storage.item] = 0;
}

device::GroupLaunch groups_for(int m, int n, int count) {
    const int length = length_for(greater(m, n));
    return device::GroupLaunch::of<Storage>(count, lesser(length, device::warp_size), m, n, length);
}

}  // namespace

int per_block(int m, int n, int blocks, const Queue& queue) {
    if (is_tiny(m, n)) return tiny_per_block(n);
    return groups_for(m, n, 1).per_block(blocks, queue);
}

void factor(const GeqrfArgs& task, int blocks, const Queue& queue) {
    const Batch<Scalar>& A = task.A;
    if (is_tiny(A.rows, A.cols)) return factor_tiny(task, queue);
    const device::GroupLaunch groups = groups_for(A.rows, A.cols, A.count);
    dispatch(greater(A.rows, A.cols), Orders{}, [&]<class Order>(Order) {
        const device::Launch launch = groups.launch(blocks, queue);
        if constexpr (Order::value <= largest_small_order) {
            if (!task.by_rows && !task.source.given())
                return device::launch<geqrf_kernel<Order::value, true>>(queue, launch, task,
                                                                        groups);
        }
        device::launch<geqrf_kernel<Order::value, false>>(queue, launch, task, groups);
    });
}

}  // namespace tephra::z::geqrf::small
