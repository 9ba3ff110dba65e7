// Cholesky of a triangle that fits in shared memory. A block of one warp or a few takes each
// matrix, so that many chains of pivots run at once.

#include "runtime/device/transfer.hpp"
#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/cholesky/fill.hpp"
#include "templates/device/cholesky/staircase.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

using device::ib;
using device::SharedArena;
using device::warp_size;
using Staircase = device::Staircase<Scalar>;

TEPHRA_DEVICE void factor(SharedArena arena, int n, Oriented<Scalar> source, Oriented<Scalar> A,
                          int& info) {
    const device::StaircaseCholesky<Scalar> cholesky(Staircase(arena, n), n);
    cholesky.transfer(source.stored, source.transposed, [](Scalar& smem, Scalar* gmem, bool there) {
        device::cp_async_if(smem, gmem, there);
    });
    device::await_loads();
    cholesky.factor(info);
    cholesky.transfer(A.stored, A.transposed, [](const Scalar& smem, Scalar* gmem, bool there) {
        if (there) *gmem = smem;
    });
}

constexpr int shared_threads = device::threads_that_fit(sizeof(Scalar) == 16 ? 128 : 80);

TEPHRA_KERNEL(shared_threads, 1)
shared_kernel(PotrfArgs task) {
    const Index b = device::block();
    const Oriented<Scalar> A = task[b];
    factor(SharedArena::of_block(), task.n.common, task.input(b, A), A, task.info[b]);
}

/// The zeros follow close on the triangle, with which they share lines of the cache.
TEPHRA_KERNEL(shared_threads, 1)
shared_whole_kernel(PotrfArgs task) {
    const Index b = device::block();
    const int n = task.n.common;
    const Oriented<Scalar> A = task[b];
    int info = 0;
    factor(SharedArena::of_block(), n, task.input(b, A), A, info);
    device::clear_above(A, n, n);
    if (device::thread() == 0 && task.info != nullptr) task.info[b] = info;
    if (device::any_in_block(info != 0)) device::fill_square(A.stored, n, nan_of<Scalar>(), {});
}

TEPHRA_KERNEL(shared_threads, 1)
shared_class_kernel(PotrfArgs task, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = SharedArena::of_block();
    int& board = *arena.array<int>(1);
    device::take_members(members, board, [&](int b) {
        const Oriented<Scalar> A = task[b];
        factor(arena, task.n[b], A, A, task.info[b]);
    });
}

std::size_t bytes_for_order(int n) {
    return device::board_bytes + SharedArena::bytes_for<Staircase>(n);
}

device::Launch launch_for(int count, int n, int warps) {
    return {.blocks = count, .threads = warps * warp_size, .shared_bytes = bytes_for_order(n)};
}

}  // namespace

int largest_in_shared(const Queue& queue) {
    const std::size_t budget = device::shared_budget(queue, 1);
    int n = 0;
    while (bytes_for_order(n + ib) <= budget) n += ib;
    return n;
}

void in_shared(const PotrfArgs& task, int warps, const Queue& queue) {
    const device::Launch launch = launch_for(task.count, task.n.common, warps);
    if (task.whole) return device::launch<shared_whole_kernel>(queue, launch, task);
    device::launch<shared_kernel>(queue, launch, task);
}

void class_in_shared(const PotrfArgs& task, const SizeClass& members, int warps,
                     const Queue& queue) {
    device::launch_for_class<shared_class_kernel>(queue, launch_for(task.count, members.top, warps),
                                                  members, task);
}

}  // namespace tephra::z::potrf_batched::kernels
