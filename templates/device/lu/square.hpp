// LU without pivoting of a square that is in a block's registers, an inner block at a time.
//
// Two warps take its rows of L, and two its columns of U. The first eight lanes of each hold the
// inner block on the diagonal, so that all factor it, and none waits for another.
#pragma once

#include "templates/device/lu/pivot_keys.hpp"
#include "templates/device/trsm/square.hpp"

namespace tephra::device {
namespace square_steps {

/// A lane's row of an inner block of columns, or its column of one of rows.
template <class T>
struct Line {
    AlignedVector<T, ib> entries;
    unsigned zero_steps = 0;
    bool moderate = true;  ///< every pivot was

    TEPHRA_DEVICE void store(Strided<T> row, int count) const {
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            if (k < count) row(0, k) = entries[k];
        }
    }

    /// divisor_for(pivot) turns an entry into its multiplier. Steps from `steps` on give garbage.
    template <class DivisorFor>
    TEPHRA_DEVICE void eliminate(bool is_row, int steps, DivisorFor divisor_for) {
        is_row ? take_steps<true>(steps, divisor_for) : take_steps<false>(steps, divisor_for);
    }

    template <bool IsRow, class DivisorFor>
    TEPHRA_DEVICE void take_steps(int steps, DivisorFor divisor_for) {
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            AlignedVector<T, ib> known;
            TEPHRA_UNROLL
            for (int j = k; j < ib; ++j) known[j] = shuffle(entries[j], k);
            moderate &= is_moderate(known[k]) || k >= steps;
            zero_steps |= known[k] == T{} && k < steps ? 1U << k : 0;
            const auto divide = divisor_for(known[k]);
            if (lane() <= k) continue;
            if (IsRow) entries[k] = divide(entries[k]);
            TEPHRA_UNROLL
            for (int j = k + 1; j < ib; ++j) {
                entries[j] = IsRow ? subtract_product(entries[j], entries[k], known[j])
                                   : subtract_product(entries[j], divide(known[j]), entries[k]);
            }
        }
    }
};

template <class T>
TEPHRA_DEVICE_COLD Line<T> eliminate_carefully(SharedTile<T> raw, int i, bool is_row, int steps) {
    Line<T> line{load_row(raw, i)};
    line.eliminate(is_row, steps,
                   [](T pivot) { return [=](T entry) { return multiplier_for(entry, pivot); }; });
    return line;
}

/// Line i of `raw`, after the steps of its inner block.
template <class T>
TEPHRA_DEVICE Line<T> eliminated(SharedTile<T> raw, int i, bool is_row, int steps) {
    Line<T> line{load_row(raw, i)};
    line.eliminate(is_row, steps, [](T pivot) {
        return [factor = inverse(pivot)](T entry) { return multiply(entry, factor); };
    });
    if (any_lane(!line.moderate)) return eliminate_carefully(raw, i, is_row, steps);
    return {line.entries};
}

}  // namespace square_steps

/// The block stores L and U, and spoils C. The first warp gets the first zero pivot, from 1, or 0.
template <class T, int Order, class Diagonal>
TEPHRA_DEVICE int unpivoted_lu(BlockTile<T, Order>& C, Strided<T> LU,
                               const SquareStorage<T, Order, Diagonal>& shared) {
    using namespace square_steps;
    constexpr int per_warp = warp_size - ib;
    const int own_warp = warp();
    const bool is_row = own_warp % 2 == 0;
    const SharedTile<T> raw_rows = shared.triangle();
    const SharedTile<T> finished_rows = raw_rows.from(ib, 0);
    const Strided<T> target = is_row ? LU : LU.transpose();
    const int lines = is_row ? C.region().rows : C.region().cols;
    const int diagonal = lesser(C.region().rows, C.region().cols);
    const int across = is_row ? C.region().cols : C.region().rows;

    int info = 0;
    TEPHRA_NO_UNROLL
    for (int first = 0; first < diagonal; first += ib) {
        C.spill(first, shared.raw());
        C.spill_rows(first, raw_rows);
        sync_block();
        TEPHRA_NO_UNROLL
        for (int skipped = own_warp / 2 * per_warp; skipped == 0 || first + ib + skipped < lines;
             skipped += 2 * per_warp) {
            const bool beyond = lane() >= ib;
            const int i = first + lane() + (beyond ? skipped : 0);
            const SharedTile<T> raw = is_row ? shared.raw() : raw_rows;
            const Line<T> line = eliminated(raw, lesser(i, Order - 1), is_row, diagonal - first);
            info = merged_info(info, first, info_of(line.zero_steps, false), false);
            if (i >= lines || (!beyond && own_warp + skipped > 0)) continue;
            store_row(is_row ? shared.finished() : finished_rows, i, line.entries);
            line.store(target.from(i, first), across - first);
        }
        sync_block();
        C.template subtract_inner_block<false>(shared.finished(), finished_rows, first + ib);
    }
    return info;
}

}  // namespace tephra::device
