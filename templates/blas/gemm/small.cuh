// A small product by one group of lanes. A, B and C all lie on its tray, and each lane takes one
// tile of C after another.

#include "runtime/device/tray.hpp"

namespace tephra::z::gemm::small {
namespace {

using Slab = device::Slab<Scalar>;

/// A and C are transposed, so that a tile's operands are runs along the rows of slabs.
struct Operands {
    Slab A;
    Slab B;
    Slab C;

    TEPHRA_HOST_DEVICE Operands(device::SharedArena& arena, int m, int n, int k)
        : A(device::tray_slab<Scalar>(arena, k, m)),
          B(device::tray_slab<Scalar>(arena, k, n)),
          C(device::tray_slab<Scalar>(arena, round_up(n, 4), m)) {}
};

/// The four rows of a tile, or its four columns. Neighbouring tiles have neighbouring runs, which
/// keeps their lanes off each other's banks.
struct Side {
    static constexpr int size = 4;
    static constexpr int length = device::per_access<Scalar>;
    using Run = device::Run<Scalar, length>;
    using Entries = Scalar[size];

    int tile;
    int tiles;

    TEPHRA_DEVICE int operator[](int r) const {
        return (r / length * tiles + tile) * length + r % length;
    }

    TEPHRA_DEVICE void load(Entries& entries, Slab slab, int row) const {
        TEPHRA_UNROLL
        for (int r = 0; r < size; r += length) {
            const Run run = slab.run<length>(row, (*this)[r]);
            TEPHRA_UNROLL
            for (int i = 0; i < length; ++i) entries[r + i] = run[i];
        }
    }
};

TEPHRA_DEVICE void multiply_tile(const GemmArgs& task, const Operands& on_tray, Side rows,
                                 Side cols) {
    Side::Entries sums[Side::size] = {};
    TEPHRA_UNROLL_BY(2)
    for (int k = 0; k < task.k; ++k) {
        Side::Entries a;
        Side::Entries b;
        rows.load(a, on_tray.A, k);
        cols.load(b, on_tray.B, k);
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
            Side::Run& place = on_tray.C.run<Side::length>(cols[j], rows[r]);
            Side::Run run = place;
            TEPHRA_UNROLL
            for (int i = 0; i < Side::length; ++i) run[i] = task.blended(sums[j][r + i], run[i]);
            place = run;
        }
    }
}

TEPHRA_KERNEL(device::most_tray_threads)
gemm_kernel(GemmArgs task, device::Trays trays) {
    device::Tray tray(trays);
    const Operands on_tray(tray.arena, task.m, task.n, task.k);
    const Strided<Scalar> C = task.C[tray.item].transpose();
    if (task.k > 0) {
        const Strided<Scalar> A = task.A[tray.item].transpose();
        const Strided<Scalar> B = task.B[tray.item];
        tray.start_load(on_tray.A, A, task.k, task.m);
        tray.start_load(on_tray.B, B, task.k, task.n);
    }
    if (task.reads_c()) tray.start_load(on_tray.C, C, task.n, task.m);
    device::Tray::await_loads();

    const int down = round_up(task.m, Side::size) / Side::size;
    const int across = round_up(task.n, Side::size) / Side::size;
    for (int tile = tray.group.rank; tile < down * across; tile += tray.group.size)
        multiply_tile(task, on_tray, {tile % down, down}, {tile / down, across});
    tray.store(C, on_tray.C, task.n, task.m);
}

/// Nothing if they do not fit.
std::optional<device::Trays> trays_for(int m, int n, int k, int count, const Queue& queue) {
    const int size = std::max({m, n, k});
    if (size >= order_bound) return std::nullopt;
    const auto trays =
        device::Trays::of<Operands>(count, gemm::lanes.number(queue.device, size), m, n, k);
    return trays.fit(queue) ? std::optional(trays) : std::nullopt;
}

}  // namespace

int per_block(int n, const Queue& queue) {
    const auto trays = trays_for(n, n, n, 1, queue);
    return trays ? trays->per_block(gemm::trays.number(queue.device, n), queue) : 0;
}

bool multiply(const GemmArgs& task, const Queue& queue) {
    const auto trays = trays_for(task.m, task.n, task.k, task.count, queue);
    if (!trays) return false;
    const int blocks = gemm::trays.number(queue.device, std::max({task.m, task.n, task.k}));
    device::launch<gemm_kernel>(queue, trays->launch(blocks, queue), task, *trays);
    return true;
}

}  // namespace tephra::z::gemm::small
