// Checked copies of vectors and matrices. Whether each side is on the host or a device follows
// from its address.
#pragma once

#include "runtime/queue.hpp"

namespace tephra {

enum class Completion { finished, enqueued };

/// Whether the public function takes the element size as an argument, which shifts the positions
/// of the later ones.
enum class ElementSize { given, implied };

struct CopyCall {
    Call call;
    Completion completion;
    ElementSize element_size;
};

void copy_vector(const CopyCall& call, int n, int element_bytes, const void* src, int incx,
                 void* dst, int incy, magma_queue_t queue) noexcept;

void copy_matrix(const CopyCall& call, int m, int n, int element_bytes, const void* src, int ldsrc,
                 void* dst, int lddst, magma_queue_t queue) noexcept;

}  // namespace tephra
