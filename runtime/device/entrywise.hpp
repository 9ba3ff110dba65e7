// The kernel behind runtime/core/entrywise.hpp. For each action, a family's kernel file says
//
//     TEPHRA_ENTRYWISE(tephra::z::family::Action);
#pragma once

#include "runtime/core/entries.hpp"
#include "runtime/device/device.hpp"

#define TEPHRA_ENTRYWISE(Action) \
    template void tephra::kernels::entrywise(const Entries&, const Action&, const Queue&)

namespace tephra::kernels {

constexpr int entrywise_threads = 256;

/// Each thread takes one stored row, and those of its columns that fall to the block.
template <class Action>
TEPHRA_KERNEL(entrywise_threads)
entrywise_kernel(Entries entries, Action action) {
    const Index row = device::block() * entrywise_threads + device::thread();
    if (row >= entries.stored_rows()) return;
    for (Index j = device::block_y(); j < entries.stored_cols(); j += device::block_count_y())
        entries.visit(row, j, action);
}

template <class Action>
void entrywise(const Entries& entries, const Action& action, const Queue& queue) {
    constexpr int columns_per_block = 16;
    const device::Launch launch{
        .blocks = ceil_div(entries.stored_rows(), entrywise_threads),
        .threads = entrywise_threads,
        .blocks_y = device::blocks_y_for(ceil_div(entries.stored_cols(), columns_per_block))};
    device::launch<entrywise_kernel<Action>>(queue, launch, entries, action);
}

}  // namespace tephra::kernels
