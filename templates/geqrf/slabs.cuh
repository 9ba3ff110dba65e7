// Left-looking QR by one block. It brings a slab of columns into shared memory, applies all the
// earlier reflections to it an inner block at a time, factors it, and writes it back.

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/gemm/fragment.hpp"

namespace tephra::z::geqrf::kernels {
namespace {

using device::ib;
using device::tile_rows;
using SharedTile = device::SharedTile<Scalar>;

/// With an inner block of reflectors beside it, the slab fills a tile.
constexpr int widest_slab = tile_rows - ib;

class Workbench {
public:
    TEPHRA_HOST_DEVICE Workbench(device::SharedArena& arena, int rows, int width, int warps)
        : rows_(rows),
          both_(arena.slab<Scalar>(rows, ib + width)),
          dots_(arena.slab<Scalar>(warps * tile_rows, ib)),
          weights_(arena.slab<Scalar>(ib, width)),
          taus_(arena.array<Scalar>(ib)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile slab() const { return both_.from(0, ib); }

    /// The products with the reflectors go by whole inner blocks of rows.
    TEPHRA_DEVICE void clear_spare_rows() const {
        for (int i = rows_; i % ib != 0; ++i) {
            if (device::thread() < lesser(both_.pitch, tile_rows)) both_(i, device::thread()) = {};
        }
    }

    /// Applies the reflections from step `first` on, an inner block or as many as the matrix has,
    /// to the slab's columns from `begin` up to `end`. `source` starts at that step's diagonal
    /// entry. The slab may still be loading. Ends with a barrier.
    template <class View>
    TEPHRA_DEVICE void apply(View source, const Scalar* taus, int first, int begin, int end) const {
        const int rows = rows_ - first;
        const SharedTile V = both_.from(first, 0);
        take_reflectors(V, source, taus + first, rows);
        device::await_loads();
        multiply(V, rows, ib + end);
        const int j = begin + device::thread();
        if (j < end) weigh(j);
        device::sync_block();
        device::subtract_inner_product(slab().from(first, begin), V, weights_.from(0, begin), rows,
                                       end - begin);
        device::sync_block();
    }

private:
    /// Spells out their ones and zeros.
    template <class View>
    TEPHRA_DEVICE void take_reflectors(SharedTile V, View source, const Scalar* taus,
                                       int rows) const {
        if (const int k = device::thread(); k < ib) taus_[k] = k < rows ? taus[k] : Scalar{};
        if constexpr (std::is_same_v<View, Strided<Scalar>>) {
            if (source.by_rows()) {
                return device::for_each_entry(ib, rows, [&](int k, int i) {
                    if (i > k) return device::cp_async(V(i, k), source(i, k));
                    V(i, k) = make_scalar<Scalar>(i == k ? 1 : 0);
                });
            }
        }
        TEPHRA_UNROLL_BY(2)
        for (int i = device::thread(); i < rows; i += device::thread_count()) {
            device::AlignedVector<Scalar, ib> row;
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k)
                row[k] = i > k ? source(i, k) : make_scalar<Scalar>(i == k ? 1 : 0);
            V.run(i, 0) = row;
        }
    }

    /// Sets dots(j, k) = v_k^H c_j, for the first `cols` columns c of V and the slab together. Each
    /// warp takes some of the rows. Ends with a barrier.
    TEPHRA_DEVICE void multiply(SharedTile V, int rows, int cols) const {
        const int warp = device::warp();
        device::FragmentC<Scalar> sums;
        device::FragmentA<Scalar> transposed;
        for (int first = warp * ib; first < rows; first += device::warp_count() * ib) {
            transposed.for_each(
                cols, [&](Scalar& entry, int j, int i) { entry = conj(V(first + i, j)); });
            device::subtract_tile_product(sums, transposed, V.from(first, 0), cols);
        }
        sums.store(dots_.from(warp * tile_rows, 0), cols);
        device::sync_block();
        for (int item = device::thread(); item < cols * ib; item += device::thread_count()) {
            const SharedTile first = dots_.from(item / ib, item % ib);
            Scalar sum{};
            for (int other = 0; other < device::warp_count(); ++other)
                sum -= first(other * tile_rows, 0);
            first(0, 0) = conj(sum);
        }
        device::sync_block();
    }

