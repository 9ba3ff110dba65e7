// A batch of matrices too small for a block each. One thread takes each entry.

namespace tephra::z::herk::kernels {
namespace {

constexpr int entries_threads = 256;

TEPHRA_KERNEL(entries_threads)
entries_kernel(UniformUpdates updates) {
    const Index each = triangular(updates.common.n);
    const Index item = device::block() * entries_threads + device::thread();
    if (item / each >= updates.count) return;

    // Neighbouring threads get neighbours in C's memory.
    const auto [i, j] = Place(item % each);
    const int last = updates.common.n - 1;
    const bool upper = updates.common.C.transposed;
    updates[item / each](upper ? i : last - j, upper ? j : last - i);
}

}  // namespace

void update_by_entries(const Updates& updates, const Queue& queue) {
    const Index entries = triangular(updates.n.common) * updates.count;
    device::launch<entries_kernel>(queue, {ceil_div(entries, entries_threads), entries_threads},
                                   UniformUpdates::of(updates));
}

}  // namespace tephra::z::herk::kernels
