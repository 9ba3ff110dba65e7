#include <algorithm>
#include <cstdlib>

#include "runtime/arguments.hpp"
#include "runtime/cpu/backend.hpp"
#include "runtime/queue.hpp"

using namespace tephra;

namespace {

int allocate(const char* routine, Memory memory, void** ptr, size_t bytes) {
    return guarded({routine}, [&] {
        require::pointer(1, "ptr", static_cast<void*>(ptr));
        *ptr = nullptr;
        const DeviceScope scope;
        *ptr = backend().allocate(memory, std::max<size_t>(bytes, 1));
    });
}

int release(const Call& call, Memory memory, void* ptr) {
    if (ptr == nullptr) return MAGMA_SUCCESS;
    return guarded(call, [&] {
        const DeviceScope scope;
        backend().release(memory, ptr);
    });
}

void fill(void* ptr, int value, size_t count, const Queue& queue) {
    require::pointer(1, "ptr", ptr, count > 0);
    if (count > 0) backend().fill(ptr, value, count, queue.stream);
}

}  // namespace

magma_int_t magma_malloc(magma_ptr* ptr, size_t bytes) {
    return allocate(__func__, Memory::device, ptr, bytes);
}

magma_int_t magma_malloc_pinned(void** ptr, size_t bytes) {
    return allocate(__func__, Memory::pinned, ptr, bytes);
}

magma_int_t magma_malloc_cpu(void** ptr, size_t bytes) {
    return guarded({__func__}, [&] {
        require::pointer(1, "ptr", static_cast<void*>(ptr));
        *ptr = allocate_host(bytes);
        if (*ptr == nullptr)
            throw Error(MAGMA_ERR_HOST_ALLOC, std::to_string(bytes) + " bytes were asked for");
    });
}

magma_int_t magma_free_internal(magma_ptr ptr, const char* func, const char* file, int line) {
    return release({"magma_free", func, file, line}, Memory::device, ptr);
}

magma_int_t magma_free_pinned_internal(void* ptr, const char* func, const char* file, int line) {
    return release({"magma_free_pinned", func, file, line}, Memory::pinned, ptr);
}

magma_int_t magma_free_cpu(void* ptr) {
    std::free(ptr);
    return MAGMA_SUCCESS;
}

magma_int_t magma_memset(void* ptr, int value, size_t count) {
    return guarded({__func__}, nullptr, [&](Queue& q) {
        fill(ptr, value, count, q);
        backend().synchronize(q.stream);
    });
}

magma_int_t magma_memset_async(void* ptr, int value, size_t count, magma_queue_t queue) {
    return guarded({__func__}, queue, [&](Queue& q) { fill(ptr, value, count, q); });
}

size_t magma_mem_size(magma_queue_t queue) {
    return guarded_value({__func__}, size_t{0}, [&] {
        const Queue plain = without_handles(queue);
        const DeviceScope scope(plain.device, plain.context);
        return backend().memory_info().free;
    });
}

magma_int_t magma_mem_info(size_t* freeMem, size_t* totalMem) {
    return guarded({__func__}, [&] {
        require::pointer(1, "freeMem", freeMem);
        require::pointer(2, "totalMem", totalMem);
        const DeviceScope scope;
        const MemoryInfo info = backend().memory_info();
        *freeMem = info.free;
        *totalMem = info.total;
    });
}

magma_int_t magma_is_devptr(const void* ptr) {
    return guarded_value({__func__}, -1, [&] {
        const DeviceScope scope;
        return backend().is_device_pointer(ptr) ? 1 : 0;
    });
}
