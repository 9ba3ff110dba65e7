// The arrays that tephra.hpp makes for a call: scratch memory, and pointers for a stride.

#include "runtime/arguments.hpp"
#include "runtime/core/arrays.hpp"
#include "runtime/queue.hpp"
#include "tephra-support.h"

using namespace tephra;

magma_int_t tephra_make_pointers(void*** array, const void* first, ptrdiff_t stride,
                                 magma_int_t count, magma_queue_t queue) {
    return guarded({__func__}, queue, [&](const Queue& q) {
        require::pointer(1, "array", static_cast<void*>(array));
        *array = nullptr;
        require::size(4, "count", count);
        if (count == 0 || first == nullptr) return;

        void* const memory = backend().allocate_scratch(count * sizeof(void*), q.stream);
        try {
            auto* const base = static_cast<char*>(const_cast<void*>(first));
            set_pointers(static_cast<char**>(memory), count, {nullptr, base, stride, 0}, q);
        } catch (...) {
            backend().release_scratch(memory, q.stream);
            throw;
        }
        *array = static_cast<void**>(memory);
    });
}

magma_int_t tephra_malloc_scratch(void** memory, size_t bytes, magma_queue_t queue) {
    return guarded({__func__}, queue, [&](const Queue& q) {
        require::pointer(1, "memory", static_cast<void*>(memory));
        *memory = nullptr;
        if (bytes > 0) *memory = backend().allocate_scratch(bytes, q.stream);
    });
}

magma_int_t tephra_free_scratch(void* memory, magma_queue_t queue) {
    if (memory == nullptr) return MAGMA_SUCCESS;
    return guarded({__func__}, queue,
                   [&](const Queue& q) { backend().release_scratch(memory, q.stream); });
}
