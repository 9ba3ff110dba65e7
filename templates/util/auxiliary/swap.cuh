// Row swaps in transposed storage. Each thread takes one entry of every row through all the swaps,
// so none waits for another.

namespace tephra::z::auxiliary::kernels {
namespace {

constexpr int swap_threads = 64;

TEPHRA_KERNEL(swap_threads)
swap_kernel(Swaps swaps) {
    const Index entry = device::block() * swap_threads + device::thread();
    if (entry >= swaps.length) return;
    for (int k = 0; k < swaps.count; ++k) {
        const int row = swaps.first + k;
        const int partner = swaps.partners[k];
        if (partner != row) device::swap(swaps.AT(entry, row), swaps.AT(entry, partner));
    }
}

}  // namespace

void swap_rows(const Swaps& swaps, const Queue& queue) {
    device::launch<swap_kernel>(queue, {ceil_div(swaps.length, swap_threads), swap_threads}, swaps);
}

}  // namespace tephra::z::auxiliary::kernels
