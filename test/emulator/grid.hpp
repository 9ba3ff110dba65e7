// Runs a kernel's grid on the host, with a fiber for each thread of each block that is resident.
// Only one grid may run at once.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <source_location>

#include "runtime/views.hpp"

namespace tephra::emulator {

/// What fresh memory holds: NaN as a float, -1 as an integer.
constexpr int poison = 0xff;

constexpr int most_shared_bytes = 227 << 10;
constexpr int multiprocessors = 4;

struct Grid {
    Index blocks;
    Index blocks_y;
    int threads;
    std::size_t shared_bytes;
    Index resident = 1;  ///< how many blocks take turns
};

/// Throws if an H100 would refuse the launch, or if the block is not whole warps. Notes its shape
/// in test/support/device_stats.hpp.
void check_limits(const Grid& grid);

/// Throws if threads wait for others that never come.
void run(const Grid& grid, const std::function<void()>& kernel);

/// Restarts the sequence that orders blocks, warps and lanes. TEPHRA_EMULATOR_SEED starts it.
void set_seed(unsigned seed);

// The rest is for the threads of a running kernel.

struct Place {
    Index block;
    Index blocks;
    Index block_y;
    Index blocks_y;
    int thread;
    int threads;
};

const Place& place();
void* shared_memory(std::size_t bytes);

/// The same place in the shared memory of another block along x, which must be running.
void* counterpart(int block, const void* place);

/// Returns whether any thread voted.
bool meet_block(const std::source_location& site, bool vote = false);

/// Lets the other resident blocks run.
void pause(const std::source_location& site);

/// Reads the source now and poisons the target, which gets its bytes in cp_async_wait_all.
void cp_async(void* target, const void* source, std::size_t bytes);
void cp_async_wait_all();
void cp_async_commit();
void cp_async_wait(int latest);

/// What each lane of a warp brought to a meeting.
struct Offers {
    static constexpr std::size_t most_bytes = 48;
    std::array<std::array<char, most_bytes>, 32> lanes;

    template <class T>
    [[nodiscard]] T get(int lane) const {
        T value;
        std::memcpy(&value, lanes[lane].data(), sizeof(T));
        return value;
    }
};

const Offers& meet_warp(const void* offer, std::size_t bytes, const std::source_location& site);

template <class T>
const Offers& meet_warp(const T& offer, const std::source_location& site) {
    static_assert(sizeof(T) <= Offers::most_bytes);
    return meet_warp(&offer, sizeof(T), site);
}

}  // namespace tephra::emulator
