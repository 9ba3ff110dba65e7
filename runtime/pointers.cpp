// Pointer arrays for callers who have only a stride.

#include "runtime/arguments.hpp"
#include "runtime/arrays.hpp"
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

magma_int_t tephra_free_pointers(void** array, magma_queue_t queue) {
    if (array == nullptr) return MAGMA_SUCCESS;
    return guarded({__func__}, queue, [&](const Queue& q) {
        backend().release_scratch(static_cast<void*>(array), q.stream);
    });
}
