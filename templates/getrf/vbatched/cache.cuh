// The shared memory that a class leaves to the L1 cache, where every load in flight needs a place.
// A multiprocessor's split between the two is set for each kernel, so classes that leave the same
// amount also fill each other's gaps better.

#include "runtime/device/device.hpp"

namespace tephra::z::getrf::kernels {
namespace {

/// The bytes that each block gives up, if `sharing` of them run on a multiprocessor.
std::size_t left_to_cache(int cache, int sharing, const Queue& queue) {
    const std::size_t wanted = std::size_t{1024} * cache / sharing;
    return lesser<std::size_t>(wanted, device::shared_budget(queue, sharing) / 3);
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
