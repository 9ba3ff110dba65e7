// Views of batches of column-major matrices. They own nothing, and are passed to kernels by value.
#pragma once

#include <type_traits>

#include "magma_operators.h"
#include "runtime/core/range.hpp"
#include "runtime/matrix.hpp"
#include "tephra_types.h"

namespace tephra {

/// Where a batch's members start: as an array of pointers says, or else a stride apart.
template <class T>
class Starts {
public:
    union {
        T* const* pointers;  ///< if is_listed
        T* first = nullptr;
    };

    Starts() = default;

    // Views have one type for what is read and what is written, so these drop const.

    TEPHRA_HOST_DEVICE Starts(const T* const* array) : pointers(const_cast<T* const*>(array)) {
        if (array == nullptr) return;
        step_ = sizeof(T*);
        offset_ = listed;
    }

    /// The product may wrap, since the stride of a lone member can be any number.
    TEPHRA_HOST_DEVICE Starts(const T* start, Index stride) : first(const_cast<T*>(start)) {
        if (start != nullptr) step_ = static_cast<Index>(stride * sizeof(T));
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE bool given() const { return first != nullptr; }
    [[nodiscard]] TEPHRA_HOST_DEVICE bool is_listed() const {
        return (static_cast<int>(offset_) & listed) != 0;
    }
    [[nodiscard]] Index stride() const { return is_listed() ? 0 : step_ / Index{sizeof(T)}; }

    /// Null if the batch is not given. Only the load is conditional. A sum in the same branch would
    /// wait for it, and a kernel's loads of its operands' pointers would not overlap.
    TEPHRA_HOST_DEVICE T* operator[](Index b) const {
        T* start = past(first, static_cast<unsigned>(b) * step_);
        if (is_listed()) start = *reinterpret_cast<T* const*>(start);
#ifdef __CUDA_ARCH__
        asm volatile("" : "+l"(start));  // or nvcc forgets in_global_memory, and puts off the load
#endif
        return past(start, offset_ & ~listed);
    }

    /// Each of them so many entries later.
    [[nodiscard]] Starts shifted(Index entries) const {
        Starts later = *this;
        if (is_listed()) {
            later.offset_ += entries * Index{sizeof(T)};
        } else if (given()) {
            later.first += entries;
        }
        return later;
    }

    /// Without the first `members`.
    [[nodiscard]] Starts after(int members) const {
        Starts later = *this;
        later.first = past(first, members * step_);
        return later;
    }

private:
    static constexpr int listed = 1;
    static_assert(sizeof(T) % 2 == 0, "an offset's lowest bit must be free");

    static TEPHRA_HOST_DEVICE T* past(T* start, Index bytes) {
        return reinterpret_cast<T*>(reinterpret_cast<char*>(start) + bytes);
    }

    Index step_ = 0;    ///< in bytes, from one pointer or member to the next
    Index offset_ = 0;  ///< in bytes, from a pointer to its member, plus `listed`
};

/// With no stride, every member is the same one.
template <class T>
Starts<T> spaced(const T* first, Index stride = 0) {
    return {first, stride};
}

/// `count` matrices of one shape: {pointers, rows, cols, ld, count}, or with spaced(first, stride)
/// in place of the pointers.
template <class T>
struct Batch : Starts<T> {
    int rows;
    int cols;
    int ld;
    int count;

    TEPHRA_HOST_DEVICE Matrix<T> operator[](Index b) const {
        return {in_global_memory(Starts<T>::operator[](b)), ld};
    }

    [[nodiscard]] const Starts<T>& starts() const { return *this; }

    /// The m x n block at (i, j) of every matrix.
    [[nodiscard]] Batch block(int i, int j, int m, int n) const {
        return {this->shifted(i + Index{j} * ld), m, n, ld, count};
    }

    [[nodiscard]] Batch row_range(int i, int m) const { return block(i, 0, m, cols); }
    [[nodiscard]] Batch column_range(int j, int n) const { return block(0, j, rows, n); }

    [[nodiscard]] Batch members(Range some) const {
        return {this->after(some.begin), rows, cols, ld, some.size()};
    }

    /// Where member b starts, or null if the batch is not given.
    [[nodiscard]] TEPHRA_HOST_DEVICE T* start_if_given(Index b) const {
        T* const start = Starts<T>::operator[](b);
        return this->given() ? in_global_memory(start) : nullptr;
    }

    [[nodiscard]] bool empty() const { return rows == 0 || cols == 0 || count == 0; }
};

/// A batch as it is stored, transposed, or conjugate transposed: BLAS's op(A). One that is stored
/// by rows is the transpose of one that is stored by columns.
template <class T>
struct Operand {
    Batch<T> stored;
    magma_trans_t trans = MagmaNoTrans;

    [[nodiscard]] TEPHRA_HOST_DEVICE bool transposed() const { return trans != MagmaNoTrans; }

    [[nodiscard]] int rows() const { return transposed() ? stored.cols : stored.rows; }
    [[nodiscard]] int cols() const { return transposed() ? stored.rows : stored.cols; }
    [[nodiscard]] Operand members(Range some) const { return {stored.members(some), trans}; }

    [[nodiscard]] Operand block(int i, int j, int m, int n) const {
        return {transposed() ? stored.block(j, i, n, m) : stored.block(i, j, m, n), trans};
    }
};

/// A batch of vectors, such as pivots.
template <class T>
Batch<T> vectors(Starts<T> starts, int length, int count) {
    return {starts, length, 1, length, count};
}

template <class T>
Batch<T> vectors(T* const* pointers, int length, int count) {
    return vectors(Starts<T>(pointers), length, count);
}

/// Lets a single matrix take the drivers and kernels that are written for batches. The host can
/// index this batch, and its blocks.
template <class T>
Batch<T> batch_of_one(T* data, int rows, int cols, int ld) {
    return {spaced(data), rows, cols, ld, 1};
}

/// The members of a batch that a step leaves alone: those with a nonzero info, if any is given.
struct Skip {
    const int* info = nullptr;

    TEPHRA_HOST_DEVICE bool operator()(Index b) const { return info != nullptr && info[b] != 0; }
};

}  // namespace tephra
