// A queue is a stream on a device, and the way by which a public function reaches either. Its
// device decides its back end.
#pragma once

#include <memory>

#include "runtime/core/backend.hpp"
#include "runtime/core/devices.hpp"
#include "runtime/core/error.hpp"

struct cublasContext;
struct cusparseContext;

struct magma_queue {
    int device = 0;
    tephra::DriverContext context = nullptr;  ///< the stream's
    tephra::Stream stream = nullptr;
    bool owns_stream = false;

    // In a user's queue these are the user's to change. Routines work on a copy without_handles,
    // which borrows one of the library's own if it needs to.
    mutable std::shared_ptr<cublasContext> cublas;
    std::shared_ptr<cusparseContext> cusparse;
};

namespace tephra {

/// Checks the arguments that the constructors share, and makes a numbered `device` current.
std::unique_ptr<Queue> start_queue(int device, magma_queue_t* queue_ptr, int queue_ptr_position);

/// A queue of the caller's, or for null the default stream, without the caller's cuBLAS handle:
/// that may have been set to round to TF32, or to take its scalars from the device.
Queue without_handles(magma_queue_t queue);

/// A DeviceScope for a queue's work. Throws if that work would end a graph capture.
class QueueScope {
public:
    explicit QueueScope(const Queue& queue);

private:
    DeviceScope scope_;
};

/// Reports the faults that the stream's finished work has noted. See faults.hpp.
void report_faults(const Queue& queue);

/// Waits for the queue, and does that.
void finish(const Queue& queue);

/// Calls body(queue) with the queue's device current. Null stands for the default stream.
template <class Body>
void on_queue(magma_queue_t queue, Body body) {
    Queue plain = without_handles(queue);
    const QueueScope scope(plain);
    body(plain);
    if (!backend().runs_kernels()) report_faults(plain);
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
