// Lets a single matrix take the drivers and kernels that are written for batches.
#pragma once

#include "runtime/core/arrays.hpp"
#include "runtime/core/scratch.hpp"

namespace tephra {

/// Holds the pointer array, for the work that is enqueued while this object lives.
template <class T>
class BatchOfOne {
public:
    BatchOfOne(Matrix<T> matrix, int rows, int cols, const Queue& queue)
        : first_(matrix.data),
          pointer_(1, queue),
          batch_{pointer_.data(), rows, cols, matrix.ld, 1} {
        set_pointers(reinterpret_cast<char**>(pointer_.data()), 1,
                     {nullptr, reinterpret_cast<char*>(first_), 0, 0}, queue);
    }

    [[nodiscard]] const Batch<T>& batch() const { return batch_; }

    /// A block of that batch, for the host's code.
    [[nodiscard]] Matrix<T> matrix_of(const Batch<T>& block) const {
        return {first_ + block.offset, block.ld};
    }

private:
    T* first_;
    Scratch<T*> pointer_;
    Batch<T> batch_;
};

}  // namespace tephra
