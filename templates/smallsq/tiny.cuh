// LU of order 1 or 2, which is all memory latency. A lane takes each entry, so that accesses are
// coalesced, and has that entry of several matrices in flight.

#include "runtime/device/group.hpp"
#include "templates/device/divide.hpp"

namespace tephra::z::smallsq {
namespace {

struct TinyStep {
    Scalar entry;
    int pivot;  ///< of the step that has this lane's row number, from 1
    int first_zero;
};

/// Lane i + 2 j of a group holds entry (i, j).
TEPHRA_DEVICE TinyStep factor_two_by_two(Scalar own, bool pivoting) {
    using Candidate = PivotCandidate<Real>;
    const bool low = device::lane() % 2 == 1;
    const bool right = device::lane() % 4 >= 2;
    const int corner = device::Group<4>::first_lane();
    Scalar pivot = device::shuffle(own, corner);
    Scalar below = device::shuffle(own, corner + 1);
    const bool swaps = pivoting && Candidate::of(below, 1, 0).beats(Candidate::of(pivot, 0, 0));
    if (swaps) device::swap(pivot, below);

    const Scalar other = device::shuffle_xor(own, 1);
    const Scalar entry = swaps ? other : own;
    const Scalar multiplier = device::multiplier_for(below, pivot);
    const Scalar last = subtract_product(entry, multiplier, swaps ? own : other);
    const Scalar lower = right ? last : multiplier;
    const int second_zero = last == Scalar{} ? 2 : 0;
    return {low ? lower : entry, low || swaps ? 2 : 1, pivot == Scalar{} ? 1 : second_zero};
}

template <int Order, int Each>
TEPHRA_KERNEL(tiny_threads)
tiny_kernel(GetrfArgs task) {
    constexpr int lanes = Order * Order;
    constexpr int groups = tiny_threads / lanes;
    const int lane = device::Group<lanes>::lane();
    const Index first = device::block() * groups * Each + device::Group<lanes>::index();

    Scalar* places[Each];
    int* pivots[Each];
    Scalar entries[Each];
    TEPHRA_UNROLL
    for (int i = 0; i < Each; ++i) {
        const Index b = first + Index{i} * groups < task.A.count ? first + Index{i} * groups : 0;
        places[i] = &task.A[b](lane % Order, lane / Order);
        pivots[i] = task.pivots.start_if_given(b);
    }
    TEPHRA_UNROLL
    for (int i = 0; i < Each; ++i)
        entries[i] = first + Index{i} * groups < task.A.count ? *places[i] : Scalar{};
    TEPHRA_UNROLL
    for (int i = 0; i < Each; ++i) {
        TinyStep step{entries[i], 1, entries[i] == Scalar{} ? 1 : 0};
        if constexpr (Order == 2) step = factor_two_by_two(entries[i], task.pivots.given());
        const Index b = first + Index{i} * groups;
        if (b >= task.A.count) continue;
        if constexpr (Order == 2) *places[i] = step.entry;
        if (task.pivots.given() && lane < Order) pivots[i][lane] = step.pivot;
        if (lane == lanes - 1) task.report(b, step.first_zero);
    }
}

template <int Order>
void launch_tiny(const GetrfArgs& task, const Queue& queue) {
    constexpr int per_block = tiny_per_block(Order);
    device::launch<tiny_kernel<Order, tiny_each(Order)>>(
        queue, {ceil_div(task.A.count, per_block), tiny_threads}, task);
}

}  // namespace

void getrf_tiny(const GetrfArgs& task, const Queue& queue) {
    (task.A.cols == 1 ? launch_tiny<1> : launch_tiny<2>)(task, queue);
}

}  // namespace tephra::z::smallsq
