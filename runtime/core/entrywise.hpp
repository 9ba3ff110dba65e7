// Does something to each entry of a matrix or of a triangle, on any back end.
//
// The action is a small struct with a TEPHRA_HOST_DEVICE operator()(Index i, Index j). A family
// declares it in its interface, and instantiates the kernel as runtime/device/entrywise.hpp shows.
#pragma once

#include "runtime/queue.hpp"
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

/// At once, on host memory.
template <class Action>
void entrywise_on_host(const Entries& entries, const Action& action) {
    for (Index column = 0; column < entries.stored_cols(); ++column) {
        for (Index row = 0; row < entries.stored_rows(); ++row) entries.visit(row, column, action);
    }
}

template <class Action>
void entrywise(const Entries& entries, const Action& action, const Queue& queue) {
    if (entries.rows == 0 || entries.cols == 0) return;
    run_step([&] { kernels::entrywise(entries, action, queue); },
             [&] { entrywise_on_host(entries, action); });
}

}  // namespace tephra
