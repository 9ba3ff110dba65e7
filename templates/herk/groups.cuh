// A batch of small updates, each by a group of lanes. X and C lie in the group's storage, and each
// lane takes one tile of the triangle after another.

#include "runtime/device/group_storage.hpp"
#include "templates/device/triangular_index.hpp"

namespace tephra::z::herk::kernels {
namespace {

/// The order of a tile.
constexpr int side = 4;

/// X is transposed, so that a tile's operands are runs along the rows of a slab. So is C.
struct GroupOperands {
    device::SharedTile<Scalar> X;
    device::SharedTile<Scalar> C;

    TEPHRA_HOST_DEVICE GroupOperands(device::SharedArena& arena, int n, int k)
        : X(device::group_slab<Scalar>(arena, k, n)),
          C(device::group_slab<Scalar>(arena, round_up(n, side), n)) {}
};

/// The group calls visit(i, j) for each entry of an order n lower triangle, in the order of memory.
/// Each column and the one that is as far from the other end make a column of n + 1 entries.
template <class Visit>
TEPHRA_DEVICE void for_each_in_triangle(int n, bool by_rows, device::ThreadGroup group,
                                        Visit visit) {
    for (device::ThreadMap map{n + 1, group}; 2 * map.j < n;
         map.j += map.right + (map.step_down() ? 1 : 0)) {
        const bool second = map.i >= n - map.j;
        const int j = second ? n - 1 - map.j : map.j;
        const int i = second ? map.i - 1 : map.i + map.j;
        if (!second || j != map.j) visit(by_rows ? n - 1 - j : i, by_rows ? n - 1 - i : j);
    }
}

TEPHRA_DEVICE void update_tile(const Update& update, const GroupOperands& staged, int top,
                               int left) {
    using Run = device::AlignedVector<Scalar, side>;
    Run negated[side] = {};
    TEPHRA_UNROLL_BY(2)
    for (int k = 0; k < update.k; ++k) {
        const Run a = staged.X.run<side>(k, top);
        const Run b = staged.X.run<side>(k, left);
        TEPHRA_UNROLL
        for (int j = 0; j < side; ++j) {
            TEPHRA_UNROLL
            for (int i = 0; i < side; ++i)
                negated[j][i] = subtract_product(negated[j][i], a[i], conj(b[j]));
        }
    }
    TEPHRA_UNROLL
    for (int j = 0; j < side; ++j) {
        Run column = staged.C.run<side>(left + j, top);
        TEPHRA_UNROLL
        for (int i = 0; i < side; ++i)
            column[i] = update.merged(-negated[j][i], column[i], i == j && top == left);
        staged.C.run<side>(left + j, top) = column;
    }
}

TEPHRA_KERNEL(device::most_group_threads)
groups_kernel(UniformUpdates updates, device::GroupLaunch groups) {
    device::GroupStorage storage(groups);
    const Update update = updates[storage.item];
    const int n = update.n;
    const Strided<Scalar> C = update.C.strided();
    const GroupOperands staged(storage.arena, n, update.k);
    if (update.k > 0) storage.start_load(staged.X, update.X.strided().transpose(), update.k, n);
    if (update.beta != 0) {
        for_each_in_triangle(n, update.C.transposed, storage.group,
                             [&](int i, int j) { device::cp_async(staged.C(j, i), C(i, j)); });
    }
    device::GroupStorage::await_loads();

    const auto tiles = static_cast<int>(device::triangular(round_up(n, side) / side));
    for (int tile = storage.group.rank; tile < tiles; tile += storage.group.size) {
        const auto [down, across] = device::in_triangle(tile);
        update_tile(update, staged, down * side, across * side);
    }
    device::sync_warp();
    if (storage.shadow) return;
    for_each_in_triangle(n, update.C.transposed, storage.group,
                         [&](int i, int j) { C(i, j) = staged.C(j, i); });
}

}  // namespace

bool update_by_groups(const UniformUpdates& updates, int lanes, const Queue& queue) {
    constexpr int blocks_wanted = 12;
    const Update& each = updates.common;
    if (greater(each.n, each.k) > largest_in_groups) return false;
    const auto groups =
        device::GroupLaunch::of<GroupOperands>(updates.count, lanes, each.n, each.k);
    if (!groups.fit(queue)) return false;
    device::launch<groups_kernel>(queue, groups.launch(blocks_wanted, queue), updates, groups);
    return true;
}

}  // namespace tephra::z::herk::kernels
