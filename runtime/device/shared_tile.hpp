// A view of a slab: a few columns of a matrix, or all of it, in a block's shared memory. It is
// stored by rows, and worked on eight columns or eight rows at a time.
#pragma once

#include <cstdint>

#include "runtime/device/device.hpp"
#include "runtime/scalar.hpp"

namespace tephra::device {

/// A slab has room for a whole number of inner blocks each way. What lies beyond the matrix is
/// garbage, which may be computed with, but never reaches an entry of the matrix.
constexpr int ib = 8;

/// Neighbouring entries, which move to and from shared memory 16 bytes at a time.
template <class T, int Length>
struct alignas(16) AlignedVector {
    T entries[Length];

    TEPHRA_DEVICE T& operator[](int j) { return entries[j]; }
    TEPHRA_DEVICE const T& operator[](int j) const { return entries[j]; }
};

template <class T>
constexpr int per_access = 16 / sizeof(T);

/// Whether every row starts at a multiple of 16 bytes, if they are `step` entries apart.
template <class T>
TEPHRA_DEVICE bool starts_runs(const T* first, int step) {
    return step % per_access<T> == 0 && reinterpret_cast<std::uintptr_t>(first) % 16 == 0;
}

template <class T>
struct SharedTile {
    T* data;
    int pitch;

    /// An odd multiple of 16 bytes, so that any eight rows in a row start in different banks.
    static TEPHRA_HOST_DEVICE constexpr int pitch_for(int cols) {
        return round_up(cols, ib) + per_access<T>;
    }

    [[nodiscard]] TEPHRA_DEVICE int distance(int i, int j) const { return i * pitch + j; }
    TEPHRA_DEVICE T& operator()(int i, int j) const { return data[distance(i, j)]; }
    [[nodiscard]] TEPHRA_DEVICE SharedTile from(int i, int j) const {
        return {&(*this)(i, j), pitch};
    }

    /// j must be a multiple of per_access.
    template <int Length = ib>
    [[nodiscard]] TEPHRA_DEVICE AlignedVector<T, Length>& run(int i, int j) const {
        return reinterpret_cast<AlignedVector<T, Length>&>((*this)(i, j));
    }

    /// The first n rows in reverse order. Work by inner blocks then needs an inner block of room
    /// above the first.
    [[nodiscard]] TEPHRA_DEVICE SharedTile upside_down(int n) const {
        return {&(*this)(n - 1, 0), -pitch};
    }

    /// The pitch leaves one column over, in which a right-hand side can ride.
    [[nodiscard]] TEPHRA_DEVICE SharedTile spare_column() const { return from(0, pitch - 1); }

    [[nodiscard]] TEPHRA_DEVICE Strided<T, int> strided() const { return {data, pitch, 1}; }

    /// An n x n matrix with its rows and columns in reverse order.
    [[nodiscard]] TEPHRA_DEVICE Strided<T, int> reversed(int n) const {
        return strided().reversed(n);
    }
};

}  // namespace tephra::device
