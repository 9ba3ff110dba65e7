// Queues and device memory that release themselves. They call the _internal functions with no
// place, since a line of this file would tell a user nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "magma_v2.h"
#include "tephra-call.hpp"

TEPHRA_BEGIN_NAMESPACE

/// Stands wherever a magma_queue_t is taken. If the stream is its own, its destructor waits.
class Queue {
public:
    /// On a new stream of the current device.
    Queue() : Queue(current_device()) {}

    /// Leaves `device` current, unless it is TEPHRA_CPU_DEVICE.
    explicit Queue(int device) {
        open([&](magma_queue_t* queue) {
            magma_queue_create_internal(device, queue, nullptr, nullptr, 0);
        });
    }

#ifdef MAGMA_HAVE_CUDA
    /// On the caller's stream, which stays the caller's.
    Queue(int device, cudaStream_t stream) {
        open([&](magma_queue_t* queue) {
            magma_queue_create_from_cuda_internal(device, stream, nullptr, nullptr, queue, nullptr,
                                                  nullptr, 0);
        });
    }
#endif

    [[nodiscard]] magma_queue_t get() const noexcept { return queue_.get(); }
    operator magma_queue_t() const noexcept { return get(); }

    /// Waits for its work.
    void sync() const {
        detail::checked([&] { magma_queue_sync_internal(get(), nullptr, nullptr, 0); });
    }

private:
    struct Destroy {
        void operator()(magma_queue_t queue) const noexcept { magma_queue_destroy(queue); }
    };

    static int current_device() {
        magma_device_t device = 0;
        detail::checked([&] { magma_getdevice(&device); });
        return device;
    }

    template <class Create>
    void open(Create create) {
        magma_queue_t queue = nullptr;
        detail::checked([&] { create(&queue); });
        queue_.reset(queue);
    }

    std::unique_ptr<magma_queue, Destroy> queue_;
};

/// An array on the current device. Its copies wait for the queue.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>, "a device holds only plain data");

public:
    Buffer() = default;

    /// Not initialised.
    explicit Buffer(std::size_t size) : size_(size) {
        detail::require(size <= std::numeric_limits<std::ptrdiff_t>::max() / sizeof(T), "Buffer",
                        "its size is negative, or more than an address can reach");
        void* memory = nullptr;
        detail::checked([&] { return magma_malloc(&memory, size * sizeof(T)); });
        data_.reset(static_cast<T*>(memory));
    }

    /// A copy of `host`.
    Buffer(const std::vector<T>& host, magma_queue_t queue) : Buffer(host.size()) {
        upload(host.data(), queue);
    }

    Buffer(Buffer&& other) noexcept
        : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}

    Buffer& operator=(Buffer&& other) noexcept {
        data_ = std::move(other.data_);
        size_ = std::exchange(other.size_, 0);
        return *this;
    }

    [[nodiscard]] T* data() noexcept { return data_.get(); }
    [[nodiscard]] const T* data() const noexcept { return data_.get(); }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// From size() elements.
    void upload(const T* host, magma_queue_t queue) {
        in_pieces([&](std::size_t first, int n) {
            magma_setvector_internal(n, sizeof(T), host + first, 1, data() + first, 1, queue,
                                     nullptr, nullptr, 0);
        });
    }

    /// To size() elements.
    void download(T* host, magma_queue_t queue) const {
        in_pieces([&](std::size_t first, int n) {
            magma_getvector_internal(n, sizeof(T), data() + first, 1, host + first, 1, queue,
                                     nullptr, nullptr, 0);
        });
    }

    [[nodiscard]] std::vector<T> download(magma_queue_t queue) const {
        std::vector<T> host(size_);
        download(host.data(), queue);
        return host;
    }

private:
    struct Free {
        void operator()(T* data) const noexcept { magma_free(data); }
    };

    /// C counts elements in an int.
    template <class Copy>
    void in_pieces(Copy copy) const {
        constexpr std::size_t most = std::size_t{1} << 30;
        for (std::size_t first = 0; first < size_; first += most)
            detail::checked([&] { copy(first, static_cast<int>(std::min(most, size_ - first))); });
    }

    std::unique_ptr<T, Free> data_;
    std::size_t size_ = 0;
};

TEPHRA_END_NAMESPACE
