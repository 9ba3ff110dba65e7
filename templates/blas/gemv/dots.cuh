// Each entry of y is a dot product, which one lane takes, or a few. Nothing of A is used twice, so
// it goes straight to registers.

#include "runtime/device/device.hpp"

namespace tephra::z::gemv::kernels {
namespace {

constexpr int dots_threads = 256;

/// Minus the sum of every `step`-th product from `first` on. Several loads are under way together.
TEPHRA_DEVICE Scalar negated_dot(const GemmArgs& task, Strided<Scalar> row, Strided<Scalar> x,
                                 int first, int step) {
    constexpr int at_once = 4;
    const Scalar* a = row.data + row.distance(0, first);
    const Scalar* b = x.data + x.distance(first, 0);
    Scalar sum{};
    TEPHRA_NO_UNROLL
    for (int left = task.k - first; left > 0; left -= at_once * step) {
        Scalar from_a[at_once];
        Scalar from_b[at_once];
        TEPHRA_UNROLL
        for (int i = 0; i < at_once; ++i, a += row.distance(0, step), b += x.distance(step, 0)) {
            from_a[i] = i * step < left ? *a : Scalar{};
            from_b[i] = i * step < left ? *b : Scalar{};
        }
        TEPHRA_UNROLL
        for (int i = 0; i < at_once; ++i)
            sum = subtract_product(sum, from_a[i], task.right(from_b[i]));
    }
    return sum;
}

/// Threads run through the entries of one y, and on into the next member's.
TEPHRA_KERNEL(dots_threads, device::blocks_that_fit(dots_threads, sizeof(Scalar) == 16 ? 64 : 48))
dots_kernel(TEPHRA_GRID_CONSTANT const GemmArgs task, int lanes) {
    const int shift = device::highest_bit(lanes | 1);  // the analyser cannot know that lanes > 0
    const Index item = (device::block() * dots_threads + device::thread()) >> shift;
    const Index member = item / task.m;
    const auto i = static_cast<int>(item - member * task.m);
    const int part = device::thread() & (lanes - 1);
    const bool present = member < task.count;

    Scalar* y = nullptr;
    Scalar old{};
    Scalar sum{};
    if (present) {
        const Strided<Scalar> A = task.k > 0 ? task.A[member].from(i, 0) : Strided<Scalar>{};
        const Strided<Scalar> x = task.k > 0 ? task.B[member] : Strided<Scalar>{};
        y = &task.C[member](i, 0);
        if (task.reads_c()) old = *y;
        sum = negated_dot(task, A, x, part, lanes);
    }
    for (int mask = lanes / 2; mask > 0; mask /= 2) sum += device::shuffle_xor(sum, mask);
    if (present && part == 0) *y = task.blended(sum, old);
}

}  // namespace

void by_dots(const GemmArgs& task, int each, const Queue& queue) {
    const Index threads = Index{task.m} * task.count * each;
    device::launch<dots_kernel>(queue, {ceil_div(threads, dots_threads), dots_threads}, task, each);
}

}  // namespace tephra::z::gemv::kernels
