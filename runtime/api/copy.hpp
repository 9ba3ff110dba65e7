// Copies of vectors and matrices, checked for the public functions and plain for drivers. Whether
// each side is on the host or a device follows from its address.
#pragma once

#include <utility>

#include "runtime/core/oriented.hpp"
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

/// Of views that are both transposed, or both not.
template <class T>
Copy copy_of(Oriented<T> target, Oriented<T> source, int rows, int cols) {
    if (source.transposed) std::swap(rows, cols);
    return {target.stored.data, target.stored.ld * sizeof(T),
            source.stored.data, source.stored.ld * sizeof(T),
            rows * sizeof(T),   static_cast<std::size_t>(cols)};
}

/// Only enqueues.
template <class T>
void copy_view(Oriented<T> target, Oriented<T> source, int rows, int cols, const Queue& queue) {
    if (rows > 0 && cols > 0) backend().copy(copy_of(target, source, rows, cols), queue.stream);
}

template <class T>
void copy_block(Matrix<T> target, Matrix<T> source, int rows, int cols, const Queue& queue) {
    copy_view<T>({target}, {source}, rows, cols, queue);
}

/// Copies to the host, and waits for the queue.
template <class T>
void fetch(T* target, T* source, int count, const Queue& queue) {
    copy_block<T>({target, count}, {source, count}, count, 1, queue);
    backend().synchronize(queue.stream);
}

}  // namespace tephra
