// Gives each member of a batch a team of threads, and memory to work in.
//
// A Job has `count` members, of which each needs entries(threads) entries of memory. The team calls
// job(team, memory, b, shadow), and a shadow stores nothing.

#include <bit>

#include "runtime/device/group_storage.hpp"
#include "runtime/device/zeroed_scratch.hpp"
#include "templates/device/qr/teams.hpp"

namespace tephra::z::geqrf::kernels {
namespace {

constexpr int most_team_threads = 256;
constexpr int team_registers = is_complex<Scalar> ? 168 : 128;

template <class Job>
TEPHRA_KERNEL(device::most_group_threads,
              device::blocks_that_fit(device::most_group_threads, team_registers))
groups_kernel(TEPHRA_GRID_CONSTANT const Job job, device::GroupLaunch groups) {
    device::GroupStorage storage(groups);
    job(device::GroupTeam{storage.group.size, storage.group.rank}, storage.arena.array<Scalar>(0),
        storage.item, storage.shadow);
}

template <class Job>
TEPHRA_KERNEL(device::threads_that_fit(team_registers), 1)
block_kernel(TEPHRA_GRID_CONSTANT const Job job) {
    job(device::BlockTeam{}, &device::shared<Scalar>(), device::block(), false);
}

/// A power of two, which gives each thread about `each` of so many entries.
inline int threads_for(Index entries, int each) {
    const Index wanted = lesser<Index>(ceil_div(entries, each), most_team_threads);
    return greater(static_cast<int>(std::bit_floor(static_cast<unsigned>(wanted + wanted / 2))), 4);
}

/// By some lanes of a warp or by a block, with shared memory. Returns whether that holds a member.
template <class Job>
bool run_on_chip(const Job& job, int threads, const Queue& queue) {
    const std::size_t budget = device::shared_budget(queue, 1);
    if (static_cast<std::size_t>(job.entries(threads)) > budget / sizeof(Scalar)) return false;
    for (; threads <= device::warp_size; threads *= 2) {
        const int bytes = round_up(static_cast<int>(job.entries(threads) * sizeof(Scalar)), 16);
        const device::GroupLaunch groups{job.count, threads, bytes | 16};
        if (!groups.fit(queue)) continue;
        constexpr int blocks_wanted = 12;
        device::launch<groups_kernel<Job>>(queue, groups.launch(blocks_wanted, queue), job, groups);
        return true;
    }
    const std::size_t bytes = job.entries(threads) * sizeof(Scalar);
    if (bytes > budget) return false;
    device::launch<block_kernel<Job>>(queue, {job.count, threads, 1, bytes}, job);
    return true;
}

constexpr int global_team_threads = 512;

/// The blocks along x are a team, and each team has its own memory for one member after another.
template <class Job>
TEPHRA_KERNEL(global_team_threads, 1)
global_kernel(TEPHRA_GRID_CONSTANT const Job job, Scalar* memory, Index entries,
              device::Word* arrivals) {
    const auto team = device::GlobalTeam::along_x(arrivals + device::block_y());
    for (Index b = device::block_y(); b < job.count; b += device::block_count_y()) {
        job(team, memory + device::block_y() * entries, b, false);
        team.sync();
    }
}

/// With scratch memory, for a job that has so many columns. A short batch has several blocks to
/// each member.
template <class Job>
void run_in_global_memory(const Job& job, Index cols, const Queue& queue) {
    const int resident = device::resident_blocks<global_kernel<Job>>(
        queue, {.blocks = 1, .threads = global_team_threads});
    const int available = lesser(resident, device::multiprocessors(queue));
    const Index useful = ceil_div(cols, global_team_threads / device::warp_size);
    device::Launch launch{.blocks = lesser<Index>(greater(available / job.count, 1), useful),
                          .threads = global_team_threads,
                          .blocks_y = lesser(job.count, available)};
    if (launch.blocks > 1) launch.start = device::Start::cooperative;
    const Index entries = job.entries(launch.threads);
    const Scratch<Scalar> memory(entries * launch.blocks_y, queue);
    const device::ZeroedScratch<device::Word> arrivals(launch.blocks_y, queue);
    device::launch<global_kernel<Job>>(queue, launch, job, memory.data(), entries, arrivals.data());
}

/// For a job that goes a column at a time through rows x cols matrices.
template <class Job>
void run_by_columns(const Job& job, Index rows, Index cols, int entries_each, const Queue& queue) {
    if (!run_on_chip(job, threads_for(rows * cols, entries_each), queue))
        run_in_global_memory(job, cols, queue);
}

}  // namespace
}  // namespace tephra::z::geqrf::kernels
