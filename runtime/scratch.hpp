#pragma once

#include "runtime/queue.hpp"

namespace tephra {

/// Uninitialised device memory for the work that is enqueued while this object lives. It comes
/// from a pool, in stream order, so neither taking nor returning it blocks.
template <class T>
class Scratch {
public:
    Scratch(std::size_t count, const Queue& queue)
        : device_(queue.device),
          stream_(queue.stream),
          data_(static_cast<T*>(backend().allocate_scratch(count * sizeof(T), stream_))) {}

    ~Scratch() {
        guarded({"scratch memory"}, [&] {
            const DeviceScope scope(device_);
            backend().release_scratch(data_, stream_);
        });
    }

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] T* data() const { return data_; }

private:
    int device_;
    Stream stream_;
    T* data_;
};

/// For routines that can do without. If the pool has to grow for this, it keeps what it takes.
inline bool can_take_scratch(const Queue& queue, std::size_t bytes = 1) {
    try {
        const Scratch<char> trial(bytes, queue);
        return true;
    } catch (const Error& error) {
        if (error.code() != MAGMA_ERR_DEVICE_ALLOC) throw;
        return false;
    }
}

}  // namespace tephra
