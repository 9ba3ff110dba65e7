// What the entry points of routines with an info on the host have in common.
#pragma once

#include "runtime/arguments.hpp"
#include "runtime/queue.hpp"

namespace tephra {

/// without_handles for a queue that must be on this device. Null stands for its default stream.
inline Queue without_handles(magma_queue_t queue, int device, int position) {
    if (queue != nullptr && queue->device != device) {
        throw Error(-position, "a queue for device " + std::to_string(device) + " is on device " +
                                   std::to_string(queue->device));
    }
    Queue plain = without_handles(queue);
    plain.device = device;
    return plain;
}

/// Runs body(queue) on the default stream. It returns LAPACK's info, and that or an error code is
/// stored and returned.
template <class Body>
int guarded_info(const Call& call, int* info, Body body) noexcept {
    int result = 0;
    const int code = guarded(call, nullptr, [&](const Queue& queue) { result = body(queue); });
    if (code != MAGMA_SUCCESS) result = code;
    if (info != nullptr) *info = result;
    return result;
}

}  // namespace tephra
