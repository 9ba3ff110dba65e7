// What the emulated back end counts for each device. The other back ends leave it alone.
#pragma once

#include <cstddef>
#include <map>

namespace tephra::test {

/// In bytes.
struct DeviceStats {
    std::size_t capacity = std::size_t{1} << 30;

    /// The most device memory in use at once.
    std::size_t peak = 0;

    /// The most scratch memory that drivers have held at once. It counts as free once it is
    /// returned, as it is for later work on the same stream of a GPU. `peak` waits for that work.
    std::size_t scratch_peak = 0;

    std::size_t from_host = 0;
    std::size_t to_host = 0;
    std::size_t from_peers = 0;
    std::size_t to_peers = 0;

    /// What came from a peer that this device was not allowed to reach, and so through the host.
    std::size_t from_peers_indirectly = 0;
};

/// By device. A test may change or clear them while no other thread is at work.
inline std::map<int, DeviceStats> device_stats;

struct LaunchShape {
    long blocks = 0;
    int threads = 0;
};

/// This thread's.
inline thread_local LaunchShape last_launch;
inline thread_local long launches = 0;

}  // namespace tephra::test
