// A small product by one group of lanes. A, B and C all lie in its storage, and each lane takes one
// tile of C after another.

#include "runtime/device/group_storage.hpp"

namespace tephra::z::gemm::small {
namespace {

using SharedTile = device::SharedTile<Scalar>;

/// A and C are transposed, so that a tile's operands are runs along the rows of slabs.
struct Operands {
    SharedTile A;
    SharedTile B;
    SharedTile C;

    TEPHRA_HOST_DEVICE Operands(device::SharedArena& arena, int m, int n, int k)
        : A(device::group_slab<Scalar>(arena, k, m)),
          B(device::group_slab<Scalar>(arena, k, n)),
          C(device::group_slab<Scalar>(arena, round_up(n, 4), m)) {}
};

/// The four rows of a tile, or its four columns. Neighbouring tiles have neighbouring runs, which
/// keeps their lanes off each other's banks.
struct Side {
    static constexpr int size = 4;
    static constexpr int length = device::per_access<Scalar>;
    using AlignedVector = device::AlignedVector<Scalar, length>;
    using Entries = Scalar[size];

    int tile;
    int tiles;

    TEPHRA_DEVICE int operator[](int r) const {
        return (r / length * tiles + tile) * length + r % length;
    }

    TEPHRA_DEVICE void load(Entries& entries, SharedTile slab, int row) const {
        TEPHRA_UNROLL
        for (int r = 0; r < size; r += length) {
            const AlignedVector run = slab.run<length>(row, (*this)[r]);
            TEPHRA_UNROLL
            for (int i = 0; i < length; ++i) entries[r + i] = run[i];
        }
    }
};

TEPHRA_DEVICE void multiply_tile(const GemmArgs& task, const Operands& staged, Side rows,
                                 Side cols) {
    Side::Entries sums[Side::size] = {};
    TEPHRA_UNROLL_BY(2)
    for (int k = 0; k < task.k; ++k) {
        Side::Entries a;
        Side::Entries b;
        rows.load(a, staged.A, k);
        cols.load(b, staged.B, k);
        TEPHRA_UNROLL
        for (int j = 0; j < Side::size; ++j) {
            TEPHRA_UNROLL
            for (int i = 0; i < Side::size; ++i)
                sums[j][i] = subtract_product(sums[j][i], a[i], task.right(b[j]));
        }
    }
    TEPHRA_UNROLL
    for (int j = 0; j < Side::size; ++j) {
        TEPHRA_UNROLL
        for (int r = 0; r < Side::size; r += Side::length) {
            Side::AlignedVector& place = staged.C.run<Side::length>(cols[j], rows[r]);
            Side::AlignedVector run = place;
            TEPHRA_UNROLL
            for (int i = 0; i < Side::length; ++i) run[i] = task.blended(sums[j][r + i], run[i]);
            place = run;
        }
    }
}

template <bool InPlace>
TEPHRA_KERNEL(device::most_group_threads)
gemm_kernel(TEPHRA_GRID_CONSTANT const GemmArgs task, device::GroupLaunch groups) {
    device::GroupStorage storage(groups);
    const Operands staged(storage.arena, task.m, task.n, task.k);
    const Strided<Scalar> C = task.C[storage.item];
    const Strided<Scalar> old = InPlace ? C : task.old[storage.item];
    if (task.k > 0) {
        const Strided<Scalar> A = task.A[storage.item].transpose();
        const Strided<Scalar> B = task.B[storage.item];
        storage.start_load(staged.A, A, task.k, task.m);
        storage.start_load(staged.B, B, task.k, task.n);
    }
    if (task.reads_c()) storage.start_load(staged.C, old.transpose(), task.n, task.m);
    device::GroupStorage::await_loads();

    const int down = round_up(task.m, Side::size) / Side::size;
    const int across = round_up(task.n, Side::size) / Side::size;
    for (int tile = storage.group.rank; tile < down * across; tile += storage.group.size)
        multiply_tile(task, staged, {tile % down, down}, {tile / down, across});
    storage.store(C.transpose(), staged.C, task.n, task.m);
}

}  // namespace

int per_block(int n, Groups wanted, const Queue& queue) {
    if (n >= order_bound) return 0;
    const auto groups = device::GroupLaunch::of<Operands>(1, wanted.lanes, n, n, n);
    return groups.fit(queue) ? groups.per_block(wanted.blocks, queue) : 0;
}

bool multiply(const GemmArgs& task, Groups wanted, const Queue& queue) {
    if (greater(greater(task.m, task.n), task.k) >= order_bound) return false;
    const auto groups =
        device::GroupLaunch::of<Operands>(task.count, wanted.lanes, task.m, task.n, task.k);
    if (!groups.fit(queue)) return false;
    const device::Launch launch = groups.launch(wanted.blocks, queue);
    if (task.old.given()) {
        device::launch<gemm_kernel<false>>(queue, launch, task, groups);
    } else {
        device::launch<gemm_kernel<true>>(queue, launch, task, groups);
    }
    return true;
}

}  // namespace tephra::z::gemm::small
