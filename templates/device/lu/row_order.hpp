// Turns a sequence of row swaps into one table, so that rows can move in parallel.
#pragma once

#include "runtime/device/arena.hpp"
#include "runtime/device/transfer.hpp"
#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/lu/source_row.hpp"

namespace tephra::device {

/// Rows count from the first that is swapped.
class RowOrder {
public:
    TEPHRA_HOST_DEVICE RowOrder(SharedArena& arena, int rows, int swaps)
        : table_(arena.array<int>(rows)), partners_(arena.array<int>(swaps)) {}

    /// The block works out what pivots[first], and those after it, do to `rows` rows. Nobody may
    /// still be reading an earlier table. Ends with a barrier.
    TEPHRA_DEVICE void build(const int* pivots, int first, int swaps, int rows) const {
        for (int i = thread(); i < rows; i += thread_count()) table_[i] = i;
        for (int k = thread(); k < swaps; k += thread_count())
            partners_[k] = pivots[first + k] - 1 - first;
        sync_block();
        follow_swaps(swaps);
    }

    /// The same for all of an order n matrix's pivots. If one is bad, it leaves no table and
    /// returns false.
    [[nodiscard]] TEPHRA_DEVICE bool build_checked(const int* pivots, int n) const {
        bool bad = false;
        for (int k = thread(); k < n; k += thread_count()) {
            const int pivot = pivots[k];
            bad |= !is_pivot(pivot, k, n - 1 - k);
            partners_[k] = static_cast<int>(pivot - 1U);
            table_[k] = k;
        }
        if (block_finds(bad)) [[unlikely]]
            return false;
        follow_swaps(n);
        return true;
    }

    /// The row that the swaps bring to row i.
    TEPHRA_DEVICE int operator[](int i) const { return table_[i]; }

    /// The block moves the rows of `cols` columns, through room for all their entries. Ends with a
    /// barrier.
    template <class View, class T>
    TEPHRA_DEVICE void apply(View a, int rows, int cols, T* room) const {
        const Strided<T, int> held{room, a.by_rows() ? cols : 1, a.by_rows() ? 1 : rows};
        for_each_entry_of(a, rows, cols, [&](int i, int j) { cp_async(held(i, j), a(i, j)); });
        await_loads();
        for_each_entry_of(a, rows, cols, [&](int i, int j) { a(i, j) = held(table_[i], j); });
        sync_block();
    }

private:
    TEPHRA_DEVICE void follow_swaps(int swaps) const {
        if (thread() == 0) {
            int next = swaps > 0 ? partners_[0] : 0;
            for (int k = 0; k < swaps; ++k) {
                const int partner = next;
                next = partners_[lesser(k + 1, swaps - 1)];
                swap(table_[k], table_[partner]);
            }
        }
        sync_block();
    }

    int* table_;
    int* partners_;
};

}  // namespace tephra::device