    /// How much of each reflector column j loses. Each meets the column as those before it left it.
    TEPHRA_DEVICE void weigh(int j) const {
        auto dots = dots_.run(ib + j, 0);
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            const Scalar weight = taus_[k] == Scalar{} ? Scalar{} : conj(taus_[k]) * dots[k];
            weights_(k, j) = weight;
            const auto overlaps = dots_.run(k, 0);
            TEPHRA_UNROLL
            for (int later = k + 1; later < ib; ++later)
                dots[later] = subtract_product(dots[later], overlaps[later], weight);
        }
    }

    int rows_;
    SharedTile both_;  ///< an inner block of reflectors, and then the slab
    SharedTile dots_;
    SharedTile weights_;
    Scalar* taus_;
};

TEPHRA_KERNEL(device::threads_that_fit(sizeof(Scalar) == 16 ? 168 : 128), 1)
slabs_kernel(GeqrfArgs task, int width) {
    const Index member = device::block();
    const Strided<Scalar> a = task[member];
    Scalar* const taus = task.taus[member].data;
    const int m = task.A.rows;
    auto arena = device::SharedArena::of_block();
    const Workbench bench(arena, m, width, device::warp_count());
    const SharedTile slab = bench.slab();
    bench.clear_spare_rows();

    for (Index left = 0; left < task.A.cols; left += width) {
        const auto done = static_cast<int>(left);
        const int cols = lesser(width, task.A.cols - done);
        device::start_load(slab, task.input(member, a).from(0, done), m, cols);
        for (int k = 0; k < lesser(done, m); k += ib) bench.apply(a.from(k, k), taus, k, 0, cols);
        device::await_loads();

        for (int j = 0; j < cols && j < m - done; j += ib) {
            const int k = done + j;
            factor_columns(slab.from(k, j), m - k, lesser(ib, cols - j), taus + k,
                           device::thread_count() / ib);
            if (j + ib < cols) bench.apply(slab.from(k, j), taus, k, j + ib, cols);
        }
        device::store(a.from(0, done), slab, m, cols);
        device::sync_block();
    }
    if (device::thread() == 0) task.info[member] = 0;
}

TEPHRA_HOST_DEVICE std::size_t slab_bytes(int m, int width, int warps) {
    return device::SharedArena::bytes_for<Workbench>(m, width, warps);
}

/// At least an inner block, whatever the budget.
TEPHRA_HOST_DEVICE int width_within(int m, int n, int warps, std::size_t budget) {
    return device::even_width(n, [&](int width) {
        return width == ib || (width <= widest_slab && slab_bytes(m, width, warps) <= budget);
    });
}

}  // namespace

int slab_width(int m, int n, device::Occupancy wanted, const Queue& queue) {
    if (m >= device::beyond_shared_memory ||
        slab_bytes(m, ib, wanted.warps) > device::shared_budget(queue, 1))
        return 0;
    return width_within(m, n, wanted.warps, device::shared_budget(queue, wanted.blocks));
}

bool factor_by_slabs(const GeqrfArgs& task, device::Occupancy wanted, const Queue& queue) {
    const int m = task.A.rows;
    const int width = slab_width(m, task.A.cols, wanted, queue);
    if (width == 0) return false;
    const device::Launch launch{.blocks = task.A.count,
                                .threads = wanted.warps * device::warp_size,
                                .shared_bytes = slab_bytes(m, width, wanted.warps)};
    device::launch<slabs_kernel>(queue, launch, task, width);
    return true;
}

}  // namespace tephra::z::geqrf::kernels
