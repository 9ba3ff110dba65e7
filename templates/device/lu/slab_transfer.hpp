// Moves a slab that is at least a warp's lanes tall between global and shared memory. A warp takes
// 32 rows of an inner block of columns at a time, at a third of transfer.hpp's instructions.
#pragma once

#include "runtime/device/transfer.hpp"

namespace tephra::device {

/// Calls visit(i, j) for each row and each inner block of columns.
template <class Visit>
TEPHRA_DEVICE void for_each_run(int rows, int cols, Visit visit) {
    const int height = round_up(rows, warp_size);
    int i = opaque(thread());
    TEPHRA_NO_UNROLL
    for (int j = 0; j < cols; j += ib, i -= height) {
        TEPHRA_NO_UNROLL
        for (; i < height; i += thread_count()) {
            if (i < rows) visit(i, j);
        }
    }
}

/// The same view. The compiler then works out its offsets where they are used, and does not hold
/// them in registers through a whole factorisation.
template <class T>
TEPHRA_DEVICE Matrix<T> by_columns_afresh(Matrix<T> a) {
    return {a.data, opaque(a.ld)};
}

template <class T>
TEPHRA_DEVICE Strided<T> by_columns_afresh(Strided<T> a) {
    return {a.data, a.row_step, opaque(a.column_step)};
}

/// As start_load, for entries that the caches need not keep.
template <class T, class View>
TEPHRA_DEVICE void start_slab(SharedTile<T> slab, View source, int rows, int cols) {
    if (source.by_rows()) return start_load(slab, source, rows, cols);
    source = by_columns_afresh(source);
    for_each_run(rows, cols, [&](int i, int j) {
        T* const smem = &slab(i, j);
        View gmem = source.from(i, j);
        TEPHRA_UNROLL
        for (int c = 0; c < ib; ++c, gmem = gmem.from(0, 1)) {
            if (c < cols - j) cp_async_streaming(smem[c], *gmem.data);
        }
    });
}

/// Row i of the target gets row source(i) of the slab. Those above `done` will not be read soon.
template <class T, class View, class Source>
TEPHRA_DEVICE void store_slab(View target, SharedTile<T> slab, int rows, int cols, int done,
                              Source source) {
    if (target.by_rows())
        return for_each_entry_of(target, rows, cols,
                                 [&](int i, int j) { target(i, j) = slab(source(i), j); });
    target = by_columns_afresh(target);
    for_each_run(rows, cols, [&](int i, int j) {
        const AlignedVector<T, ib> run = slab.run(source(i), j);
        View gmem = target.from(i, j);
        const auto for_each = [&](auto store) {
            TEPHRA_UNROLL
            for (int c = 0; c < ib; ++c, gmem = gmem.from(0, 1)) {
                if (c < cols - j) store(gmem.data, run[c]);
            }
        };
        if ((i | (warp_size - 1)) < done) {
            for_each([](T* place, T entry) { store_streaming(place, entry); });
        } else {
            for_each([](T* place, T entry) { *place = entry; });
        }
    });
}

}  // namespace tephra::device
