// Views of one matrix, and the arithmetic of sizes.
#pragma once

#include <cstdint>

#include "runtime/core/attributes.hpp"

namespace tephra {

/// Offsets and loop counters. Sizes fit an int; their products and sums need not.
using Index = std::int64_t;

TEPHRA_HOST_DEVICE constexpr Index ceil_div(Index x, Index y) {
    return (x + y - 1) / y;
}

TEPHRA_HOST_DEVICE constexpr int round_up(int x, int multiple) {
    return (x + multiple - 1) / multiple * multiple;
}

template <class T>
struct TypeIdentity {
    using Type = T;
};

/// std::type_identity_t, which C++17 lacks.
template <class T>
using NotDeduced = typename TypeIdentity<T>::Type;

// std::min and std::max, which kernels may not call, and whose header is slow to compile.

template <class T = int>
TEPHRA_HOST_DEVICE constexpr T greater(NotDeduced<T> x, NotDeduced<T> y) {
    return x > y ? x : y;
}

template <class T = int>
TEPHRA_HOST_DEVICE constexpr T lesser(NotDeduced<T> x, NotDeduced<T> y) {
    return x < y ? x : y;
}

/// Spares every access through a pointer that a kernel has loaded an address-space check.
template <class T>
TEPHRA_HOST_DEVICE T* in_global_memory(T* pointer) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(pointer));
#endif
    return pointer;
}

/// Whether a step leads to a neighbour in memory, forward or back.
TEPHRA_HOST_DEVICE constexpr bool is_unit_step(int step) {
    return step == 1 || step == -1;
}

/// A matrix with any steps between its rows and its columns. With these, one forward substitution
/// serves for both triangles of a matrix and of its transpose.
template <class T, class Offset = Index>
struct Strided {
    T* data;
    int row_step;
    int column_step;

    TEPHRA_HOST_DEVICE T& operator()(int i, int j) const { return data[distance(i, j)]; }

    [[nodiscard]] TEPHRA_HOST_DEVICE Offset distance(int i, int j) const {
        return Offset{i} * row_step + Offset{j} * column_step;
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Strided from(int i, int j) const {
        return {data + distance(i, j), row_step, column_step};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Strided transpose() const {
        return {data, column_step, row_step};
    }

    /// Whether it is the rows whose entries are neighbours in memory.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool by_rows() const { return !is_unit_step(row_step); }

    /// An n x n matrix with its rows and columns in reverse order: upper becomes lower.
    [[nodiscard]] TEPHRA_HOST_DEVICE Strided reversed(int n) const {
        return {from(n - 1, n - 1).data, -row_step, -column_step};
    }
};

template <class T>
struct Matrix {
    T* data;
    int ld;

    TEPHRA_HOST_DEVICE T& operator()(Index i, Index j) const { return data[i + j * ld]; }
    TEPHRA_HOST_DEVICE T& operator[](Index i) const { return data[i]; }

    /// In entries, from (0, 0) to (i, j).
    [[nodiscard]] TEPHRA_HOST_DEVICE Index distance(int i, int j) const {
        return i + Index{j} * ld;
    }

    /// The part that starts at (i, j).
    [[nodiscard]] TEPHRA_HOST_DEVICE Matrix from(Index i, Index j) const {
        return {data + i + j * ld, ld};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<T> strided() const { return {data, 1, ld}; }
    static TEPHRA_HOST_DEVICE constexpr bool by_rows() { return false; }
};

/// A matrix as it is stored, or its transpose.
template <class T>
struct Oriented {
    Matrix<T> stored;
    bool transposed = false;

    TEPHRA_HOST_DEVICE T& operator()(Index i, Index j) const {
        return stored(transposed ? j : i, transposed ? i : j);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Oriented from(Index i, Index j) const {
        return {stored.from(transposed ? j : i, transposed ? i : j), transposed};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Oriented transpose() const { return {stored, !transposed}; }

    /// The same entries, for loops that should not ask which way round they are.
    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<T> strided() const {
        return {stored.data, transposed ? stored.ld : 1, transposed ? 1 : stored.ld};
    }
};

}  // namespace tephra
