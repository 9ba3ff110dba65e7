// The inverse from small factors, by one group of lanes. Each lane works out one row. With no
// right-hand sides in shared memory, more groups fit than in trsm's kernel.

#include "templates/device/lu/inverse_row.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/vector_shape.hpp"

namespace tephra::z::getri::small {
namespace {

using SharedTile = device::SharedTile<Scalar>;

struct Storage {
    SharedTile LU;

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int n, int order)
        : LU(device::group_slab<Scalar>(arena, n, order)) {}
};

template <class Shape>
TEPHRA_KERNEL(device::most_group_threads, Shape::blocks(32))
getri_kernel(Batch<Scalar> inputs, Pivots given, Batch<Scalar> inverses,
             device::GroupLaunch groups) {
    const GetriArgs task{inputs, given, inverses};  // as one argument it would pass 128 bytes
    using Group = Shape::Group;
    device::GroupStorage storage(groups);
    const int n = task.LU.rows;
    const int lane = Group::lane();
    const SharedTile LU = Storage(storage.arena, n, Shape::order).LU;
    const Matrix<Scalar> X = task.X[storage.item];
    const int* const pivots = task.pivots[storage.item].data;

    storage.start_load(LU, task.LU[storage.item].strided(), n, n);
    const int pivot = lane < n ? pivots[lane] : 1;
    const int column = device::source_row<Shape::lanes>(device::row_within(pivot, n), n, false);
    const bool bad = lane < n && !is_pivot(pivot, lane, n - 1 - lane);
    device::GroupStorage::await_loads();

    const auto row = device::inverse_row<Shape::order>(LU, n, lane);
    TEPHRA_UNROLL
    for (int j = 0; j < Shape::order; ++j) {
        const int place = device::shuffle(column, Group::first_lane() + j);
        if (j < n && lane < n && !storage.shadow) X(lane, place) = row.entries[j];
    }

    if (device::any_lane(bad)) [[unlikely]] {
        if (Group::votes(bad) == 0 || lane >= n || storage.shadow) return;
        task.pivots.check.fail(storage.item);
        TEPHRA_NO_UNROLL
        for (int j = 0; j < n; ++j) X(lane, j) = nan_of<Scalar>();
    }
}

device::GroupLaunch groups_for(int n, int count) {
    const int order = dispatch(n, VectorOrders{}, []<class Order>(Order) { return Order::value; });
    return device::GroupLaunch::of<Storage>(count, lanes_for_order(n), n, order);
}

}  // namespace

int per_block(int n, int blocks, const Queue& queue) {
    if (n <= largest_tiny) return tiny_per_block(n);
    return groups_for(n, 1).per_block(blocks, queue);
}

void invert(const GetriArgs& task, int blocks, const Queue& queue) {
    if (task.LU.rows <= largest_tiny) return invert_tiny(task, queue);
    const device::GroupLaunch groups = groups_for(task.LU.rows, task.LU.count);
    dispatch(task.LU.rows, VectorOrders{}, [&]<class Order>(Order) {
        using Shape = device::VectorShape<Scalar, Order::value>;
        device::launch<getri_kernel<Shape>>(queue, groups.launch(blocks, queue), task.LU,
                                            task.pivots, task.X, groups);
    });
}

}  // namespace tephra::z::getri::small
