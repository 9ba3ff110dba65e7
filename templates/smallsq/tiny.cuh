// LU of order 1 or 2, which is all memory latency.

#include "runtime/device/group.hpp"
#include "templates/device/divide.hpp"
#include "templates/device/tiny.hpp"

namespace tephra::z::smallsq {
namespace {

/// Returns whether the rows were swapped.
[[maybe_unused]] TEPHRA_DEVICE bool factor_two_by_two(Scalar (&a)[2][2], bool pivoting) {
    using Candidate = PivotCandidate<Real>;
    const bool swaps = pivoting && Candidate::of(a[1][0], 1, 0).beats(Candidate::of(a[0][0], 0, 0));
    if (swaps) {
        device::swap(a[0][0], a[1][0]);
        device::swap(a[0][1], a[1][1]);
    }
    a[1][0] = device::multiplier_for(a[1][0], a[0][0]);
    a[1][1] = subtract_product(a[1][1], a[1][0], a[0][1]);
    return swaps;
}

/// A thread takes each matrix.
template <int Order, class Task>
TEPHRA_KERNEL(tiny_threads)
tiny_kernel(Task task) {
    struct Loaded {
        decltype(task[0]) member;
        device::TinyMatrix<Scalar, Order> A;
    };
    const auto load = [&](Index b) {
        Loaded own{task[b], {}};
        own.A.load(task.input(b, own.member));
        return own;
    };
    device::take_tiny_members<Order>(task.count(), load, [&](Index b, Loaded own) {
        auto& a = own.A.entries;
        bool swaps = false;
        if constexpr (Order == 2) swaps = factor_two_by_two(a, task.pivoting());
        if (Order == 2 || !std::is_same_v<Task, GetrfArgs>) own.A.store(own.member.a);
        if (task.pivoting()) {
            own.member.pivots[Order - 1] = Order;
            if (Order == 2) own.member.pivots[0] = swaps ? 2 : 1;
        }
        const int last_zero = a[Order - 1][Order - 1] == Scalar{} ? Order : 0;
        task.report(b, a[0][0] == Scalar{} ? 1 : last_zero);
    });
}

struct TinyStep {
    Scalar entry;
    int pivot;  ///< of the step that has this lane's row number, from 1
    int first_zero;
};

/// Lane i + 2 j of a group holds entry (i, j).
[[maybe_unused]] TEPHRA_DEVICE TinyStep factor_by_lanes(Scalar own, bool pivoting) {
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

/// A thread's four stores of more than 16 bytes in all take an H100 up to a fifth longer. Here a
/// lane takes each entry, and has that entry of four matrices in flight.
template <class Task>
TEPHRA_KERNEL(tiny_threads)
lanes_kernel(Task task) {
    constexpr int lanes = 4;
    constexpr int groups = tiny_threads / lanes;
    constexpr int each = tiny_per_block(2) / groups;
    const int lane = device::Group<lanes>::lane();
    const Index first = device::block() * groups * each + device::Group<lanes>::index();

    const Scalar* sources[each];
    Scalar* places[each];
    int* pivots[each];
    Scalar entries[each];
    TEPHRA_UNROLL
    for (int i = 0; i < each; ++i) {
        const Index b = first + Index{i} * groups < task.count() ? first + Index{i} * groups : 0;
        const auto member = task[b];
        sources[i] = &task.input(b, member)(lane % 2, lane / 2);
        places[i] = &member.a(lane % 2, lane / 2);
        pivots[i] = member.pivots;
    }
    TEPHRA_UNROLL
    for (int i = 0; i < each; ++i)
        entries[i] = first + Index{i} * groups < task.count() ? *sources[i] : Scalar{};
    TEPHRA_UNROLL
    for (int i = 0; i < each; ++i) {
        const TinyStep step = factor_by_lanes(entries[i], task.pivoting());
        const Index b = first + Index{i} * groups;
        if (b >= task.count()) continue;
        *places[i] = step.entry;
        if (task.pivoting() && lane < 2) pivots[i][lane] = step.pivot;
        if (lane == lanes - 1) task.report(b, step.first_zero);
    }
}

template <class Task>
void launch_tiny(const Task& task, int n, const Queue& queue) {
    const device::Launch launch = device::tiny_launch(n, task.count());
    if (n == 1) return device::launch<tiny_kernel<1, Task>>(queue, launch, task);
    if constexpr (sizeof(Scalar) == 4) {
        device::launch<tiny_kernel<2, Task>>(queue, launch, task);
    } else {
        device::launch<lanes_kernel<Task>>(queue, launch, task);
    }
}

}  // namespace
}  // namespace tephra::z::smallsq
