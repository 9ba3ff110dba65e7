#pragma once

#include <cstddef>
#include <new>

#include "runtime/core/handles.hpp"

namespace tephra {

/// Uninitialised device memory for the work that is enqueued while this object lives. It comes
/// from a pool, in stream order, so neither taking nor returning it blocks. A graph that captures
/// that work keeps the memory for as long as it lives.
class ScratchBytes {
public:
    ScratchBytes(std::size_t bytes, const Queue& queue);

    /// For work that can do without: if the device has no room, the data is null.
    ScratchBytes(std::size_t bytes, const Queue& queue, std::nothrow_t /*tag*/);

    ~ScratchBytes();
    ScratchBytes(const ScratchBytes&) = delete;
    ScratchBytes& operator=(const ScratchBytes&) = delete;

    [[nodiscard]] void* data() const { return data_; }

private:
    int device_;
    DriverContext context_;
    Stream stream_;
    void* data_;
};

/// The same for `count` entries.
template <class T>
class Scratch {
public:
    Scratch(std::size_t count, const Queue& queue) : bytes_(count * sizeof(T), queue) {}
    Scratch(std::size_t count, const Queue& queue, std::nothrow_t tag)
        : bytes_(count * sizeof(T), queue, tag) {}

    [[nodiscard]] T* data() const { return static_cast<T*>(bytes_.data()); }

private:
    ScratchBytes bytes_;
};

/// Whether the device has room for that, as a guide to the way that a routine should take. If the
/// pool has to grow for this, it keeps what it takes.
bool can_take_scratch(const Queue& queue, std::size_t bytes = std::size_t{1} << 20);

}  // namespace tephra
