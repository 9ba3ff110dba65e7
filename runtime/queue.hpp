// A queue is a stream on a device, and the way by which a public function reaches either.
#pragma once

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/devices.hpp"
#include "runtime/error.hpp"

struct cublasContext;
struct cusparseContext;

struct magma_queue {
    int device = 0;
    tephra::Stream stream = nullptr;
    bool owns_stream = false;

    // The user's, or on loan from a pool since they were first asked for.
    mutable std::shared_ptr<cublasContext> cublas;
    std::shared_ptr<cusparseContext> cusparse;
};

namespace tephra {

using Queue = magma_queue;

/// Checks the arguments that the constructors share, and makes `device` current.
std::unique_ptr<Queue> start_queue(int device, magma_queue_t* queue_ptr, int queue_ptr_position);

/// Calls body(queue) with the queue's device current. Null stands for the default stream.
template <class Body>
void on_queue(magma_queue_t queue, Body body) {
    if (queue == nullptr) {
        Queue default_queue;
        default_queue.device = current_device();
        body(default_queue);
    } else {
        const DeviceScope scope(queue->device);
        body(*queue);
    }
}

/// The body of a public function that takes a queue.
template <class Body>
int guarded(const Call& call, magma_queue_t queue, Body body) noexcept {
    return guarded(call, [&] { on_queue(queue, body); });
}

/// Takes one step of a routine, by kernels or by host code as the back end requires. A build with
/// no kernels never calls the first, so what that calls need not be defined.
template <class Kernels, class Host>
void run_step([[maybe_unused]] Kernels kernels, Host host) {
#ifdef TEPHRA_HAVE_KERNELS
    if (backend().runs_kernels()) return kernels();
#endif
    host();
}

}  // namespace tephra
