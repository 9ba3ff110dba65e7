// The net effect of a run of row swaps, so that the rows can move in parallel. Unlike RowOrder it
// lists only the rows that move, and so serves a matrix of any height.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::device {

/// Rows count from the first that is swapped, and the first `count` are the top ones. A row that
/// lands anywhere else can only have come from the top.
class RowMoves {
public:
    TEPHRA_HOST_DEVICE RowMoves(SharedArena& arena, int most_swaps)
        : most_swaps_(most_swaps),
          partners_(arena.array<int>(most_swaps)),
          source_(arena.array<int>(most_swaps)),
          target_(arena.array<int>(most_swaps)) {}

    /// The block works out what `count` pivots from pivots[first] on do. Null pivots swap nothing.
    /// Nobody may still be reading earlier moves. Ends with a barrier.
    TEPHRA_DEVICE void build(const int* pivots, int first, int count) const {
        const int swaps = pivots != nullptr ? count : 0;
        for (int k = thread(); k < swaps; k += thread_count())
            partners_[k] = pivots[first + k] - 1 - first;
        sync_block();
        for (int row = thread(); row < count; row += thread_count()) {
            int source = row;
            int target = row;
            for (int k = 0; k < swaps; ++k) {
                source = after_swap(source, swaps - 1 - k, partners_[swaps - 1 - k]);
                target = after_swap(target, k, partners_[k]);
            }
            source_[row] = source;
            target_[row] = target;
        }
        sync_block();
    }

    /// For the swaps from `begin` up to `end`, or their undoing: builds the moves of one run after
    /// another, and calls use(moves, first, count), which must end with a barrier.
    template <class Use>
    TEPHRA_DEVICE void for_each_run(const int* pivots, int begin, int end, bool undo,
                                    Use use) const {
        RowMoves moves = *this;
        if (undo) swap(moves.source_, moves.target_);
        for (int left = end - begin; left > 0; left -= most_swaps_) {
            const int count = lesser(most_swaps_, left);
            const int first = undo ? begin + left - count : end - left;
            build(pivots, first, count);
            use(moves, first, count);
        }
    }

    /// The row that lands in top row k.
    [[nodiscard]] TEPHRA_DEVICE int source(int k) const { return source_[k]; }

    /// A warp sets sources[i] to the row that lands in row first + i, for 32 rows below the top.
    TEPHRA_DEVICE void sources_below(int count, int first, int* sources) const {
        sync_warp();
        sources[lane()] = first + lane();
        sync_warp();
        for (int k = lane(); k < count; k += warp_size) {
            if (const unsigned i = target_[k] - first; i < warp_size) sources[i] = k;
        }
        sync_warp();
    }

    /// The block moves the rows of `cols` columns, through room for 2 * count * cols entries. Ends
    /// with a barrier.
    template <class View, class T>
    TEPHRA_DEVICE void apply(int count, View a, int cols, T* room) const {
        const auto for_each_move = [&](auto visit) {
            for (int item = thread(); item < 2 * count; item += thread_count()) {
                const bool lands_on_top = item < count;
                const int from = lands_on_top ? source_[item] : item - count;
                const int to = lands_on_top ? item : target_[from];
                if (from == to || (!lands_on_top && to >= 0 && to < count)) continue;
                for (int j = 0; j < cols; ++j)
                    visit(a(from, j), room[item + j * 2 * count], a(to, j));
            }
        };
        for_each_move([](const T& from, T& held, const T&) { cp_async(held, from); });
        await_loads();
        for_each_move([](const T&, const T& held, T& to) { to = held; });
        sync_block();
    }

private:
    int most_swaps_;
    int* partners_;
    int* source_;
    int* target_;
};

}  // namespace tephra::device
