// Right-looking Cholesky of a triangle in a block's shared memory, an inner block of columns at a
// time.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/cholesky/inner_block.hpp"
#include "templates/device/computed.hpp"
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
          pivots(arena.array<RealOf<T>>(order)),
          scales(arena.array<Reals>(1)) {}

    /// What that takes from the arena.
    static TEPHRA_HOST_DEVICE constexpr int bytes(int n) {
        const int order = round_up(n, ib);
        const int entries = order * (order / ib + 1) / 2 * SharedTile<T>::pitch_for(ib);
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
    SharedTile<T> panels;  ///< one below another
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
            // The first warp looks ahead, while the others finish the update by the last panel.
            if (warp_ == 0) {
                if (j > 0) update_tile(j - ib, j, j);
                sync_warp();
                factor_top_rows(j);
            }
            if (j > 0) update_other_tiles(j);
            sync_block();
            if (n_ - j > warp_size) solve_other_rows(j);
        }
        if (warp_ == 0) take_roots(info);
        sync_block();
    }

private:
    /// Some warps take turns at the tiles of the panels from column `first` on, but for the first
    /// few that are `skipped`. They call visit(i, j) with the corner of each.
    template <class Visit>
    TEPHRA_DEVICE void for_own_tiles(int first, int skipped, ThreadGroup warps, Visit visit) const {
        int down = (skipped + warps.rank) * tile_rows;
        TEPHRA_NO_UNROLL
        for (int j = first; j < n_; j += ib) {
            TEPHRA_NO_UNROLL
            for (; down < n_ - j; down += warps.size * tile_rows) visit(j + down, j);
            down -= (n_ - j + tile_rows - 1) & -tile_rows;
        }
    }

    /// Neighbouring lanes get neighbours in the matrix's memory.
    template <bool Upper, class Stored, class Move>
    TEPHRA_DEVICE void transfer_stored(Matrix<Stored> stored, Move move) const {
        constexpr int down = Upper ? warp_size / ib : 0;
        constexpr int right = Upper ? 0 : 1;
        for_own_tiles(0, 0, {warp_count(), warp_}, [&](int top, int left) {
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

    TEPHRA_DEVICE void factor_top_rows(int j) const {
        const int i = lane();
        const bool present = i < n_ - j;
        const auto done = factor_inner_block<T>(
            n_ - j, [&] { return present ? shared_.panel(j).run(i, 0) : Row{}; });
        if (present) shared_.panel(j).run(i, 0) = done.row;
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
                const Row above = shared_.panel(j).run(k, 0);
                TEPHRA_UNROLL
                for (int c = 0; c < k; ++c)
                    row[k] = subtract_product(row[k], row[c], conj(above[c]));
                row[k] = row[k] * scales[k];
            }
            shared_.panel(j).run(i, 0) = row;
        }
        sync_block();
    }

    /// Takes the panel at column k from the tile at (i, j).
    TEPHRA_DEVICE void update_tile(int k, int i, int j) const {
        constexpr int length = per_access<T>;
        const SharedTile<T> rows = shared_.panel(k).from(j - k, 0);
        const auto adjoint = [&](int row, int column) {
            return conj(rows.template run<length>(column, row & -length)[row & (length - 1)]);
        };
        const SharedTile<T> C = shared_.panel(j).from(i - j, 0);
        FragmentA<T> left;
        FragmentC<T> tile;
        left.load(shared_.panel(k).from(i - k, 0), n_ - i);
        tile.load(C, n_ - i);
        subtract_tile_product(tile, left, Computed(adjoint), n_ - i);
        tile.store(C, n_ - i);
    }

    /// Takes the panel before column `first` from all later ones, but for their first tile.
    TEPHRA_DEVICE void update_other_tiles(int first) const {
        const int busy = warp_count() > 1 ? 1 : 0;
        if (warp_ < busy) return;
        for_own_tiles(first, 1, {warp_count() - busy, warp_ - busy},
                      [&](int i, int j) { update_tile(first - ib, i, j); });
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
