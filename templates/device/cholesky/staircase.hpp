// Right-looking Cholesky of a triangle in a block's shared memory, an inner block of columns at a
// time.
#pragma once

#include "runtime/device/arena.hpp"
#include "templates/device/cholesky/inner_block.hpp"
#include "templates/device/gemm/fragment.hpp"

namespace tephra::device {

/// The triangle as panels of an inner block of columns, each an inner block shorter than the one
/// before. What they hold above the diagonal is garbage, which is worked on but never stored.
template <class T>
struct Staircase {
    using Reals = AlignedVector<RealOf<T>, ib>;

    TEPHRA_HOST_DEVICE Staircase(SharedArena& arena, int n)
        : order(round_up(n, ib)),
          panels(arena.slab<T>(order * (order / ib + 1) / 2, ib)),
          adjoint(arena.slab<T>(ib, order)),
          pivots(arena.array<RealOf<T>>(order)),
          scales(arena.array<Reals>(1)) {}

    /// What that takes from the arena.
    static TEPHRA_HOST_DEVICE constexpr int bytes(int n) {
        const int order = round_up(n, ib);
        const int entries = order * (order / ib + 1) / 2 * SharedTile<T>::pitch_for(ib) +
                            ib * SharedTile<T>::pitch_for(order);
        return static_cast<int>(entries * sizeof(T) + (order + ib) * sizeof(RealOf<T>));
    }

    TEPHRA_DEVICE T& operator()(int i, int j) const {
        return panel(j & -ib)(i - (j & -ib), j % ib);
    }

    /// The inner block of columns from j on, and of rows from j down.
    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> panel(int j) const {
        return panels.from(j * (2 * order + ib - j) / (2 * ib), 0);
    }

    int order;
    SharedTile<T> panels;   ///< one below another
    SharedTile<T> adjoint;  ///< of the latest panel
    RealOf<T>* pivots;
    Reals* scales;  ///< of the latest panel's columns
};

template <class T>
class StaircaseCholesky {
    using Real = RealOf<T>;
    using Row = AlignedVector<T, ib>;
    using Reals = AlignedVector<Real, ib>;

public:
    /// The staircase may have room for a larger order than n.
    TEPHRA_DEVICE StaircaseCholesky(const Staircase<T>& shared, int n) : shared_(shared), n_(n) {}

    /// Calls move(entry, address, there) for the staircase and a matrix whose lower triangle, or
    /// whose upper one transposed, goes with it. Only the calls with `there` are for that triangle.
    template <class Stored, class Move>
    TEPHRA_DEVICE void transfer(Matrix<Stored> stored, bool upper, Move move) const {
        if (upper) return transfer_stored<true>(stored, move);
        transfer_stored<false>(stored, move);
    }

    /// The first thread writes `info`. Ends with a barrier.
    TEPHRA_DEVICE void factor(int& info) const {
        TEPHRA_NO_UNROLL
        for (int j = 0; j < n_; j += ib) {
            if (warp_ == 0) factor_top_rows(j);
            sync_block();
            if (n_ - j > warp_size) solve_other_rows(j);
            update(j);
        }
        if (warp_ == 0) take_roots(info);
        sync_block();
    }

private:
    /// The warps take turns at the tiles of the panels from column `first` on, and call
    /// visit(i, j) with the corner of each.
    template <class Visit>
    TEPHRA_DEVICE void for_own_tiles(int first, Visit visit) const {
        int wait = warp_;
        TEPHRA_NO_UNROLL
        for (int j = first; j < n_; j += ib) {
            TEPHRA_NO_UNROLL
            for (int i = j; i < n_; i += tile_rows) {
                if (wait == 0) visit(i, j);
                wait = (wait == 0 ? warp_count() : wait) - 1;
            }
        }
    }

    /// Neighbouring lanes get neighbours in the matrix's memory.
    template <bool Upper, class Stored, class Move>
    TEPHRA_DEVICE void transfer_stored(Matrix<Stored> stored, Move move) const {
        constexpr int down = Upper ? warp_size / ib : 0;
        constexpr int right = Upper ? 0 : 1;
        for_own_tiles(0, [&](int top, int left) {
            const int i = top + (Upper ? lane() / ib : lane());
            const int j = left + (Upper ? lane() % ib : 0);
            const SharedTile<T> smem = shared_.panel(left).from(i - left, j - left);
            Stored* gmem = stored.from(Upper ? j : i, Upper ? i : j).data;
            TEPHRA_UNROLL
            for (int e = 0; e < ib; ++e, gmem += stored.distance(0, Upper ? down : right))
                move(smem(e * down, e * right), gmem,
                     i + e * down < n_ && i + e * down >= j + e * right);
        });
    }

    TEPHRA_DEVICE void publish(int j, int i, const Row& row) const {
        shared_.panel(j).run(i, 0) = row;
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) shared_.adjoint(k, i) = conj(row[k]);
    }

    TEPHRA_DEVICE void factor_top_rows(int j) const {
        const int i = lane();
        const bool present = i < n_ - j;
        const auto done = factor_inner_block<T>(
            n_ - j, [&] { return present ? shared_.panel(j).run(i, 0) : Row{}; });
        if (present) publish(j, i, done.row);
        if (i != 0) return;
        reinterpret_cast<Reals&>(shared_.pivots[j]) = done.pivots;
        *shared_.scales = done.scales;
    }

    /// Ends with a barrier.
    TEPHRA_DEVICE void solve_other_rows(int j) const {
        TEPHRA_NO_UNROLL
        for (int i = warp_size + thread(); i < n_ - j; i += thread_count()) {
            const Reals scales = *shared_.scales;
            Row row = shared_.panel(j).run(i, 0);
            TEPHRA_UNROLL
            for (int k = 0; k < ib; ++k) {
                const Row above = shared_.adjoint.run(k, 0);
                row[k] = row[k] * scales[k];
                TEPHRA_UNROLL
                for (int c = k + 1; c < ib; ++c)
                    row[c] = subtract_product(row[c], row[k], above[c]);
            }
            publish(j, i, row);
        }
        sync_block();
    }

    /// Takes the panel at column k from all the others. Ends with a barrier.
    TEPHRA_DEVICE void update(int k) const {
        for_own_tiles(k + ib, [&](int i, int j) {
            const SharedTile<T> C = shared_.panel(j).from(i - j, 0);
            FragmentA<T> left;
            FragmentC<T> tile;
            left.load(shared_.panel(k).from(i - k, 0), n_ - i);
            tile.load(C, n_ - i);
            subtract_tile_product(tile, left, shared_.adjoint.from(0, j - k), n_ - i);
            tile.store(C, n_ - i);
        });
        sync_block();
    }

    TEPHRA_DEVICE void take_roots(int& info) const {
        int failed = 0;
        TEPHRA_NO_UNROLL
        for (int first = 0; first < n_; first += warp_size) {
            const int k = first + lane();
            const Real pivot = k < n_ ? shared_.pivots[k] : 1;
            if (k < n_) shared_.panel(k & -ib)(k % ib, k % ib) = root_of<T>(pivot);
            const unsigned bad = ballot(!(pivot > 0));
            if (bad != 0 && failed == 0) failed = first + first_set_bit(bad);
        }
        if (lane() == 0) info = failed;
    }

    Staircase<T> shared_;
    int n_;
    int warp_ = warp();
};

}  // namespace tephra::device
