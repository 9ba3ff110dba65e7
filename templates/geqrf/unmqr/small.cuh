// Products with a small Q. A group of lanes has its vectors in shared memory, and each lane keeps
// one column of C in its registers.

#include "templates/device/vector_shape.hpp"

namespace tephra::z::geqrf::kernels {
namespace {

using SharedTile = device::SharedTile<Scalar>;

/// The entries of v that a lane reads at a time.
TEPHRA_HOST_DEVICE constexpr int run_for(int rows) {
    return rows > 8 && sizeof(Scalar) < 16 ? 8 : 4;
}

/// C passes through the place of V, before and after.
struct Storage {
    Scalar* taus;
    SharedTile C;
    SharedTile V;  ///< a vector in each row

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int rows, int steps, int cols)
        : taus(arena.array<Scalar>(steps)),
          C{nullptr, round_up(cols, 4) | device::per_access<Scalar>},
          V{nullptr, round_up(rows, run_for(rows)) | device::per_access<Scalar>} {
        C.data = V.data = arena.array<Scalar>(greater(rows * C.pitch, steps * V.pitch));
    }
};

template <int Order>
class Column {
public:
    static constexpr int length = run_for(Order);

    template <class Entry>
    TEPHRA_DEVICE explicit Column(Entry entry) {
        TEPHRA_UNROLL
        for (int i = 0; i < Order; ++i) entries_[i] = entry(i);
    }

    /// v is spelled out over the runs that have its rows, from k on.
    TEPHRA_DEVICE void reflect(SharedTile v, Scalar tau, int k, int rows) {
        const auto for_each_entry = [&](auto visit) {
            TEPHRA_UNROLL
            for (int first = 0; first < Order; first += length) {
                if (first + length <= k || first >= rows) continue;
                const device::AlignedVector<Scalar, length> run = v.run<length>(0, first);
                TEPHRA_UNROLL
                for (int i = 0; i < length; ++i) visit(run[i], first + i);
            }
        };
        Scalar dots[2] = {};
        for_each_entry([&](Scalar entry, int i) {
            dots[i % 2] = subtract_product(dots[i % 2], -conj(entry), entries_[i]);
        });
        const Scalar weight = tau == Scalar{} ? tau : tau * (dots[0] + dots[1]);
        device::sync_warp();  // or v would be kept in registers
        for_each_entry([&](Scalar entry, int i) {
            entries_[i] = subtract_product(entries_[i], entry, weight);
        });
    }

    TEPHRA_DEVICE void store(SharedTile target, int rows, bool conjugates) const {
        TEPHRA_UNROLL
        for (int i = 0; i < Order; ++i) {
            if (i < rows) target(i, 0) = conj_if(conjugates, entries_[i]);
        }
    }

private:
    Scalar entries_[Order];
};

/// Each member has `parts` groups. A conjugated Q is one between two conjugations of C.
template <int Order>
TEPHRA_KERNEL(device::most_group_threads, device::VectorShape<Scalar, Order>::blocks(48))
unmqr_kernel(TEPHRA_GRID_CONSTANT const UnmqrArgs task, device::GroupLaunch groups, int parts) {
    device::GroupStorage storage(groups);
    const Index member = parts == 1 ? storage.item : storage.item / parts;
    const int left = static_cast<int>(storage.item - member * parts) * groups.lanes;
    const int m = task.Q.rows;
    const int steps = task.Q.steps();
    const int cols = lesser(groups.lanes, task.cols - left);
    const int lane = storage.group.rank;
    const auto [taus, C, V] = Storage(storage.arena, m, steps, lesser(groups.lanes, task.cols));
    const Strided<Scalar> target = task.C[member].from(0, left);

    if (!task.from_identity) {
        storage.start_load(C, target, m, cols);
        device::GroupStorage::await_loads();
    }
    Column<Order> own([&, C = C](int i) {
        if (task.from_identity) return make_scalar<Scalar>(i == lane ? 1 : 0);
        return i < m && lane < cols ? conj_if(task.Q.conjugated, C(i, lane)) : Scalar{};
    });
    device::sync_warp();

    storage.start_load(V, task.Q.V[member].transpose(), steps, m);
    for (int k = lane; k < steps; k += groups.lanes)
        taus[k] = conj_if(task.adjoint, task.Q.taus[member][k]);
    device::GroupStorage::await_loads();
    constexpr int length = Column<Order>::length;
    for (int k = lane; k < steps; k += groups.lanes) {
        for (int i = k / length * length; i <= k; ++i)
            V(k, i) = make_scalar<Scalar>(i == k ? 1 : 0);
        for (int i = m; i % length != 0; ++i) V(k, i) = {};
    }
    device::sync_warp();

    TEPHRA_NO_UNROLL
    for (int turn = 0; turn < steps; ++turn) {
        const int k = task.adjoint ? turn : steps - 1 - turn;
        own.reflect(V.from(k, 0), taus[k], k, m);
    }
    device::sync_warp();
    if (lane < cols) own.store(C.from(0, lane), m, task.Q.conjugated);
    storage.store(target, C, m, cols);
}

}  // namespace

void apply_small(const UnmqrArgs& task, int blocks, const Queue& queue) {
    const int m = task.Q.rows;
    // Few columns get more lanes than they need, so that a warp's share of memory stays small.
    const int lanes =
        lanes_for_order(greater(lesser(task.cols, device::warp_size), task.Q.steps() / 2));
    const auto parts = static_cast<int>(ceil_div(task.cols, lanes));
    const auto groups = device::GroupLaunch::of<Storage>(Index{task.Q.count()} * parts, lanes, m,
                                                         task.Q.steps(), lesser(lanes, task.cols));
    dispatch(m, VectorOrders{}, [&]<class Order>(Order) {
        device::launch<unmqr_kernel<Order::value>>(queue, groups.launch(blocks, queue), task,
                                                   groups, parts);
    });
}

}  // namespace tephra::z::geqrf::kernels
