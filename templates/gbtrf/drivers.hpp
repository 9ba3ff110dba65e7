// Chooses the kernels. No task here is empty.

#include <memory>
#include <optional>

#include "runtime/core/scratch.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::z::gbtrf {
namespace {

[[maybe_unused]] Variant variant_for(const Band& band, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, width_of(band)));
}

[[maybe_unused]] bool factor_in_window(const GbtrfArgs& task, const FusedRhs& rhs,
                                       const Queue& queue) {
    return kernels::factor_in_window(task, rhs, chunk.number(queue.device, width_of(task.band)),
                                     queue);
}

[[maybe_unused]] bool factor_by_panels(const GbtrfArgs& task, const Queue& queue) {
    const int width = width_of(task.band);
    const device::Occupancy wanted{warps.number(queue.device, width),
                                   blocks.number(queue.device, width)};
    return kernels::factor_by_panels(task, panel_width.number(queue.device, width), wanted, queue);
}

void factor(const GbtrfArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const Variant chosen = variant_for(task.band, queue);
        if (chosen == Variant::window && factor_in_window(task, {}, queue))
            return variant.took(chosen);
        const bool in_order =  // only double precision's panels take tensor cores
            std::is_same_v<Real, double> && must_show_equal_rows(task.band.m, task.band.n);
        if (chosen != Variant::unblocked && !in_order && factor_by_panels(task, queue))
            return variant.took(Variant::panels);
        variant.took(Variant::unblocked);
        kernels::factor_unblocked(task, queue);
    };
    run_step(by_kernels, [&] { factor_on_host(task); });
}

[[maybe_unused]] void solve_lower_on_device(const GbtrsArgs& task, const Queue& queue) {
    const int height = height_of(task.band);
    const auto chosen = static_cast<SolveVariant>(solve_variant.choice(queue.device, height));
    if (chosen == SolveVariant::staged &&
        kernels::solve_lower_staged(task, solve_chunk.number(queue.device, height),
                                    share.number(queue.device, height), queue))
        return solve_variant.took(chosen);
    solve_variant.took(SolveVariant::in_place);
    kernels::solve_lower_in_place(task, queue);
}

void solve(const GbtrsArgs& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const int lanes = upper_lanes.number(queue.device, width_of(task.band));
        task.for_each_factor([&] { solve_lower_on_device(task, queue); },
                             [&] { kernels::solve_upper(task, lanes, queue); });
    };
    run_step(by_kernels, [&] { solve_on_host(task); });
}

/// What the pool keeps from one call to the next.
constexpr int most_work_bytes = 1 << 28;

/// Room, at any alignment, for the results of a FusedRhs; or most_work_bytes if that is too little.
/// They may not arrive in B, which a singular member must keep.
int work_bytes(int n, int count) {
    const Index entries = std::min<Index>(Index{n} * count + 1, most_work_bytes / sizeof(Scalar));
    return static_cast<int>(entries * sizeof(Scalar));
}

/// Whether it has factored the batch, and solved, with the right-hand sides fused. They
/// arrive in `work`, or if that is null in memory from the pool.
[[maybe_unused]] bool solve_fused(const GbtrfArgs& factoring, GbtrsArgs solving, void* work,
                                  const Queue& queue) {
    const Band& band = solving.band;
    std::size_t bytes = work_bytes(band.n, solving.count);
    const bool can_ride = solving.nrhs == 1 && band.below > 0 && fits_a_window(band);
    if (!can_ride || bytes == most_work_bytes || variant_for(band, queue) != Variant::window)
        return false;
    std::optional<Scratch<char>> scratch;
    if (work == nullptr) work = scratch.emplace(bytes, queue, std::nothrow).data();
    if (work == nullptr) return false;
    auto* const arrivals =
        static_cast<Scalar*>(std::align(sizeof(Scalar), bytes - sizeof(Scalar), work, bytes));
    solving.halfway = spaced(arrivals, band.n);
    if (!factor_in_window(factoring, {solving.B, solving.halfway}, queue)) return false;
    solve(solving, queue);
    return true;
}

void factor_and_solve(const GbtrfArgs& factoring, const GbtrsArgs& solving, void* work,
                      const Queue& queue) {
    const auto one_after_the_other = [&] {
        factor(factoring, queue);
        solve(solving, queue);
    };
    const auto by_kernels = [&] {
        if (!solve_fused(factoring, solving, work, queue)) one_after_the_other();
    };
    run_step(by_kernels, one_after_the_other);
}

}  // namespace
}  // namespace tephra::z::gbtrf
