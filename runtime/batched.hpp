// What the entry points of all batched routines have in common.
#pragma once

#include "runtime/core/argument_list.hpp"
#include "runtime/core/arrays.hpp"
#include "runtime/queue.hpp"

namespace tephra {

/// The body of a batched routine. If it throws, `info` gets the code too.
template <class Body>
int guarded_batch(const Call& call, magma_queue_t queue, int* info, int count, Body body) noexcept {
    const int code = guarded(call, queue, body);
    if (code != MAGMA_SUCCESS) set_info_after_failure(info, count, code, queue);
    return code;
}

}  // namespace tephra
