#include "runtime/core/arrays.hpp"
#include "runtime/device/device.hpp"

namespace tephra::kernels {
namespace {

constexpr int threads = 256;

TEPHRA_KERNEL(threads)
pointers_kernel(char** pointers, int count, PointerPattern pattern) {
    const Index b = device::block() * threads + device::thread();
    if (b < count) pointers[b] = pattern(b);
}

}  // namespace

void set_pointers(char** pointers, int count, const PointerPattern& pattern, const Queue& queue) {
    device::launch<pointers_kernel>(queue, {ceil_div(count, threads), threads}, pointers, count,
                                    pattern);
}

}  // namespace tephra::kernels
