#include "runtime/queue.hpp"

#include "runtime/arguments.hpp"
#include "runtime/core/side_queue.hpp"

namespace tephra {

std::unique_ptr<Queue> start_queue(int device, magma_queue_t* queue_ptr, int queue_ptr_position) {
    if (queue_ptr != nullptr) *queue_ptr = nullptr;
    const bool is_numbered = device != TEPHRA_CPU_DEVICE;
    if (is_numbered) require::between(1, "device", device, 0, device_count() - 1);
    require::pointer(queue_ptr_position, "queue_ptr", queue_ptr);
    if (is_numbered) set_device(device);
    auto queue = std::make_unique<Queue>();
    queue->device = device;
    return queue;
}

Queue without_handles(magma_queue_t queue) {
    Queue plain;
    plain.device = queue != nullptr ? queue->device : current_device();
    if (queue != nullptr) {
        plain.context = queue->context;
        plain.stream = queue->stream;
    }
    return plain;
}

QueueScope::QueueScope(const Queue& queue) : scope_(queue.device, queue.context) {
    backend().require_usable(queue.stream);
}

void finish(const Queue& queue) {
    backend().synchronize(queue.stream);
    report_faults(queue);
}

}  // namespace tephra

using namespace tephra;

void magma_queue_create_internal(magma_device_t device, magma_queue_t* queue_ptr, const char* func,
                                 const char* file, int line) {
    guarded({"magma_queue_create", func, file, line}, [&] {
        auto queue = start_queue(device, queue_ptr, 2);
        const DeviceScope scope(device);
        backend().prepare_device();
        queue->stream = backend().create_stream();
        queue->context = backend().context_of(queue->stream);
        queue->owns_stream = true;
        *queue_ptr = queue.release();
    });
}

void magma_queue_destroy_internal(magma_queue_t queue, const char* func, const char* file,
                                  int line) {
    // A borrowed stream is not touched: its owner may have destroyed it already.
    const std::unique_ptr<Queue> doomed(queue);
    if (queue == nullptr || !queue->owns_stream) return;
    guarded({"magma_queue_destroy", func, file, line}, queue, [&](const Queue& q) {
        const OwnedStream stream(q.stream);
        if (!backend().is_capturing(q.stream)) finish(q);
        queue->cublas.reset();  // which may still look at the stream
    });
}

void magma_queue_sync_internal(magma_queue_t queue, const char* func, const char* file, int line) {
    guarded({"magma_queue_sync", func, file, line}, queue, finish);
}

magma_int_t magma_queue_get_device(magma_queue_t queue) {
    return queue != nullptr ? queue->device : guarded_value({__func__}, 0, current_device);
}
