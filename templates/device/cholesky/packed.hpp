// A small lower triangle in shared memory, which belongs to a group of lanes.
#pragma once

#include "runtime/core/oriented.hpp"
#include "runtime/device/group.hpp"
#include "runtime/device/shared_tile.hpp"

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

    [[nodiscard]] TEPHRA_DEVICE AlignedVector<T, length> run(int i, int j) const {
        return reinterpret_cast<const AlignedVector<T, length>&>((*this)(i, j));
    }

    /// The group starts to copy in the lower triangle of an n x n matrix.
    TEPHRA_DEVICE void start_load(Oriented<T> A, int n) const {
        walk(A, n, [](T& smem, T* gmem, bool there) { cp_async_if(smem, gmem, there); });
    }

    TEPHRA_DEVICE void store(Oriented<T> A, int n) const {
        walk(A, n, [](const T& smem, T* gmem, bool there) {
            if (there) *gmem = smem;
        });
    }

private:
    /// Where row 0 of column j would be.
    static TEPHRA_HOST_DEVICE constexpr int origin(int j) {
        const int runs = j / length;
        return j * Order - length * (length * runs * (runs - 1) / 2 + (j % length + 1) * runs);
    }

    /// Neighbouring lanes get neighbours in A's memory.
    template <class Visit>
    TEPHRA_DEVICE void walk(Oriented<T> A, int n, Visit visit) const {
        if (A.transposed) return walk_stored<true>(A.stored, Order - n, visit);
        walk_stored<false>(A.stored, Order - n, visit);
    }

    template <bool Upper, class Visit>
    TEPHRA_DEVICE void walk_stored(Matrix<T> stored, int corner, Visit visit) const {
        const int lane = Group<Lanes>::lane();
        T* column = stored.data + stored.distance(lane - corner, -corner);
        TEPHRA_UNROLL
        for (int c = 0; c < Order; ++c, column += stored.ld) {
            TEPHRA_UNROLL
            for (int top = 0; top < Order; top += Lanes) {
                if (Upper ? top > c : top + Lanes <= c) continue;
                const int i = Upper ? c : top + lane;
                const int j = Upper ? top + lane : c;
                visit((*this)(i, j), column + top, i >= j && j >= corner);
            }
        }
    }

    T* data_;
};

}  // namespace tephra::device
