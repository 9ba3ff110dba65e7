// The schedule is as hostile as a GPU's may be. Between two block barriers, each warp runs all the
// way before the next starts; between two warp meetings, so does each lane. Their order is random.
// Resident blocks take turns at random, at barriers and when a thread pauses.

#include "test/emulator/grid.hpp"

#include <algorithm>
#include <climits>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/core/backend.hpp"
#include "runtime/core/environment.hpp"
#include "runtime/core/error.hpp"
#include "test/emulator/fiber.hpp"
#include "test/support/allocation_failure.hpp"
#include "test/support/device_stats.hpp"

namespace tephra::emulator {
namespace {

constexpr int warp_size = 32;
constexpr int most_threads = 1024;

enum class Stop {
    finished,
    at_warp_meeting,
    at_block_barrier,
    paused,
    short_of_shared_memory,
    past_its_cluster
};

struct LateCopy {
    void* target;
    std::array<char, 16> data;
    std::size_t bytes;
    int age = 0;  ///< the groups that its thread has made since it started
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
        if (stop == Stop::paused) return "waits for a block that is not running, at " + where();
        return std::string(stop == Stop::at_warp_meeting ? "waits for its warp at "
                                                         : "waits for its block at ") +
               where();
    }

    [[nodiscard]] std::string where() const {
        return site.file_name() + (":" + std::to_string(site.line()));
    }
};

/// Runs blocks, one after another, in a fiber of its own.
struct Processor {
    std::unique_ptr<Fiber> fiber;
    std::array<Thread, most_threads> threads;
    bool busy = false;
    int pauses = 0;  ///< since any block last got anywhere

    Place place{};
    std::vector<char> shared;

    // Early lanes reach the next meeting while late ones still read the last, so there are two.
    std::array<Offers, 2> offers{};
    int meeting = 0;

    bool block_voted = false;

