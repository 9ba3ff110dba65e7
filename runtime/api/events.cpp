#include "runtime/arguments.hpp"
#include "runtime/queue.hpp"

using namespace tephra;

namespace {

void create(const char* routine, magma_event_t* event, bool timed) {
    guarded({routine}, [&] {
        require::pointer(1, "event", event);
        *event = nullptr;
        const DeviceScope scope;
        *event = backend().create_event(timed);
    });
}

void wait_for(const char* routine, int position, magma_event_t event) {
    guarded({routine}, [&] {
        require::pointer(position, "event", event);
        const DeviceScope scope;
        backend().synchronize(event);
    });
}

}  // namespace

void magma_event_create(magma_event_t* event) {
    create(__func__, event, true);
}

void magma_event_create_untimed(magma_event_t* event) {
    create(__func__, event, false);
}

void magma_event_destroy(magma_event_t event) {
    if (event == nullptr) return;
    guarded({__func__}, [&] {
        const DeviceScope scope;
        backend().destroy_event(event);
    });
}

void magma_event_record(magma_event_t event, magma_queue_t queue) {
    guarded({__func__}, queue, [&](Queue& q) {
        require::pointer(1, "event", event);
        backend().record(event, q.stream);
    });
}

void magma_event_sync(magma_event_t event) {
    wait_for(__func__, 1, event);
}

void magma_queue_wait_event(magma_queue_t queue, magma_event_t event) {
    // Events are the default back end's, and the CPU's next work is this thread's own.
    if (queue != nullptr && queue->device == TEPHRA_CPU_DEVICE) return wait_for(__func__, 2, event);
    guarded({__func__}, queue, [&](Queue& q) {
        require::pointer(2, "event", event);
        backend().wait(q.stream, event);
    });
}
