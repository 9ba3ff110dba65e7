// The shape of a launch, and what a launcher may ask of its queue.
#pragma once

#include <cstddef>

#include "runtime/core/handles.hpp"
#include "runtime/device/dispatch.hpp"
#include "runtime/device/warp_size.hpp"
#include "runtime/views.hpp"

namespace tephra::device {

/// The lanes of the groups into which most kernels divide a warp.
using GroupSizes = Sizes<4, 8, 16, warp_size>;

/// How many threads with this many registers a multiprocessor's four schedulers can hold.
constexpr int threads_with(int registers) {
    constexpr int register_file = 65536;
    constexpr int warp_each = 4 * warp_size;
    return register_file / round_up(registers, 8) / warp_each * warp_each;
}

/// The largest block whose threads can have this many registers. As a launch bound, with one block
/// to fit, it sets the registers of a kernel whose blocks vary in size.
constexpr int threads_that_fit(int registers) {
    return lesser(threads_with(registers), 1024);
}

/// How many blocks fit on a multiprocessor if each thread has this many registers.
constexpr int blocks_that_fit(int threads, int registers) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800 && __CUDA_ARCH__ != 900
    constexpr int resident_blocks = 16;
#else
    constexpr int resident_blocks = 32;
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
    constexpr int resident_threads = 1024;
#else
    constexpr int resident_threads = 1536;  // the least of all GPUs since
#endif
    const int resident = lesser(greater(threads_with(registers), threads), resident_threads);
    return lesser(resident / threads, resident_blocks);
}

/// When a kernel's blocks may start.
enum class Start {
    in_order,     ///< once the queue's earlier work is done
    ticketed,     ///< the same, for blocks that draw tickets and wait for those with earlier ones
    cooperative,  ///< then, and all at once, so that they can wait for each other
    clustered,    ///< then, and those along x at once, as a cluster
    dependent,    ///< while the kernel before it still runs: see DependentLaunch
};

struct Launch {
    Index blocks;  ///< along x, which is long enough for any batch
    int threads;
    Index blocks_y = 1;  ///< along y: see blocks_y_for
    std::size_t shared_bytes = 0;
    Start start = Start::in_order;
};

/// What the tables choose for many kernels: the warps of a block, and the blocks that should share
/// a multiprocessor's shared memory.
struct Occupancy {
    int warps;
    int blocks;
};

/// A block along y for each item, up to the hardware's limit. Kernels loop over the rest:
/// for (Index item = block_y(); item < items; item += block_count_y()).
inline Index blocks_y_for(Index items) {
    constexpr Index most_blocks_y = 65535;
    return lesser<Index>(items, most_blocks_y);
}

/// The bytes of shared memory that a block may take if this many are to share a multiprocessor.
std::size_t shared_budget(const Queue& queue, int blocks);

int multiprocessors(const Queue& queue);

/// In its turn on the queue.
void fill_with_zeros(void* memory, std::size_t bytes, const Queue& queue);

}  // namespace tephra::device
