// Does something to each column or each entry of a batch, on any back end. For each action, a
// kernel file says TEPHRA_ENTRYWISE(Striped<Action>), or the same with StripedEntries.
#pragma once

#include <algorithm>
#include <climits>

#include "runtime/core/entrywise.hpp"
#include "runtime/core/laid_out.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra {

template <class Action>
void launch_stripes(Extents extents, const Action& action, const Queue& queue) {
    // Enough threads to fill a GPU, and beyond that a few members for each, which share its
    // divisions.
    constexpr int filling = 1 << 18;
    constexpr int turns = 8;
    const auto [rows, cols, count] = extents;
    const int lanes = std::min(rows, INT_MAX / cols);
    const int each = lanes * cols;
    const Index wanted = std::max(ceil_div(filling, each), ceil_div(count, turns));
    const auto slice = static_cast<int>(std::min<Index>({wanted, count, INT_MAX / each}));
    kernels::entrywise({slice * each, static_cast<int>(ceil_div(count, slice))},
                       Striped<Action>{action, static_cast<unsigned>(lanes),
                                       static_cast<unsigned>(cols), slice, count},
                       queue);
}

/// Calls action(stripe) for each column of each member. On a GPU, `rows` threads share a column.
template <class Action>
void for_each_stripe(Extents extents, const Action& action, [[maybe_unused]] const Queue& queue) {
    if (extents.rows == 0 || extents.cols == 0) return;
#ifdef TEPHRA_HAVE_KERNELS
    if (backend().runs_kernels()) return launch_stripes(extents, action, queue);
#endif
    for_each_member(extents.count, [&](Index b) {
        for (int j = 0; j < extents.cols; ++j) action({b, j, 0, 1});
    });
}

/// Calls action(b, i, j) for each entry of each member, in the order of its layout.
template <class Action>
void for_each_entry(Extents extents, bool by_rows, const Action& action, const Queue& queue) {
    if (by_rows) std::swap(extents.rows, extents.cols);
    for_each_stripe(extents, OnEntries<Action>{action, extents.rows, by_rows}, queue);
}

}  // namespace tephra
