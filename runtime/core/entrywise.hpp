// Does something to each entry of a matrix or of a triangle, on any back end.
//
// The action is a small struct with a TEPHRA_HOST_DEVICE operator()(Index i, Index j). A family
// declares it in its interface, and instantiates the kernel as runtime/device/entrywise.hpp shows.
#pragma once

#include "runtime/core/entries.hpp"
#include "runtime/queue.hpp"

namespace tephra {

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
