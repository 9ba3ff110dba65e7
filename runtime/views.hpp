// Views of column-major matrices and of batches of them. They own nothing, and are passed to
// kernels by value.
#pragma once

#include <cstdint>

#include "magma_operators.h"
#include "magma_types.h"
#include "runtime/attributes.hpp"

namespace tephra {

/// Offsets and loop counters. Sizes fit an int; their products and sums need not.
using Index = std::int64_t;

TEPHRA_HOST_DEVICE constexpr Index ceil_div(Index x, Index y) {
    return (x + y - 1) / y;
}

template <class T>
struct Matrix {
    T* data;
    int ld;

    TEPHRA_HOST_DEVICE T& operator()(Index i, Index j) const { return data[i + j * ld]; }
    TEPHRA_HOST_DEVICE T& operator[](Index i) const { return data[i]; }
};

/// `count` matrices of one shape, reached through an array of pointers.
template <class T>
struct Batch {
    T* const* pointers;
    int rows;
    int cols;
    int ld;
    int count;
    Index offset = 0;

    TEPHRA_HOST_DEVICE Matrix<T> operator[](Index b) const {
        T* const first = pointers[b];
#ifdef __CUDA_ARCH__
        __builtin_assume(__isGlobal(first));  // spares every access an address-space check
#endif
        return {first + offset, ld};
    }

    /// The m x n block at (i, j) of every matrix.
    [[nodiscard]] Batch block(int i, int j, int m, int n) const {
        return {pointers, m, n, ld, count, offset + i + Index{j} * ld};
    }

    [[nodiscard]] Batch row_range(int i, int m) const { return block(i, 0, m, cols); }
    [[nodiscard]] Batch column_range(int j, int n) const { return block(0, j, rows, n); }
    [[nodiscard]] bool empty() const { return rows == 0 || cols == 0 || count == 0; }
};

/// A batch as it is stored, transposed, or conjugate transposed: BLAS's op(A).
template <class T>
struct Operand {
    Batch<T> stored;
    magma_trans_t trans = MagmaNoTrans;

    [[nodiscard]] TEPHRA_HOST_DEVICE bool transposed() const { return trans != MagmaNoTrans; }

    /// Entry (i, j) of op(a), where `a` is a member of `stored`.
    [[nodiscard]] TEPHRA_HOST_DEVICE T entry(Matrix<T> a, Index i, Index j) const {
        const T value = transposed() ? a(j, i) : a(i, j);
        return trans == MagmaConjTrans ? conj(value) : value;
    }

    [[nodiscard]] Operand block(int i, int j, int m, int n) const {
        return {transposed() ? stored.block(j, i, n, m) : stored.block(i, j, m, n), trans};
    }
};

/// A batch of vectors, such as pivots.
template <class T>
Batch<T> vectors(T* const* pointers, int length, int count) {
    return {pointers, length, 1, length, count};
}

/// The members of a batch that a step leaves alone: those with a nonzero info, if any is given.
struct Skip {
    const int* info = nullptr;

    TEPHRA_HOST_DEVICE bool operator()(Index b) const { return info != nullptr && info[b] != 0; }
};

}  // namespace tephra
