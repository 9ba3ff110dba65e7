// QR of a small matrix by one group of lanes.
//
// Each lane keeps one column in its registers, so it applies a reflection without the others. To
// make one, the column is spread over the lanes. Each step moves all columns up by a row, so that
// every step is the same code.

#include "templates/device/qr/quick_arithmetic.hpp"
#include "templates/device/vector_shape.hpp"

namespace tephra::z::geqrf::small {
namespace {

using SharedTile = device::SharedTile<Scalar>;

struct Storage {
    SharedTile A;
    SharedTile broadcast;  ///< two rows: the step's column, and its v

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int m, int n, int lanes)
        : A(device::group_slab<Scalar>(arena, m, n)), broadcast(arena.rows<Scalar>(2, lanes)) {}
};

/// What is below the diagonal: an entry in each lane, or zero.
template <int Lanes>
struct Tail : device::QuickArithmetic {
    Scalar entry;

    template <class Measure, class Combine>
    [[nodiscard]] TEPHRA_DEVICE Real fold(Measure measure, Combine combine) const {
        return device::Group<Lanes>::reduce(measure(entry), combine);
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
template <int Lanes>
TEPHRA_DEVICE Scalar make_reflection(SharedTile column, SharedTile broadcast, int rows) {
    const int lane = device::Group<Lanes>::lane();
    const Scalar below = lane > 0 && lane < rows ? broadcast(0, lane) : Scalar{};
    const auto H = Reflector<Scalar>::of(broadcast(0, 0), Tail<Lanes>{{}, below});
    broadcast(1, lane) = lane == 0 ? make_scalar<Scalar>(1) : H(below);
    if (lane < rows) column(lane, 0) = lane == 0 ? make_scalar<Scalar>(H.beta) : H(below);
    return H.tau;
}

/// The smallest orders are bound by their instructions, and have a tenth fewer if they are Plain:
/// by columns and in place.
template <class Shape, bool Plain>
TEPHRA_KERNEL(device::most_group_threads, Shape::blocks(40))
geqrf_kernel(GeqrfArgs task, device::GroupLaunch groups) {
    constexpr int lanes = Shape::lanes;
    if constexpr (Plain) task = {task.A, task.taus, task.info};
    device::GroupStorage storage(groups);
    const int m = task.A.rows;
    const int n = task.A.cols;
    const int lane = Shape::Group::lane();
    const auto [A, broadcast] = Storage(storage.arena, m, n, lanes);
    const Strided<Scalar> a = task[storage.item];
    Scalar* const taus = task.taus[storage.item].data;
    storage.start_load(A, task.input(storage.item, a), m, n);
    device::GroupStorage::await_loads();

    Column<Shape::order> own(A.from(0, lane), lane < n ? m : 0);
    Scalar own_tau{};
    TEPHRA_NO_UNROLL
    for (int k = 0; k < task.taus.rows; ++k) {
        const int rows = m - k;
        if (!is_complex<Scalar> && rows == 1 && n == m) {  // nothing is left to reflect
            if (lane == k) A(k, k) = own.first();
            break;
        }
        if (lane == k) own.send(broadcast, rows);
        device::sync_warp();
        const Scalar tau = make_reflection<lanes>(A.from(k, k), broadcast, rows);
        if (lane == k) own_tau = tau;
        device::sync_warp();
        const Scalar finished = own.reflect(broadcast.from(1, 0), tau, rows);
        if (lane > k && lane < n) A(k, lane) = finished;
    }
    storage.store(a, A, m, n);
    if (storage.shadow) return;
    if (lane < task.taus.rows) taus[lane] = own_tau;
    if (lane == 0) task.info[storage.item] = 0;
}

device::GroupLaunch groups_for(int m, int n, int count) {
    const int lanes = lanes_for_order(greater(m, n));
    return device::GroupLaunch::of<Storage>(count, lanes, m, n, lanes);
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
    dispatch(greater(A.rows, A.cols), VectorOrders{}, [&]<class Order>(Order) {
        using Shape = device::VectorShape<Scalar, Order::value>;
        const device::Launch launch = groups.launch(blocks, queue);
        if (task.by_rows || task.source.given())
            return device::launch<geqrf_kernel<Shape, false>>(queue, launch, task, groups);
        device::launch<geqrf_kernel<Shape, true>>(queue, launch, task, groups);
    });
}

}  // namespace tephra::z::geqrf::small
