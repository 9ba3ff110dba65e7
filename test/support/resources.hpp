// Owners of a queue and of device memory, over the public API. The benchmark uses them too.
#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "magma_v2.h"

namespace tephra::test {

inline bool backend_is(std::string_view name) {
    return tephra_backend_name() == name;
}

class OwnedQueue {
public:
    explicit OwnedQueue(int device = 0) { magma_queue_create(device, &queue_); }
    ~OwnedQueue() { magma_queue_destroy(queue_); }
    OwnedQueue(const OwnedQueue&) = delete;
    OwnedQueue& operator=(const OwnedQueue&) = delete;

    [[nodiscard]] magma_queue_t get() const { return queue_; }
    operator magma_queue_t() const { return queue_; }

private:
    magma_queue_t queue_ = nullptr;
};

enum class Where { device, pinned };

template <class T>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t size, Where where = Where::device)
        : size_(size), data_(nullptr, Free{where}) {
        void* memory = nullptr;
        const auto allocate = where == Where::device ? magma_malloc : magma_malloc_pinned;
        if (allocate(&memory, size * sizeof(T)) != MAGMA_SUCCESS) throw std::bad_alloc();
        data_.reset(memory);
    }

    DeviceArray(const std::vector<T>& values, magma_queue_t queue, Where where = Where::device)
        : DeviceArray(values.size(), where) {
        upload(values, queue);
    }

    [[nodiscard]] T* data() const { return static_cast<T*>(data_.get()); }
    [[nodiscard]] std::size_t size() const { return size_; }

    void upload(const std::vector<T>& values, magma_queue_t queue) const {
        magma_setvector(static_cast<int>(values.size()), sizeof(T), values.data(), 1, data(), 1,
                        queue);
    }

    [[nodiscard]] std::vector<T> download(magma_queue_t queue) const {
        return download(0, size_, queue);
    }

    [[nodiscard]] std::vector<T> download(std::size_t first, std::size_t count,
                                          magma_queue_t queue) const {
        std::vector<T> values(count);
        magma_getvector(static_cast<int>(count), sizeof(T), data() + first, 1, values.data(), 1,
                        queue);
        return values;
    }

private:
    struct Free {
        Where where;
        void operator()(void* memory) const {
            where == Where::device ? magma_free(memory) : magma_free_pinned(memory);
        }
    };

    std::size_t size_;
    std::unique_ptr<void, Free> data_;
};

}  // namespace tephra::test
