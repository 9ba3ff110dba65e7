// LU with partial pivoting of an inner block of a slab's columns, on the guess that the keys will
// name every pivot. It checks that only at the end, so the chain of steps has no vote and no branch
// on the data. If the guess was wrong, it leaves the slab as it was.
//
// Each thread holds whole rows, and a swap only exchanges their positions. In each step every warp
// posts its best row, with the inverse of its pivot. After one barrier all choose among those.
#pragma once

#include "templates/device/lu/moves.hpp"

namespace tephra::device {

/// There are two for each warp, for odd and even steps.
template <class T>
struct PostedRow {
    struct alignas(8) Head {
        int key;  ///< with the warp's number in its low bits
        int position;
    };

    AlignedVector<T, ib> row;
    Head head;
};

/// Workers is FirstWarp, or else WholeBlock, of which as few warps as can hold the rows do so.
template <class T, int Rows, class Workers>
class SpeculativePanel {
public:
    /// As RegisterPanel::factor. Returns whether the guess held.
    TEPHRA_DEVICE bool factor(SharedTile<T> panel, int height, int steps, Moves& moves,
                              PostedRow<T>* posted, PanelOutcome& outcome) {
        posted_ = posted;
        if constexpr (!alone) {
            warp_ = warp();
            holders_ = static_cast<int>(static_cast<unsigned>(height + per_warp - 1) / per_warp);
        }
        const int own_steps = warp_ < holders_ ? steps : 0;
        Row rows[Rows] = {};
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) position_[r] = home(r) < height ? home(r) : absent;
        if (own_steps > 0) {
            TEPHRA_UNROLL
            for (int r = 0; r < Rows; ++r) rows[r] = panel.run(lesser(home(r), height - 1), 0);
            post(rows, 0);
        }
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            Workers::sync();
            if (k >= own_steps) continue;
            const int pivot = eliminate(rows, k);
            if (k + 1 < ib) post(rows, k + 1);
            if (lane_ == k) outcome.pivot = pivot;
        }
        if (Workers::any(doubtful_)) return false;

        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (position_[r] != absent) panel.run(position_[r], 0) = rows[r];
            const int place = position_[r] != absent ? position_[r] : home(r);
            if (place < ib) moves.source[place] = static_cast<short>(home(r));
            if (home(r) < ib) moves.target[home(r)] = static_cast<short>(place);
        }
        return true;
    }

private:
    using Keys = PivotKeys<T>;
    using Row = AlignedVector<T, ib>;
    static constexpr bool alone = std::is_same_v<Workers, FirstWarp>;
    static constexpr int absent = -1;
    static constexpr int per_warp = Rows * warp_size;

    /// A key's low bits only tell a warp's rows apart.
    static constexpr int low_bits = per_warp - 1;

    [[nodiscard]] TEPHRA_DEVICE int home(int r) const {
        return warp_ * per_warp + r * warp_size + lane_;
    }

    [[nodiscard]] TEPHRA_DEVICE PostedRow<T>& posted(int k, int by_warp) const {
        return posted_[2 * by_warp + k % 2];
    }

    TEPHRA_DEVICE void post(const Row (&rows)[Rows], int k) {
        int own_best = 0;
        T entry{};
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const int place = r * warp_size + lane_;
            keys_[r] =
                position_[r] >= k ? Keys{low_bits}.key(rows[r][k], place) : Keys::none - place;
            if (r > 0 && keys_[r] < own_best) continue;
            own_best = keys_[r];
            entry = rows[r][k];
        }
        best_in_warp_ = warp_max(own_best);
        const T its_inverse = inverse(entry);

        PostedRow<T>& own = posted(k, warp_);
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (keys_[r] != best_in_warp_) continue;
            constexpr int length = per_access<T>;
            TEPHRA_UNROLL
            for (int j = (k + 1) / length * length; j < ib; j += length) {
                AlignedVector<T, length> run;
                TEPHRA_UNROLL
                for (int c = 0; c < length; ++c) run[c] = rows[r][j + c];
                reinterpret_cast<AlignedVector<T, length>&>(own.row[j]) = run;
            }
        }
        if (own_best != best_in_warp_) return;
        int position = position_[0];
        TEPHRA_UNROLL
        for (int r = 1; r < Rows; ++r) position = keys_[r] == own_best ? position_[r] : position;
        own.row[0] = its_inverse;
        own.head = {(own_best & ~low_bits) | warp_, position};
    }

    /// Returns the position that the pivot's row had.
    TEPHRA_DEVICE int eliminate(Row (&rows)[Rows], int k) {
        const int best =
            alone ? best_in_warp_ : warp_max(posted(k, lesser(lane_, holders_ - 1)).head.key);
        const PostedRow<T>& winner = posted(k, alone ? 0 : best & low_bits);
        const Row above = winner.row;
        const int pivot = winner.head.position;

        doubtful_ |= !Keys::names_moderate_pivot(best);
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const bool chosen = position_[r] == pivot;
            const bool below = position_[r] >= k && !chosen;
            doubtful_ |= below && (keys_[r] ^ best) <= low_bits;
            position_[r] = after_swap(position_[r], k, pivot);
            if (!below) continue;
            rows[r][k] = multiply(rows[r][k], above[0]);
            TEPHRA_UNROLL
            for (int j = k + 1; j < ib; ++j)
                rows[r][j] = subtract_product(rows[r][j], rows[r][k], above[j]);
        }
        return pivot;
    }

    PostedRow<T>* posted_ = nullptr;
    int lane_ = opaque(lane());  ///< or what follows from it would be held through the whole kernel
    int warp_ = 0;
    int holders_ = 1;
    int position_[Rows] = {};
    int keys_[Rows] = {};
    int best_in_warp_ = 0;
    bool doubtful_ = false;
};

}  // namespace tephra::device
