// The bordered method, with a warp to each matrix.

#include "templates/device/lu/bordered.hpp"
#include "templates/device/lu/given_pivots.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using namespace device::small_lu;

/// In the order in which BorderedLU expects its parts.
struct Storage {
    BorderStorage<Scalar> border;
    CoreStage<Scalar, Mode<true>> stage;
    int* pivots;  ///< of a fused form

    TEPHRA_HOST_DEVICE Storage(device::SharedArena& arena, int n)
        : border(arena, n), stage(arena), pivots(arena.array<int>(n)) {}
};

template <class Mode>
TEPHRA_KERNEL(device::warp_size, Core<Scalar, Mode>::min_blocks)
bordered_kernel(IntoArgs task, Fused fused) {
    const Index b = device::block();
    auto member = task[b];
    auto arena = device::SharedArena::of_block();
    if (!task.LU.given()) member.pivots = Storage(arena, task.n).pivots;
    BorderedLU<Scalar, Mode, Strided<Scalar>> lu(member, task.A[b], fused.B[b],
                                                 device::SharedArena::of_block());
    const int info = lu.factor_on_chip();
    if (device::thread() == 0) task.report(b, info);

    if constexpr (Mode::solves) {
        if (info != 0) return device::fill_with_nan(fused.X[b], task.n, 1);
        lu.solve_into(fused.X[b]);
    } else if (fused.determinants.given()) {
        const auto whole = lu.determinant();
        if (device::thread() == 0) fused.determinants.store(b, whole);
    } else {
        lu.store();
    }
}

}  // namespace

bool bordered_into(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    if (!has_border(task.m, task.n)) return false;
    const device::Launch launch{.blocks = task.count(),
                                .threads = device::warp_size,
                                .shared_bytes = device::SharedArena::bytes_for<Storage>(task.n)};
    if (fused.rides_along()) {
        device::launch<bordered_kernel<Mode<true, true>>>(queue, launch, task, fused);
    } else {
        device::launch<bordered_kernel<Mode<true>>>(queue, launch, task, fused);
    }
    return true;
}

}  // namespace tephra::z::getrf::kernels