    Thread& thread() { return threads[place.thread]; }
};

struct Machine {
    std::array<Processor, multiprocessors> processors;
    Processor* running = processors.data();
    std::function<void()> kernel;
    std::string fault;
    std::minstd_rand random{
        static_cast<unsigned>(environment::count("TEPHRA_EMULATOR_SEED").value_or(1))};
};

Machine& machine() {
    static Machine& only = *new Machine;
    return only;
}

Processor& running() {
    return *machine().running;
}

void stop(Stop reason, const std::source_location& site) {
    running().thread().stop = reason;
    running().thread().site = site;
    Fiber::yield();
}

/// Fibers outlive their threads: making one costs far more than running a small kernel.
[[noreturn]] void run_threads_forever() {
    for (;;) {
        machine().kernel();
        running().thread().copies.clear();
        stop(Stop::finished, {});
    }
}

/// Ends the grid. Nothing resumes the caller's fiber, so it must own no memory.
template <class Cause>
void fault(Cause cause) {
    machine().fault =
        "emulator: in block " + std::to_string(running().place.block) + ", " + cause();
    Fiber::yield();
}

/// Where `count` threads have all stopped.
Stop common_stop(int first, int count) {
    const auto& threads = running().threads;
    for (int t = first + 1; t < first + count; ++t) {
        if (threads[t].stopped_with(threads[first])) continue;
        fault([&] {
            return "thread " + std::to_string(first) + " " + threads[first].describe() +
                   " but thread " + std::to_string(t) + " " + threads[t].describe();
        });
    }
    return threads[first].stop;
}

void run_thread_to_meeting(int t) {
    Processor& p = running();
    p.place.thread = t;
    Thread& thread = p.thread();
    if (!thread.fiber) thread.fiber = std::make_unique<Fiber>(run_threads_forever);
    thread.fiber->resume();
    for (Processor& other : machine().processors) other.pauses = 0;
    for (; thread.stop == Stop::paused; thread.fiber->resume()) {
        ++p.pauses;
        const auto stuck = [](const Processor& other) { return !other.busy || other.pauses > 2; };
        if (std::ranges::all_of(machine().processors, stuck))
            fault([&] { return "thread " + std::to_string(t) + " " + thread.describe(); });
        Fiber::yield();
    }
    if (thread.stop == Stop::short_of_shared_memory)
        fault([] { return "the kernel uses more shared memory than its launch gave"; });
    if (thread.stop == Stop::past_its_cluster)
        fault([] {
            return "the kernel reaches for a cluster of one, or a block that is not running";
        });
}

void run_warp_to_barrier(int warp) {
    std::array<int, warp_size> order{};
    std::iota(order.begin(), order.end(), warp * warp_size);
    do {
        std::shuffle(order.begin(), order.end(), machine().random);
        running().meeting ^= 1;
        for (const int t : order) run_thread_to_meeting(t);
    } while (common_stop(warp * warp_size, warp_size) == Stop::at_warp_meeting);
}

void run_block() {
    Processor& p = running();
    const int threads = p.place.threads;
    std::array<int, most_threads / warp_size> all_warps{};
    const std::span warps = std::span(all_warps).first(threads / warp_size);
    std::iota(warps.begin(), warps.end(), 0);
    do {
        Fiber::yield();
        std::shuffle(warps.begin(), warps.end(), machine().random);
        for (const int warp : warps) run_warp_to_barrier(warp);
        p.block_voted = std::ranges::any_of(std::span(p.threads).first(threads), &Thread::vote);
    } while (common_stop(0, threads) == Stop::at_block_barrier);
}

[[noreturn]] void run_blocks_forever() {
    for (;;) {
        run_block();
        running().busy = false;
        Fiber::yield();
    }
}

void start_block(Processor& p, const Grid& grid, Index block) {
    if (!p.fiber) p.fiber = std::make_unique<Fiber>(run_blocks_forever);
    p.place = {block % grid.blocks, grid.blocks, block / grid.blocks,
               grid.blocks_y,       0,           grid.threads};
    // Exactly, so that AddressSanitizer sees its end.
    if (p.shared.size() != grid.shared_bytes) p.shared = std::vector<char>(grid.shared_bytes);
    std::ranges::fill(p.shared, static_cast<char>(poison));
    p.busy = true;
    p.pauses = 0;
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
    require_limit("blocks that start together", grid.resident, 1, multiprocessors);
    require_limit("blocks along y", grid.blocks_y, 1, 65535);
    require_limit("bytes of shared memory", static_cast<Index>(grid.shared_bytes), 0,
                  backend().devices()[0].shared_per_block);
    test::last_launch = {grid.blocks, grid.threads};
    ++test::launches;
}

void run(const Grid& grid, const std::function<void()>& kernel) {
    const test::AllocationFailure::Pause bookkeeping;
    Machine& m = machine();
    m.kernel = kernel;
    const std::span processors = std::span(m.processors).first(grid.resident);

    std::vector<Index> waiting(grid.blocks * grid.blocks_y);
    std::iota(waiting.begin(), waiting.end(), 0);
    std::shuffle(waiting.begin(), waiting.end(), m.random);
    for (;;) {
        for (Processor& p : processors) {
            if (p.busy || waiting.empty()) continue;
            start_block(p, grid, waiting.back());
            waiting.pop_back();
        }
        if (std::ranges::none_of(processors, &Processor::busy)) return;
        m.running = &processors[m.random() % processors.size()];
        if (m.running->busy) m.running->fiber->resume();
        if (m.fault.empty()) continue;
        for (Processor& p : processors) p = {};
        throw Error(MAGMA_ERR_UNKNOWN, std::exchange(m.fault, {}));
    }
}

void set_seed(unsigned seed) {
    machine().random.seed(seed);
}

const Place& place() {
    return running().place;
}

void* shared_memory(std::size_t bytes) {
    if (bytes > running().shared.size()) stop(Stop::short_of_shared_memory, {});
    return running().shared.data();
}

void* counterpart(int block, const void* place) {
    const Processor& own = running();
    if (own.place.blocks < 2) stop(Stop::past_its_cluster, {});
    for (Processor& other : machine().processors) {
        if (other.busy && other.place.block == block && other.place.block_y == own.place.block_y)
            return other.shared.data() + (static_cast<const char*>(place) - own.shared.data());
    }
    stop(Stop::past_its_cluster, {});
    __builtin_unreachable();
}

bool meet_block(const std::source_location& site, bool vote) {
    running().thread().vote = vote;
    stop(Stop::at_block_barrier, site);
    return running().block_voted;
}

void pause(const std::source_location& site) {
    stop(Stop::paused, site);
}

void cp_async(void* target, const void* source, std::size_t bytes) {
    LateCopy copy{target, {}, bytes};
    std::memcpy(copy.data.data(), source, bytes);
    std::memset(target, poison, bytes);
    running().thread().copies.push_back(copy);
}

void cp_async_wait_all() {
    cp_async_commit();
    cp_async_wait(0);
}

void cp_async_commit() {
    for (LateCopy& copy : running().thread().copies) ++copy.age;
}

void cp_async_wait(int latest) {
    std::vector<LateCopy>& copies = running().thread().copies;
    auto copy = copies.begin();
    for (; copy != copies.end() && copy->age > latest; ++copy)
        std::memcpy(copy->target, copy->data.data(), copy->bytes);
    copies.erase(copies.begin(), copy);
}

const Offers& meet_warp(const void* offer, std::size_t bytes, const std::source_location& site) {
    Processor& p = running();
    Offers& offers = p.offers[p.meeting];
    std::memcpy(offers.lanes[p.place.thread % warp_size].data(), offer, bytes);
    stop(Stop::at_warp_meeting, site);
    return offers;
}

}  // namespace tephra::emulator
