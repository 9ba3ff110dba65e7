// A batch of matrices too small for a block each. One thread takes each entry.

#include "templates/device/triangular_index.hpp"

namespace tephra::z::herk::kernels {
namespace {

constexpr int entries_threads = 256;

/// Left alone, the compiler gives c too few registers to have its loads in flight together.
constexpr int entries_blocks =
    is_complex<Scalar> && sizeof(Scalar) == 8 ? device::blocks_that_fit(entries_threads, 40) : 0;

TEPHRA_KERNEL(entries_threads, entries_blocks)
entries_kernel(UniformUpdates updates) {
    const Index each = device::triangular(updates.common.n);
    const Index item = device::block() * entries_threads + device::thread();
    if (item / each >= updates.count) return;

    // Neighbouring threads get neighbours in C's memory.
    const auto [i, j] = device::in_triangle(item % each);
    const int last = updates.common.n - 1;
    const bool upper = updates.common.C.transposed;
    updates[item / each](upper ? i : last - j, upper ? j : last - i);
}

}  // namespace

void update_by_entries(const UniformUpdates& updates, const Queue& queue) {
    const Index entries = device::triangular(updates.common.n) * updates.count;
    device::launch<entries_kernel>(queue, {ceil_div(entries, entries_threads), entries_threads},
                                   updates);
}

}  // namespace tephra::z::herk::kernels
