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

template <int Order, int Each, class Task>
TEPHRA_KERNEL(tiny_threads)
tiny_kernel(Task task) {
    constexpr bool in_place = std::is_same_v<Task, GetrfArgs>;
    constexpr int lanes = Order * Order;
    constexpr int groups = tiny_threads / lanes;
    const int lane = device::Group<lanes>::lane();
    const Index first = device::block() * groups * Each + device::Group<lanes>::index();

    const Scalar* sources[Each];
    Scalar* places[Each];
    int* pivots[Each];
    Scalar entries[Each];
    TEPHRA_UNROLL
    for (int i = 0; i < Each; ++i) {
        const Index b = first + Index{i} * groups < task.count() ? first + Index{i} * groups : 0;
        const auto member = task[b];
        sources[i] = &task.input(b, member)(lane % Order, lane / Order);
        places[i] = &member.a(lane % Order, lane / Order);
        pivots[i] = member.pivots;
    }
    TEPHRA_UNROLL
    for (int i = 0; i < Each; ++i)
        entries[i] = first + Index{i} * groups < task.count() ? *sources[i] : Scalar{};
    TEPHRA_UNROLL
    for (int i = 0; i < Each; ++i) {
        TinyStep step{entries[i], 1, entries[i] == Scalar{} ? 1 : 0};
        if constexpr (Order == 2) step = factor_two_by_two(entries[i], task.pivoting());
        const Index b = first + Index{i} * groups;
        if (b >= task.count()) continue;
        if constexpr (Order == 2 || !in_place) *places[i] = step.entry;
        if (task.pivoting() && lane < Order) pivots[i][lane] = step.pivot;
        if (lane == lanes - 1) task.report(b, step.first_zero);
    }
}

template <class Task>
void launch_tiny(const Task& task, int n, const Queue& queue) {
    dispatch(n, Sizes<1, tiny_largest>{}, [&]<class Order>(Order) {
        constexpr int per_block = tiny_per_block(Order::value);
        device::launch<tiny_kernel<Order::value, tiny_each(Order::value), Task>>(
            queue, {ceil_div(task.count(), per_block), tiny_threads}, task);
    });
}

}  // namespace
}  // namespace tephra::z::smallsq
