#include "runtime/queue.hpp"

#include "runtime/arguments.hpp"

using namespace tephra;

std::unique_ptr<Queue> tephra::start_queue(int device, magma_queue_t* queue_ptr,
                                           int queue_ptr_position) {
    if (queue_ptr != nullptr) *queue_ptr = nullptr;
    require::between(1, "device", device, 0, device_count() - 1);
    require::pointer(queue_ptr_position, "queue_ptr", queue_ptr);
    set_device(device);
    backend().prepare_device();
    auto queue = std::make_unique<Queue>();
    queue->device = device;
    return queue;
}

void magma_queue_create_internal(magma_device_t device, magma_queue_t* queue_ptr, const char* func,
                                 const char* file, int line) {
    guarded({"magma_queue_create", func, file, line}, [&] {
        auto queue = start_queue(device, queue_ptr, 2);
        queue->stream = backend().create_stream();
        queue->owns_stream = true;
        *queue_ptr = queue.release();
    });
}

void magma_queue_destroy_internal(magma_queue_t queue, const char* func, const char* file,
                                  int line) {
    const std::unique_ptr<Queue> doomed(queue);
    if (queue == nullptr || !queue->owns_stream) return;
    guarded({"magma_queue_destroy", func, file, line}, queue,
            [](Queue& q) { backend().destroy_stream(q.stream); });
}

void magma_queue_sync_internal(magma_queue_t queue, const char* func, const char* file, int line) {
    guarded({"magma_queue_sync", func, file, line}, queue,
            [](Queue& q) { backend().synchronize(q.stream); });
}

magma_int_t magma_queue_get_device(magma_queue_t queue) {
    return queue != nullptr ? queue->device : guarded_value({__func__}, 0, current_device);
}
