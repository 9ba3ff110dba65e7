// Adds up the products of blocks that shared an update's columns. The order of each sum depends on
// their number alone.

#include <bit>

#include "runtime/device/device.hpp"

namespace tephra::z::herk::kernels {
namespace {

constexpr int sum_threads = 128;

/// `lanes` neighbouring lanes, a power of two, take each entry.
TEPHRA_KERNEL(sum_threads)
sum_kernel(Update update, SplitKWorkspace shares, int lanes) {
    const Index entry = (device::block() * sum_threads + device::thread()) / lanes;
    const auto i = static_cast<int>(entry % update.n);
    const auto j = static_cast<int>(entry / update.n);
    const int lane = device::thread() % lanes;
    Scalar sum{};
    if (i >= j) {
        TEPHRA_UNROLL_BY(8)
        for (int share = lane; share < shares.count; share += lanes)
            sum += shares.at(share, i, j, update.n);
    }
    for (int mask = lanes / 2; mask > 0; mask /= 2) sum += device::shuffle_xor(sum, mask);
    if (i >= j && lane == 0) update.finish(sum, i, j);
}

}  // namespace

void add_shares(const Update& update, const SplitKWorkspace& shares, const Queue& queue) {
    constexpr int terms_each = 4;
    const auto wanted = static_cast<unsigned>(ceil_div(shares.count, terms_each));
    const int lanes = lesser(static_cast<int>(std::bit_floor(wanted)), device::warp_size);
    const Index threads = Index{update.n} * update.n * lanes;
    device::launch<sum_kernel>(queue, {ceil_div(threads, sum_threads), sum_threads}, update, shares,
                               lanes);
}

}  // namespace tephra::z::herk::kernels
