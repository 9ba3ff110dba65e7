// The small arrays that go with a batch: its pointers and its info.
#pragma once

#include "runtime/core/handles.hpp"
#include "runtime/views.hpp"

namespace tephra {

/// Where a pointer array points, in bytes: entry b is `shift` past origins[b], or, if there are no
/// origins, past base + b * stride.
struct PointerPattern {
    char* const* origins;
    char* base;
    Index stride;
    Index shift;

    TEPHRA_HOST_DEVICE char* operator()(Index b) const {
        return (origins != nullptr ? origins[b] : base + b * stride) + shift;
    }
};

/// `pointers` may be the pattern's own origins.
void set_pointers(char** pointers, int count, const PointerPattern& pattern, const Queue& queue);

/// Does nothing if `info` is null.
void set_info(int* info, int count, int value, const Queue& queue);

/// Gives every member the code of a call that failed, if the queue can still take work.
void set_info_after_failure(int* info, int count, int code, magma_queue_t queue) noexcept;

namespace kernels {
void set_pointers(char** pointers, int count, const PointerPattern& pattern, const Queue& queue);
}  // namespace kernels

}  // namespace tephra
