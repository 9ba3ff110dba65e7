// A class of squares a little larger than 32, with a warp to each.

#include "runtime/vbatched/class_kernel.hpp"
#include "templates/device/lu/bordered.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using namespace device::small_lu;

/// The border's storage must come first.
struct ClassStorage {
    BorderStorage<Scalar> border;
    int* board;

    TEPHRA_HOST_DEVICE ClassStorage(device::SharedArena& arena, int top)
        : border(arena, top), board(arena.array<int>(1)) {}
};

template <class Mode>
TEPHRA_KERNEL(device::warp_size, Core<Scalar, Mode>::min_blocks)
bordered_class_kernel(VbatchedGetrfArgs task, SizeClass members) {
    [[maybe_unused]] const device::DependentLaunch overlap;
    auto arena = device::SharedArena::of_block();
    device::take_members(members, *ClassStorage(arena, members.top).board, [&](int b) {
        const Member own = task[b];
        const int info =
            BorderedLU<Scalar, Mode>(own, own.a, {}, device::SharedArena::of_block()).run();
        if (device::thread() == 0) task.info[b] = info;
    });
}

}  // namespace

bool can_border(int bottom, int top) {
    return bottom >= core && top <= core + widest_border;
}

void class_bordered(const VbatchedGetrfArgs& task, const SizeClass& members, const Queue& queue) {
    const device::Launch launch{
        .blocks = task.count,
        .threads = device::warp_size,
        .shared_bytes = device::SharedArena::bytes_for<ClassStorage>(members.top)};
    if (task.pivots != nullptr) {
        device::launch_for_class<bordered_class_kernel<Mode<true>>>(queue, launch, members, task);
    } else {
        device::launch_for_class<bordered_class_kernel<Mode<false>>>(queue, launch, members, task);
    }
}

}  // namespace tephra::z::getrf::kernels
