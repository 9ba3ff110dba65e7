#include "runtime/core/scratch.hpp"

#include "runtime/queue.hpp"

namespace tephra {
namespace {

template <class Allocate>
bool finds_room(Allocate allocate) {
    try {
        allocate();
        return true;
    } catch (const Error& error) {
        if (error.code() != MAGMA_ERR_DEVICE_ALLOC) throw;
        return false;
    }
}

}  // namespace

ScratchBytes::ScratchBytes(std::size_t bytes, const Queue& queue)
    : device_(queue.device),
      context_(queue.context),
      stream_(queue.stream),
      data_(backend().allocate_scratch(bytes, stream_)) {}

ScratchBytes::ScratchBytes(std::size_t bytes, const Queue& queue, std::nothrow_t /*tag*/)
    : device_(queue.device), context_(queue.context), stream_(queue.stream), data_(nullptr) {
    finds_room([&] { data_ = backend().allocate_scratch(bytes, stream_); });
}

ScratchBytes::~ScratchBytes() {
    if (data_ == nullptr) return;
    clean_up("scratch memory", [&] {
        const DeviceScope scope(device_, context_);
        backend().release_scratch(data_, stream_);
    });
}

bool can_take_scratch(const Queue& queue, std::size_t bytes) {
    return finds_room([&] { backend().reserve_scratch(bytes, queue.stream); });
}

}  // namespace tephra
