// How host code launches a kernel. It is a part of runtime/device/device.hpp.
#pragma once

#include "runtime/cuda/launch.hpp"
#include "runtime/cuda/loading.hpp"

namespace tephra::device {

template <auto Kernel>
inline const cuda::LinkedKernel linked(reinterpret_cast<const void*>(Kernel));

template <auto Kernel>
cuda::Kernel listed() {
    static_cast<void>(linked<Kernel>);  // naming it here lists the kernel before main starts
    thread_local cuda::LoadedKernel loaded{};
    return {reinterpret_cast<const void*>(Kernel), &loaded};
}

/// How many blocks of this shape the queue's multiprocessors can run at once. It is 0 for clusters
/// that the device or the build has no means for.
template <auto Kernel>
int resident_blocks(const Queue& queue, const Launch& shape) {
    thread_local cuda::OccupancyCache cache{};
    return cache.resident_blocks(listed<Kernel>(), queue, shape);
}

template <auto Kernel, class... Arguments>
void launch(const Queue& queue, const Launch& shape, const Arguments&... arguments) {
    cuda::launch_as(Kernel, listed<Kernel>(), queue, shape, arguments...);
}

}  // namespace tephra::device
