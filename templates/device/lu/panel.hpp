// LU with partial pivoting of an inner block of a slab's columns, in the registers of a team.
//
// Each thread holds whole rows, and a swap only exchanges their positions. The thread that has the
// pivot row writes it to its final place in the slab, where the others read it. What stays in its
// registers is dead from then on, so no arithmetic needs a condition.
#pragma once

#include "runtime/device/shared_tile.hpp"
#include "templates/device/lu/speculative_panel.hpp"

namespace tephra::device {

template <class T, int Rows, class Workers>
class RegisterPanel {
    using Keys = PivotKeys<T>;

public:
    /// As few warps as can hold the rows do so. The team's others only keep the barriers.
    TEPHRA_DEVICE RegisterPanel(SharedTile<T> panel, int height, PivotBoard<T>& board)
        : panel_(panel), height_(height), board_(board), code_{position_mask()} {
        if constexpr (!alone) {
            const int warps = (height + Rows * warp_size - 1) / (Rows * warp_size);
            holders_ = warps * warp_size;
            holds_ = team_.own_warp < warps;
        }
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) position_[r] = holds_ && home(r) < height ? home(r) : absent;
    }

    /// Takes the first `steps` steps of elimination, and leaves the panel with its rows moved.
    TEPHRA_DEVICE PanelOutcome factor(int steps, Moves& moves) {
        TEPHRA_NO_UNROLL
        for (int k = 0; k < steps; ++k) {
            k = steps_in_registers(k, steps);
            if (k == steps) break;
            const auto step = eliminate_column(panel_, height_, ib, k, team_, board_);
            if (step.singular) outcome_.zero_steps |= 1U << k;
            note_swap(k, step.pivot);
        }
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            const int place = position_[r] == absent ? home(r) : position_[r];
            if (place < ib) moves.source[place] = static_cast<short>(home(r));
            if (r == 0 && thread() < ib) moves.target[thread()] = static_cast<short>(place);
        }
        return outcome_;
    }

private:
    static constexpr bool alone = std::is_same_v<Workers, FirstWarp>;
    static constexpr int absent = -1;
    using Row = AlignedVector<T, ib>;

    [[nodiscard]] TEPHRA_DEVICE int home(int r) const { return thread_ + r * holders_; }

    [[nodiscard]] TEPHRA_DEVICE int position_mask() const {
        if constexpr (alone) return Rows * warp_size - 1;
        return (2 << highest_bit((height_ - 1) | 1)) - 1;
    }

    /// Loads the rows, takes steps until the keys cannot name a pivot, and stores the rows. Returns
    /// the first step that it has not taken.
    TEPHRA_DEVICE int steps_in_registers(int first, int steps) {
        Row rows[Rows] = {};
        if (holds_) {
            TEPHRA_UNROLL
            for (int r = 0; r < Rows; ++r)
                rows[r] = panel_.run(position_[r] >= first ? position_[r] : height_ - 1, 0);
        }
        sync_warp();

        int next = first;
        TEPHRA_UNROLL
        for (int k = 0; k < ib; ++k) {
            if (k != next) continue;
            if (k == steps || !try_step(rows, k)) break;
            ++next;
        }
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (position_[r] >= next) panel_.run(position_[r], 0) = rows[r];
        }
        return next;
    }

    TEPHRA_DEVICE bool try_step(Row (&rows)[Rows], int k) {
        int keys[Rows] = {};
        const int own_best = holds_ ? make_keys(rows, k, keys) : Keys::none;
        const int best =
            team_.reduce(own_best, Keys::none, board_.keys, [](int key) { return warp_max(key); });
        if (team_.any(holds_ && publish(rows, k, keys, best))) return false;
        if (holds_) {
            eliminate(rows, k);
            note_swap(k, code_.position(best));
        }
        return true;
    }

    /// Returns the best of them.
    TEPHRA_DEVICE int make_keys(const Row (&rows)[Rows], int k, int (&keys)[Rows]) const {
        int best = Keys::none;
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            keys[r] = position_[r] >= k ? code_.key(rows[r][k], position_[r]) : Keys::none;
            best = r == 0 || keys[r] > best ? keys[r] : best;
        }
        return best;
    }

    /// Writes out the row with the best key. Returns whether this thread doubts that it is the
    /// pivot's.
    [[nodiscard]] TEPHRA_DEVICE bool publish(const Row (&rows)[Rows], int k,
                                             const int (&keys)[Rows], int best) const {
        bool doubtful = !Keys::names_moderate_pivot(best);
        TEPHRA_UNROLL
        for (int r = 0; r < Rows; ++r) {
            if (keys[r] == best) panel_.run(k, 0) = rows[r];
            doubtful |= code_.too_close_to_call(keys[r], best);
        }
        return doubtful;
    }

    TEPHRA_DEVICE void eliminate(Row (&rows)[Rows], int k) const {
        const Row above = panel_.run(k, 0);
        const T factor = inverse(above[k]);
        TEPHRA_UNROLL
        for (Row& row : rows) {
            row[k] = multiply(row[k], factor);
            TEPHRA_UNROLL
            for (int j = k + 1; j < ib; ++j) row[j] = subtract_product(row[j], row[k], above[j]);
        }
    }

    TEPHRA_DEVICE void note_swap(int k, int pivot) {
        TEPHRA_UNROLL
        for (int& mine : position_) mine = after_swap(mine, k, pivot);
        if (thread() == k) outcome_.pivot = pivot;
    }

    SharedTile<T> panel_;
    int height_;
    int thread_ = alone ? thread() : opaque(thread());  ///< see SpeculativePanel::lane_
    Workers team_;
    int holders_ = warp_size;
    bool holds_ = true;
    PivotBoard<T>& board_;
    Keys code_;
    int position_[Rows];
    PanelOutcome outcome_;
};

