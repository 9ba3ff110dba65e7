// What the host's side of entrywise.hpp shares with its kernel.
#pragma once

#include "runtime/core/handles.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// The entries (i, j) of a rows x cols matrix: all, or those with i >= j.
struct Entries {
    int rows;
    int cols;
    bool lower_only = false;
    bool transposed = false;  ///< neighbours in memory differ in j, as in an Oriented

    static Entries lower_triangle(int n, bool transposed) { return {n, n, true, transposed}; }

    [[nodiscard]] TEPHRA_HOST_DEVICE int stored_rows() const { return transposed ? cols : rows; }
    [[nodiscard]] TEPHRA_HOST_DEVICE int stored_cols() const { return transposed ? rows : cols; }

    /// Acts on the entry that is stored at (row, column), if it is one of these.
    template <class Action>
    TEPHRA_HOST_DEVICE void visit(Index row, Index column, const Action& action) const {
        const Index i = transposed ? column : row;
        const Index j = transposed ? row : column;
        if (!lower_only || i >= j) action(i, j);
    }
};

namespace kernels {
template <class Action>
void entrywise(const Entries& entries, const Action& action, const Queue& queue);
}

}  // namespace tephra
