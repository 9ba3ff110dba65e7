#include "runtime/device/launch.hpp"

#include "runtime/queue.hpp"

namespace tephra::device {

std::size_t shared_budget(const Queue& queue, int blocks) {
    constexpr int granule = 128;
    const DeviceInfo& info = device_info(queue.device);
    const int share = (info.shared_per_block + info.shared_reserved) / blocks;
    return greater(share / granule * granule - info.shared_reserved, 0);
}

int multiprocessors(const Queue& queue) {
    return device_info(queue.device).multiprocessors;
}

void fill_with_zeros(void* memory, std::size_t bytes, const Queue& queue) {
    backend().fill(memory, 0, bytes, queue.stream);
}

}  // namespace tephra::device
