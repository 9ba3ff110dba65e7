// Chooses the kernels. No task here is empty.

#include <memory>
#include <optional>

#include "runtime/scratch.hpp"

namespace tephra::z::gbtrf {
namespace {

[[maybe_unused]] Way way_for(const Band& band, const Queue& queue) {
    return static_cast<Way>(way.choice(queue.device, width_of(band)));
}

void factor(const Factoring& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const Way chosen = way_for(task.band, queue);
        if (chosen == Way::window && kernels::factor_in_window(task, {}, queue)) return;
        if (chosen != Way::unblocked && kernels::factor_by_panels(task, queue)) return;
        kernels::factor_unblocked(task, queue);
    };
    run_step(by_kernels, [&] { factor_on_host(task); });
}

void solve(const Solving& task, const Queue& queue) {
    const auto by_kernels = [&] {
        const auto chosen = static_cast<Solver>(solver.choice(queue.device, width_of(task.band)));
        if (chosen == Solver::staged && kernels::solve_staged(task, queue)) return;
        kernels::solve_in_place(task, queue);
    };
    run_step(by_kernels, [&] { solve_on_host(task); });
}

/// The bytes, at any alignment, with which the right-hand sides can be Passengers; or 0 if they
/// cannot. They may not arrive in B, which a singular member must keep.
int passenger_bytes(const Band& band, int nrhs, int count) {
    constexpr Index most_bytes = Index{1} << 28;  // what the pool keeps from one call to the next
    const Index entries = Index{band.n} * count + 1;
    const bool can_ride = nrhs == 1 && band.below > 0 && fits_a_window(band) &&
                          entries <= most_bytes / Index{sizeof(Scalar)};
    return can_ride ? static_cast<int>(entries * sizeof(Scalar)) : 0;
}

/// Whether it has factored the batch, and solved, with the right-hand sides as Passengers. They
/// arrive in `work`, or if that is null in memory from the pool.
[[maybe_unused]] bool solve_with_passengers(const Factoring& factoring, Solving solving, void* work,
                                            const Queue& queue) {
    std::size_t bytes = passenger_bytes(solving.band, solving.nrhs, solving.count);
    if (bytes == 0 || way_for(solving.band, queue) != Way::window) return false;
    std::optional<Scratch<char>> scratch;
    if (work == nullptr) {
        if (!can_take_scratch(queue, bytes)) return false;
        work = scratch.emplace(bytes, queue).data();
    }
    auto* const arrivals =
        static_cast<Scalar*>(std::align(sizeof(Scalar), bytes - sizeof(Scalar), work, bytes));
    solving.halfway = strided(arrivals, solving.band.n);
    if (!kernels::factor_in_window(factoring, {solving.B, solving.halfway}, queue)) return false;
    solve(solving, queue);
    return true;
}

void factor_and_solve(const Factoring& factoring, const Solving& solving, void* work,
                      const Queue& queue) {
    const auto one_after_the_other = [&] {
        factor(factoring, queue);
        solve(solving, queue);
    };
    const auto by_kernels = [&] {
        if (!solve_with_passengers(factoring, solving, work, queue)) one_after_the_other();
    };
    run_step(by_kernels, one_after_the_other);
}

}  // namespace
}  // namespace tephra::z::gbtrf
