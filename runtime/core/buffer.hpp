#pragma once

#include "runtime/core/backend.hpp"
#include "runtime/core/error.hpp"

namespace tephra {

/// Uninitialised memory for routines that are finished on return: pinned, or more than is worth
/// pooling as Scratch. Releasing it waits for the device.
template <class T>
class Buffer {
public:
    Buffer(Memory memory, std::size_t count)
        : memory_(memory), data_(static_cast<T*>(backend().allocate(memory, count * sizeof(T)))) {}

    ~Buffer() {
        clean_up("work memory", [&] { backend().release(memory_, data_); });
    }

    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    [[nodiscard]] T* data() const { return data_; }

private:
    Memory memory_;
    T* data_;
};

}  // namespace tephra
