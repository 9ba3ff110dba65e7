// A class of matrices too large for one block each. The host cannot know how many panels they have,
// so one kernel takes all the steps, in the order that schedule.cuh gives them.

#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/lu/row_order.hpp"

//% include "getrf/slabs.cuh"
//% include "getrf/unblocked.cuh"
//% include "getrf/apply.cuh"
//% include "getrf/vbatched/cache.cuh"
//% include "getrf/vbatched/schedule.cuh"

namespace tephra::z::getrf::kernels {
namespace {

/// The rest of the shared memory is each job's to lay out.
struct SchedulerStorage {
    Schedule schedule;
    Job job;
};

constexpr std::size_t scheduler_bytes = round_up(sizeof(SchedulerStorage), 16);

/// Returns the panel's info in the first thread.
template <class Panels>
TEPHRA_DEVICE int factor_job(const Job& job, const Geometry& geometry, device::SharedArena arena) {
    const int first = job.first;
    const Member panel{job.member.a.from(first, first), job.member.m - first, job.cols,
                       job.member.pivots, job.member.tolerance};
    if (panel.m > geometry.tallest) return factor_unblocked(panel, first, *arena.array<Board>(1));
    const int width = greater(slab_width(panel.m, panel.n, geometry.budget), ib);
    return factor_by_slabs<Panels>(panel, panel.a, first, Slabs::covering(panel.n, width), arena);
}

TEPHRA_DEVICE void apply_job(const Job& job, const Geometry& geometry, device::SharedArena arena) {
    const auto [a, m, n, pivots, tolerance] = job.member;
    const int first = job.first;
    const int depth = lesser(job.cols, m - first);
    const ApplyStorage shared(arena, geometry.stride, geometry.width, device::thread_count());
    shared.moves.build(pivots, first, depth);
    const Matrix<Scalar> right = a.from(first, job.target);
    apply_to_columns<1>(a.from(first, first), m - first, depth, right, right,
                        lesser(geometry.width, n - job.target), shared);
}

/// The swaps from `begin` up to `end`, in `cols` columns of a matrix with m rows. If whole columns
/// fit in the shared memory they go through it, and if not, only the rows that move.
TEPHRA_DEVICE void swap_columns(Matrix<Scalar> a, int m, int cols, const int* pivots, int begin,
                                int end, std::size_t budget, device::SharedArena arena) {
    const std::size_t rows = m - begin;
    const std::size_t for_tables =
        device::SharedArena::bytes_for<device::RowOrder>(m - begin, end - begin);
    if (for_tables + rows * sizeof(Scalar) <= budget) {
        const auto width = static_cast<int>((budget - for_tables) / (rows * sizeof(Scalar)));
        const device::RowOrder order(arena, m - begin, end - begin);
        Scalar* const room = arena.array<Scalar>(rows * width);
        order.build(pivots, begin, end - begin, m - begin);
        for (int j = 0; j < cols; j += width)
            order.apply(a.from(begin, j), m - begin, lesser(width, cols - j), room);
        return;
    }
    constexpr int at_once = 32;
    const device::RowMoves all(arena, at_once);
    Scalar* const room = arena.array<Scalar>(Index{2} * at_once * ib);
    all.for_each_run(pivots, begin, end, false,
                     [&](const device::RowMoves& moves, int first, int count) {
                         for (int j = 0; j < cols; j += ib)
                             moves.apply(count, a.from(first, j), lesser(ib, cols - j), room);
                     });
}

/// After the last panel, each earlier one takes all the later swaps at once.
TEPHRA_DEVICE void swap_earlier_panels(const Job& job, const Geometry& geometry,
                                       device::SharedArena arena) {
    const auto [a, m, n, pivots, tolerance] = job.member;
    for (int later = job.first; later > 0; later -= job.stride) {
        swap_columns(a.from(0, later - job.stride), m, job.stride, pivots, later, lesser(m, n),
                     geometry.budget, arena);
    }
}

template <class Panels>
TEPHRA_KERNEL(most_threads, 1)
jobs_kernel(VbatchedGetrfArgs task, Geometry geometry, Word* progress, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    if (members.start() == members.end()) return;
    auto arena = device::SharedArena::of_block();
    SchedulerStorage& scheduler = *arena.array<SchedulerStorage>(1);
    const Job& job = scheduler.job;
    if (device::thread() == 0) scheduler.schedule = {};

    for (;;) {
        if (device::thread() == 0)
            scheduler.job = scheduler.schedule.take(task, members, geometry, progress);
        device::sync_block();
        if (job.index == Job::none) return;
        if (job.target != Job::none) {
            apply_job(job, geometry, arena);
        } else {
            const int info = factor_job<Panels>(job, geometry, arena);
            if (device::thread() == 0)
                report_part(task.info[job.index], job.first, info,
                            !Panels::pivoting && job.member.tolerance > 0);
            device::sync_block();
            if (Panels::pivoting && job.is_last) swap_earlier_panels(job, geometry, arena);
        }
        device::sync_block();
        if (device::thread() == 0) Schedule::finish(job, progress);
    }
}

/// The tables' choices, or as near to them as the shared memory allows. The least of each fits in a
/// sixth of any GPU's.
Geometry geometry_for(const JobSizes& wanted, int threads, std::size_t budget) {
    Geometry geometry{.stride = wanted.stride,
                      .tallest = threads / device::warp_size * rows_per_warp,
                      .finish = wanted.finish,
                      .width = round_up(wanted.width, tiles_width),
                      .budget = budget};
    while (device::SharedArena::bytes_for<ApplyStorage>(geometry.stride, geometry.width, threads) >
           budget) {
        if (geometry.width > tiles_width) {
            geometry.width -= tiles_width;
        } else {
            geometry.stride = round_up(geometry.stride / 2, ib);
        }
    }
    while (slabs_bytes(geometry.tallest, greater(geometry.stride, geometry.finish), ib) > budget)
        geometry.tallest -= ib;
    geometry.finish = lesser(geometry.finish, geometry.tallest);
    return geometry;
}

}  // namespace

void class_right_looking(const VbatchedGetrfArgs& task, const SizeClass& members,
                         const JobSizes& wanted, Word* progress, const Queue& queue) {
    const int sharing = wanted.blocks;
    const device::Launch launch{.blocks = INT_MAX,
                                .threads = most_warps / sharing * device::warp_size,
                                .shared_bytes = device::shared_budget(queue, sharing) -
                                                left_to_cache(wanted.cache, sharing, queue)};
    const Geometry geometry =
        geometry_for(wanted, launch.threads, launch.shared_bytes - scheduler_bytes);
    if (task.pivots != nullptr) {
        device::launch_for_class<jobs_kernel<AnyPanels>>(queue, launch, members, task, geometry,
                                                         progress);
    } else {
        device::launch_for_class<jobs_kernel<device::UnpivotedPanels>>(queue, launch, members, task,
                                                                       geometry, progress);
    }
}

}  // namespace tephra::z::getrf::kernels
