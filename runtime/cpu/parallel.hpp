#pragma once

#include "runtime/cpu/team.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// Calls body(b), which must not throw, for each member of a batch, on OpenMP's threads.
template <class Body>
void for_each_member(int count, Body body) {
    const cpu::Team team(count);
#pragma omp parallel num_threads(team.size())
    {
        const cpu::Team::Seat seat(team);
#pragma omp for schedule(static) nowait
        for (Index b = 0; b < count; ++b) body(b);
    }
}

/// The same with by_loops(b) for the members that are small, and then by_blas(b) for the rest on
/// this thread: BLAS brings its own threads, and some builds of it may not be called from ours.
template <class IsSmall, class Loops, class Blas>
void for_each_member(int count, IsSmall is_small, Loops by_loops, Blas by_blas) {
    for_each_member(count, [&](Index b) {
        if (is_small(b)) by_loops(b);
    });
    for (Index b = 0; b < count; ++b) {
        if (!is_small(b)) by_blas(b);
    }
}

}  // namespace tephra
