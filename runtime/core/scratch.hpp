#pragma once

#include "runtime/queue.hpp"

namespace tephra {

/// Uninitialised device memory for the work that is enqueued while this object lives. It comes
/// from a pool, in stream order, so neither taking nor returning it blocks. A graph that captures
/// that work keeps the memory for as long as it lives.
template <class T>
class Scratch {
public:
    Scratch(std::size_t count, const Queue& queue)
        : device_(queue.device),
          context_(queue.context),
          stream_(queue.stream),
          data_(static_cast<T*>(backend().allocate_scratch(count * sizeof(T), stream_))) {}

    ~Scratch() {
        clean_up("scratch memory", [&] {
            const DeviceScope scope(device_, context_);
            backend().release_scratch(data_, stream_);
        });
    }

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] T* data() const { return data_; }

private:
    int device_;
    DriverContext context_;
    Stream stream_;
    T* data_;
};

/// For routines that can do without. If the pool has to grow for this, it keeps what it takes. By
/// default it asks for more than the small arrays of any one call, which must not fail part-way.
inline bool can_take_scratch(const Queue& queue, std::size_t bytes = std::size_t{1} << 20) {
    try {
        backend().reserve_scratch(bytes, queue.stream);
        return true;
    } catch (const Error& error) {
        if (error.code() != MAGMA_ERR_DEVICE_ALLOC) throw;
        return false;
    }
}

}  // namespace tephra