/// The forms of RegisterPanel that a kernel carries: one warp with Rows rows to a lane, then twice
/// as many, up to MostRows; and after that, if Tall, the whole block.
template <int MostRows, bool Tall, int Rows = 1>
struct Panels {
    static constexpr bool pivoting = true;

    /// Every warp of the block calls. The outcome is for the first.
    template <class T>
    static TEPHRA_DEVICE PanelOutcome factor(SharedTile<T> panel, int height, int steps,
                                             Moves& moves, PivotBoard<T>& board,
                                             PostedRow<T>* posted) {
        constexpr int per_warp = Rows * warp_size;
        if (height > per_warp) {
            if constexpr (Rows < MostRows) {
                return Panels<MostRows, Tall, 2 * Rows>::factor(panel, height, steps, moves, board,
                                                                posted);
            } else if constexpr (Tall) {
                return RegisterPanel<T, Rows, WholeBlock>(panel, height, board)
                    .factor(steps, moves);
            }
        }
        if (warp() > 0) return {};
        return RegisterPanel<T, Rows, FirstWarp>(panel, height, board).factor(steps, moves);
    }
};

/// The same for a kernel whose blocks may be tall. It speculates first, with the form that is the
/// fastest for the height on an H100, and needs room for PostedRows.
template <int MostRows>
struct SpeculativePanels {
    static constexpr bool pivoting = true;

    template <class T>
    static TEPHRA_DEVICE PanelOutcome factor(SharedTile<T> panel, int height, int steps,
                                             Moves& moves, PivotBoard<T>& board,
                                             PostedRow<T>* posted) {
        PanelOutcome outcome;
        const auto holds = [&](auto form) {
            return form.factor(panel, height, steps, moves, posted, outcome);
        };
        constexpr int alone = MostRows / 2;
        bool held = true;
        if (height <= alone * warp_size) {
            if (warp() == 0)
                held = height <= warp_size ? holds(SpeculativePanel<T, 1, FirstWarp>{})
                                           : holds(SpeculativePanel<T, alone, FirstWarp>{});
            held = !any_in_block(!held);
        } else if (height <= lesser(thread_count(), 8 * warp_size)) {
            held = holds(SpeculativePanel<T, 1, WholeBlock>{});
        } else if (MostRows == 2 || height <= 2 * thread_count()) {
            held = holds(SpeculativePanel<T, 2, WholeBlock>{});
        } else {
            held = holds(SpeculativePanel<T, MostRows, WholeBlock>{});
        }
        if (held) return outcome;
        return RegisterPanel<T, MostRows, WholeBlock>(panel, height, board).factor(steps, moves);
    }
};

}  // namespace tephra::device
