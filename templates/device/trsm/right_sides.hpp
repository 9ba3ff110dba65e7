// Where a block keeps the right-hand sides of a triangular system, and how it solves for them.
// Nothing above the triangle's diagonal is read.
#pragma once

#include "templates/device/trsm/sweep.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::device {

/// One right-hand side at a time, in shared memory or where it lies.
template <class T, bool InPlace = false>
class OneColumn {
public:
    static constexpr int registers = InPlace ? 128 : 64;

    TEPHRA_HOST_DEVICE OneColumn(SharedArena& arena, int n, int /*width*/)
        : room_(arena.array<T>(InPlace ? 1 : n)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> slab_for(T* column) const {
        return {InPlace ? column : room_, 1};
    }

    static TEPHRA_DEVICE void substitute(Strided<T> L, int n, bool unit, SharedTile<T> x,
                                         int /*cols*/) {
        sweep(L, n, unit, x);
    }

private:
    T* room_;
};

template <class T>
class ManyColumns {
public:
    static constexpr int registers = 128;

    /// An inner block of rows goes first, so that the slab can be turned upside down.
    TEPHRA_HOST_DEVICE ManyColumns(SharedArena& arena, int n, int width)
        : stage_(triangle_stage<T>(arena)), room_(arena.slab<T>(ib + n, width)) {}

    [[nodiscard]] TEPHRA_DEVICE SharedTile<T> slab_for(T* /*first_column*/) const {
        return room_.from(ib, 0);
    }

    TEPHRA_DEVICE void substitute(Strided<T> L, int n, bool unit, SharedTile<T> x, int cols) const {
        device::substitute(Trapezoid<Strided<T>, true>{L, n, n, unit}, x, cols, stage_);
    }

private:
    SharedTile<T> stage_;
    SharedTile<T> room_;
};

/// How many of `cols` columns of n rows to take at a time, in a Storage(arena, n, width); 0 if
/// shared memory holds no inner block.
template <class Storage>
TEPHRA_HOST_DEVICE int columns_at_a_time(int n, int cols, std::size_t budget) {
    if (n >= beyond_shared_memory) return 0;
    return even_width(cols, [&](int width) {
        return width <= warp_size && SharedArena::bytes_for<Storage>(n, width) <= budget;
    });
}

}  // namespace tephra::device
