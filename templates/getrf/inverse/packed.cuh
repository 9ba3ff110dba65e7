// As small.cuh, for orders a little above a warp's lanes.

#include "runtime/device/packed_storage.hpp"
#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/lu/inverse_row.hpp"

namespace tephra::z::getri::kernels {
namespace {

struct Storage {
    device::SharedTile<Scalar> LU;
    int* partners;  ///< of each row, from 0; negative for a bad pivot
    int* places;    ///< the column to which the swaps take each

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int n, int order)
        : LU(device::group_slab<Scalar>(arena, n, order)),
          partners(arena.array<int>(n)),
          places(arena.array<int>(order)) {}
};

/// The code for c is about as long as the instruction cache, and a block's warps fetch it together.
/// z has too many registers for two such blocks.
constexpr int fewest_threads = is_complex<Scalar> && sizeof(Real) == 4 ? 192 : 0;

template <int Order, int Smallest>
TEPHRA_KERNEL(device::most_packed_threads,
              device::blocks_that_fit(device::most_packed_threads, Order * sizeof(Scalar) / 4 + 32))
packed_kernel(Batch<Scalar> inputs, Pivots pivots, Batch<Scalar> inverses,
              device::PackedLaunch groups) {
    device::PackedStorage storage(groups);
    const int n = inputs.rows;
    const int i = storage.group.rank;
    const bool has_row = !storage.idle && i < n;
    const Storage shared(storage.arena, n, Order);
    if (has_row) {
        const Matrix<Scalar> row = inputs[storage.item].from(i, 0);
        TEPHRA_UNROLL_BY(4)
        for (int j = 0; j < n; ++j) device::cp_async(shared.LU(i, j), row(0, j));
        const int pivot = pivots[storage.item][i];
        shared.partners[i] = is_pivot(pivot, i, n - 1 - i) ? pivot - 1 : -1;
    }
    device::sync_block();

    bool bad = false;
    if (has_row) {
        int place = i;
        TEPHRA_UNROLL_BY(4)
        for (int k = n - 1; k >= 0; --k) {
            bad |= shared.partners[k] < 0;
            place = after_swap(place, k, shared.partners[k]);
        }
        shared.places[i] = place;
        device::cp_async_wait_all();
        shared.LU(i, i) = device::inverse_of_any(shared.LU(i, i));
    }
    device::sync_block();
    if (!has_row) return;

    const Matrix<Scalar> X = inverses[storage.item].from(i, 0);
    if (bad) [[unlikely]] {
        pivots.check.fail(storage.item);
        TEPHRA_NO_UNROLL
        for (int j = 0; j < n; ++j) X(0, j) = nan_of<Scalar>();
        return;
    }
    const auto row = device::row_of_inverse<Order, Smallest>(shared.LU, n, i);
    TEPHRA_UNROLL
    for (int j = 0; j < Order; ++j) {
        if (j < Smallest || j < n) X(0, shared.places[j]) = row.entries[j];
    }
}

}  // namespace

bool invert_packed(const GetriArgs& task, const Queue& queue) {
    const int n = task.LU.rows;
    if (n <= largest_small_order) return false;
    return dispatch<largest_small_order + 1>(n, PackedOrders<Scalar>{}, [&]<class Order>(Order) {
        const auto groups = device::PackedLaunch::of<Storage>(task.LU.count, n, fewest_threads,
                                                              queue, n, Order::value);
        if (groups.per_block == 0) return false;
        device::launch<packed_kernel<Order::value, Order::smallest>>(
            queue, groups.launch(), task.LU, task.pivots, task.X, groups);
        return true;
    });
}

}  // namespace tephra::z::getri::kernels
