// A slab of columns in a block's shared memory, which meets reflections an inner block at a time.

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

/// An inner block of steps from `first` on, or as many as come before `end`.
struct Steps {
    const Scalar* taus;  ///< of all steps
    int first;
    int end;
    bool conjugated = false;
};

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

    /// Applies the steps' product, or its Adjoint, to the slab's columns from `begin` up to `end`.
    /// `source` starts at the first step's diagonal entry. The slab may still be loading. Ends with
    /// a barrier.
    template <bool Adjoint, class View>
    TEPHRA_DEVICE void apply(View source, Steps steps, int begin, int end) const {
        const int first = steps.first;
        const int rows = rows_ - first;
        const SharedTile V = both_.from(first, 0);
        take_reflectors(V, source, steps, rows);
        device::await_loads();
        multiply(V, rows, ib + end);
        const int j = begin + device::thread();
        if (j < end) weigh<Adjoint>(j);
        device::sync_block();
        device::subtract_inner_product(slab().from(first, begin), V, weights_.from(0, begin), rows,
                                       end - begin);
        device::sync_block();
    }

private:
    /// Spells out their ones and zeros.
    template <class View>
    TEPHRA_DEVICE void take_reflectors(SharedTile V, View source, Steps steps, int rows) const {
        const int count = steps.end - steps.first;
        const bool conjugates = is_complex<Scalar> && steps.conjugated;
        if (const int k = device::thread(); k < ib)
            taus_[k] = k < count ? conj_if(conjugates, steps.taus[steps.first + k]) : Scalar{};
        const auto is_stored = [=](int i, int k) { return i > k && k < count; };
        const auto identity = [](int i, int k) { return make_scalar<Scalar>(i == k ? 1 : 0); };
        if constexpr (std::is_same_v<View, Strided<Scalar>>) {
            if (source.by_rows() && !conjugates) {
                return device::for_each_entry(ib, rows, [&](int k, int i) {
                    if (is_stored(i, k)) return device::cp_async(V(i, k), source(i, k));
                    V(i, k) = identity(i, k);
                });
            }
        }
        TEPHRA_UNROLL_BY(2)
        for (int i = device::thread(); i < rows; i += device::thread_count()) {
            device::AlignedVector<Scalar, ib> row;
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k)
                row[k] = is_stored(i, k) ? conj_if(conjugates, source(i, k)) : identity(i, k);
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
    template <bool Adjoint>
    TEPHRA_DEVICE void weigh(int j) const {
        const auto step = [](int turn) { return Adjoint ? turn : ib - 1 - turn; };
        auto dots = dots_.run(ib + j, 0);
        TEPHRA_UNROLL
        for (int turn = 0; turn < ib; ++turn) {
            const int k = step(turn);
            const Scalar weight =
                taus_[k] == Scalar{} ? Scalar{} : conj_if(Adjoint, taus_[k]) * dots[k];
            weights_(k, j) = weight;
            const auto overlaps = dots_.run(k, 0);
            TEPHRA_UNROLL
            for (int later = turn + 1; later < ib; ++later)
                dots[step(later)] =
                    subtract_product(dots[step(later)], overlaps[step(later)], weight);
        }
    }

    int rows_;
    SharedTile both_;  ///< an inner block of reflectors, and then the slab
    SharedTile dots_;
    SharedTile weights_;
    Scalar* taus_;
};

constexpr int slab_threads = device::threads_that_fit(sizeof(Scalar) == 16 ? 168 : 128);

TEPHRA_HOST_DEVICE std::size_t slab_bytes(int m, int width, int warps) {
    return device::SharedArena::bytes_for<Workbench>(m, width, warps);
}

}  // namespace
}  // namespace tephra::z::geqrf::kernels
