// A small lower triangle in shared memory, which belongs to a group of lanes.
#pragma once

#include "runtime/device/group.hpp"
#include "runtime/device/slab.hpp"
#include "runtime/oriented.hpp"

namespace tephra::device {

/// Packed by columns. Each starts up to 16 bytes above the diagonal, so that runs are aligned. A
/// smaller matrix sits in the bottom right corner.
template <class T, int Order, int Lanes>
class PackedTriangle {
public:
    static constexpr int length = per_access<T>;
    static_assert(Order % length == 0 && Order % Lanes == 0);

    /// For each group of a block. It puts the groups of a warp on different banks.
    static TEPHRA_HOST_DEVICE constexpr int entries() {
        return round_up(origin(Order - 1) + Order - Lanes, 128 / sizeof(T)) + Lanes;
    }

    TEPHRA_DEVICE PackedTriangle() : data_(&shared<T>() + Group<Lanes>::index() * entries()) {}

    /// Above the diagonal it is garbage, which may be read.
    TEPHRA_DEVICE T& operator()(int i, int j) const { return data_[origin(j) + i]; }

    [[nodiscard]] TEPHRA_DEVICE Run<T, length> run(int i, int j) const {
        return reinterpret_cast<const Run<T, length>&>((*this)(i, j));
    }

    /// The group calls visit(entry here, entry of A) for the triangle of order n. Neighbouring
    /// lanes get neighbours in A's memory.
    template <class Visit>
    TEPHRA_DEVICE void for_each_pair(Oriented<T> A, int n, Visit visit) const {
        if (A.transposed) return walk<true>(A.stored, Order - n, visit);
        walk<false>(A.stored, Order - n, visit);
    }

private:
    /// Where row 0 of column j would be.
    static TEPHRA_HOST_DEVICE constexpr int origin(int j) {
        const int runs = j / length;
        return j * Order - length * (length * runs * (runs - 1) / 2 + (j % length + 1) * runs);
    }

    template <bool Upper, class Visit>
    TEPHRA_DEVICE void walk(Matrix<T> stored, int corner, Visit visit) const {
        const int lane = Group<Lanes>::lane();
        T* column = stored.data + stored.distance(lane - corner, Order - 1 - corner);
        TEPHRA_UNROLL
        for (int c = Order - 1; c >= 0; --c, column -= stored.ld) {
            if (c < corner) break;
            TEPHRA_UNROLL
            for (int top = 0; top < Order; top += Lanes) {
                const int row = top + lane;
                if constexpr (Upper) {
                    if (top <= c && row <= c && row >= corner) visit((*this)(c, row), column[top]);
                } else {
                    if (top + Lanes > c && row >= c) visit((*this)(row, c), column[top]);
                }
            }
        }
    }

    T* data_;
};

}  // namespace tephra::device
