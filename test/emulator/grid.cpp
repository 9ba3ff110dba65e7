// The schedule is as hostile as a GPU's may be. Between two block barriers, each warp runs all the
// way before the next starts; between two warp meetings, so does each lane. Their order is random.

#include "test/emulator/grid.hpp"

#include <algorithm>
#include <climits>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/error.hpp"
#include "test/emulator/fiber.hpp"
#include "test/support/allocation_failure.hpp"

namespace tephra::emulator {
namespace {

constexpr int warp_size = 32;
constexpr int most_threads = 1024;

enum class Stop { finished, at_warp_meeting, at_block_barrier, short_of_shared_memory };

struct LateCopy {
    void* target;
    std::array<char, 16> data;
    std::size_t bytes;
};

struct Thread {
    std::unique_ptr<Fiber> fiber;
    Stop stop = Stop::finished;
    std::source_location site;
    bool vote = false;
    std::vector<LateCopy> copies;

    [[nodiscard]] bool stopped_with(const Thread& other) const {
        if (stop != other.stop) return false;
        return stop == Stop::finished ||
               (site.line() == other.site.line() && site.column() == other.site.column() &&
                (site.file_name() == other.site.file_name() ||
                 std::strcmp(site.file_name(), other.site.file_name()) == 0));
    }

    [[nodiscard]] std::string describe() const {
        if (stop == Stop::finished) return "has returned";
        return std::string(stop == Stop::at_warp_meeting ? "waits for its warp at "
                                                         : "waits for its block at ") +
               site.file_name() + ":" + std::to_string(site.line());
    }
};

struct Machine {
    std::array<Thread, most_threads> threads;
    std::minstd_rand random{
        static_cast<unsigned>(environment::count("TEPHRA_EMULATOR_SEED").value_or(1))};

    // Of the block that is running.
    std::function<void()> kernel;
    Place place{};
    std::span<char> shared;

    // Early lanes reach the next meeting while late ones still read the last, so there are two.
    std::array<Offers, 2> offers{};
    int meeting = 0;

    bool block_voted = false;
};

Machine& machine() {
    static Machine& only = *new Machine;
    return only;
}

void stop(Stop reason, const std::source_location& site) {
    Thread& self = machine().threads[machine().place.thread];
    self.stop = reason;
    self.site = site;
    Fiber::yield();
}

/// Fibers outlive their threads: making one costs far more than running a small kernel.
[[noreturn]] void run_threads_forever() {
    for (;;) {
        machine().kernel();
        machine().threads[machine().place.thread].copies.clear();
        stop(Stop::finished, {});
    }
}

[[noreturn]] void fault(const std::string& cause) {
    for (Thread& thread : machine().threads) thread = {};
    throw Error(MAGMA_ERR_UNKNOWN,
                "emulator: in block " + std::to_string(machine().place.block) + ", " + cause);
}

/// Where `count` threads have all stopped.
Stop common_stop(int first, int count) {
    const auto& threads = machine().threads;
    for (int t = first + 1; t < first + count; ++t) {
        if (threads[t].stopped_with(threads[first])) continue;
        fault("thread " + std::to_string(first) + " " + threads[first].describe() + " but thread " +
              std::to_string(t) + " " + threads[t].describe());
    }
    return threads[first].stop;
}

void run_warp_to_barrier(int warp) {
    Machine& m = machine();
    std::array<int, warp_size> order{};
    std::iota(order.begin(), order.end(), warp * warp_size);
    do {
        std::shuffle(order.begin(), order.end(), m.random);
        m.meeting ^= 1;
        for (const int t : order) {
            Thread& thread = m.threads[t];
            if (!thread.fiber) thread.fiber = std::make_unique<Fiber>(run_threads_forever);
            m.place.thread = t;
            thread.fiber->resume();
            if (thread.stop == Stop::short_of_shared_memory)
                fault("the kernel uses more shared memory than its launch gave");
        }
    } while (common_stop(warp * warp_size, warp_size) == Stop::at_warp_meeting);
}

void run_block(const Grid& grid) {
    Machine& m = machine();
    std::ranges::fill(m.shared, static_cast<char>(poison));
    std::vector<int> warps(grid.threads / warp_size);
    std::iota(warps.begin(), warps.end(), 0);
    do {
        std::shuffle(warps.begin(), warps.end(), m.random);
        for (const int warp : warps) run_warp_to_barrier(warp);
        m.block_voted =
            std::ranges::any_of(std::span(m.threads).first(grid.threads), &Thread::vote);
    } while (common_stop(0, grid.threads) == Stop::at_block_barrier);
}

void require_limit(const char* what, Index value, Index least, Index most) {
    if (value >= least && value <= most) return;
    throw Error(MAGMA_ERR_UNKNOWN, "emulator: a launch with " + std::to_string(value) + " " + what +
                                       "; the limits are " + std::to_string(least) + " and " +
                                       std::to_string(most));
}

}  // namespace

void check_limits(const Grid& grid) {
    require_limit("threads", grid.threads, warp_size, most_threads);
    require_limit("threads beyond whole warps", grid.threads % warp_size, 0, 0);
    require_limit("blocks", grid.blocks, 1, INT_MAX);
    require_limit("layers", grid.layers, 1, 65535);
    require_limit("bytes of shared memory", static_cast<Index>(grid.shared_bytes), 0,
                  most_shared_bytes);
}

void run(const Grid& grid, const std::function<void()>& kernel) {
    Machine& m = machine();
    std::vector<char> shared(grid.shared_bytes);  // exactly, so that AddressSanitizer sees its end
    m.shared = shared;
    m.kernel = kernel;

    std::vector<Index> order(grid.blocks * grid.layers);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), m.random);
    for (const Index block : order) {
        m.place = {block % grid.blocks, block / grid.blocks, grid.layers, 0, grid.threads};
        run_block(grid);
    }
}

void set_seed(unsigned seed) {
    machine().random.seed(seed);
}

const Place& place() {
    return machine().place;
}

void* shared_memory(std::size_t bytes) {
    if (bytes > machine().shared.size()) stop(Stop::short_of_shared_memory, {});
    return machine().shared.data();
}

bool meet_block(const std::source_location& site, bool vote) {
    machine().threads[machine().place.thread].vote = vote;
    stop(Stop::at_block_barrier, site);
    return machine().block_voted;
}

void start_copy(void* target, const void* source, std::size_t bytes) {
    LateCopy copy{target, {}, bytes};
    std::memcpy(copy.data.data(), source, bytes);
    std::memset(target, poison, bytes);
    const test::AllocationFailure::Pause bookkeeping;
    machine().threads[machine().place.thread].copies.push_back(copy);
}

void finish_copies() {
    std::vector<LateCopy>& copies = machine().threads[machine().place.thread].copies;
    for (const LateCopy& copy : copies) std::memcpy(copy.target, copy.data.data(), copy.bytes);
    copies.clear();
}

const Offers& meet_warp(const void* offer, std::size_t bytes, const std::source_location& site) {
    Machine& m = machine();
    Offers& offers = m.offers[m.meeting];
    std::memcpy(offers.lanes[m.place.thread % warp_size].data(), offer, bytes);
    stop(Stop::at_warp_meeting, site);
    return offers;
}

}  // namespace tephra::emulator
