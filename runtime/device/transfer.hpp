// Moves matrices between global memory and slabs. No alignment is assumed beyond an entry's own.
#pragma once

#include "runtime/device/shared_tile.hpp"

namespace tephra::device {

/// The threads that share out a matrix, and this one's place among them. By default, the block.
struct ThreadGroup {
    int size = thread_count();
    int rank = thread();
};

/// A thread's way through such a matrix. Threads run down one column and on into the next, as the
/// matrix lies in global memory.
struct ThreadMap {
    int rows;
    ThreadGroup group = {};
    int right = static_cast<int>(static_cast<unsigned>(group.size) / rows);
    int down = group.size - right * rows;
    int j = static_cast<int>(static_cast<unsigned>(group.rank) / rows);
    int i = group.rank - j * rows;

    /// Moves i, and tells whether j should move by one more than `right`.
    TEPHRA_DEVICE bool step_down() {
        const bool wraps = i >= rows - down;
        i += wraps ? down - rows : down;
        return wraps;
    }
};

/// The block calls visit(i, j) for each entry of a rows x cols rectangle.
template <class Visit>
TEPHRA_DEVICE void for_each_entry(int rows, int cols, Visit visit) {
    for (ThreadMap map{rows}; map.j < cols; map.j += map.right + (map.step_down() ? 1 : 0))
        visit(map.i, map.j);
}

/// The same in the order in which `matrix` is stored.
template <class View, class Visit>
TEPHRA_DEVICE void for_each_entry_of(View matrix, int rows, int cols, Visit visit) {
    const bool by_rows = matrix.by_rows();
    for_each_entry(by_rows ? cols : rows, by_rows ? rows : cols, [&](int fast, int slow) {
        visit(by_rows ? slow : fast, by_rows ? fast : slow);
    });
}

/// The same for visit(slab(i, j), matrix(i, j)), at a third of the instructions.
template <class Shared, class View, class Visit>
TEPHRA_DEVICE void for_each_pair(Shared slab, View matrix, int rows, int cols, Visit visit,
                                 ThreadGroup group = {}) {
    ThreadMap map{rows, group};
    int smem = slab.distance(map.i, map.j);
    auto* gmem = matrix.data + matrix.distance(map.i, map.j);
    const int smem_step = slab.distance(map.down, map.right);
    const int smem_wrap = slab.distance(map.down - rows, map.right + 1);
    const Index gmem_step = matrix.distance(map.down, map.right);
    const Index gmem_wrap = matrix.distance(map.down - rows, map.right + 1);
    const auto advance = [&] {
        const bool wraps = map.step_down();
        smem += wraps ? smem_wrap : smem_step;
        gmem += wraps ? gmem_wrap : gmem_step;
    };

    constexpr int at_once = 4;
    int left = rows * cols - group.rank;
    TEPHRA_NO_UNROLL
    for (; left > (at_once - 1) * group.size; left -= at_once * group.size) {
        TEPHRA_UNROLL
        for (int entry = 0; entry < at_once; ++entry, advance()) visit(slab.data[smem], *gmem);
    }
    TEPHRA_NO_UNROLL
    for (; left > 0; left -= group.size, advance()) visit(slab.data[smem], *gmem);
}

/// The same for a matrix that may be stored either way round, in the order of its memory.
template <class T, class Visit>
TEPHRA_DEVICE void for_each_stored(SharedTile<T> slab, Strided<T> matrix, int rows, int cols,
                                   Visit visit, ThreadGroup group = {}) {
    Strided<T, int> smem = slab.strided();
    if (matrix.by_rows()) {
        smem = smem.transpose();
        matrix = matrix.transpose();
        swap(rows, cols);
    }
    for_each_pair(smem, matrix, rows, cols, visit, group);
}

/// The block starts to copy a matrix in. See await_loads.
template <class T, class View>
TEPHRA_DEVICE void start_load(SharedTile<T> slab, View source, int rows, int cols) {
    for_each_pair(slab, source, rows, cols, [](T& smem, const T& gmem) { cp_async(smem, gmem); });
}

template <class T>
TEPHRA_DEVICE void start_load(SharedTile<T> slab, Strided<T> source, int rows, int cols) {
    for_each_stored(slab, source, rows, cols, [](T& smem, const T& gmem) { cp_async(smem, gmem); });
}

/// Starts to copy the lower triangle of an order n matrix, from global memory or, if its offsets
/// are ints, from shared. A group of at least n lanes takes each row or column, whichever is stored
/// in one piece; `others` are the groups that share those out.
template <class T, class Offset>
TEPHRA_DEVICE void start_triangle(Strided<T, int> tile, Strided<T, Offset> L, int n, int lane,
                                  ThreadGroup others = {1, 0}) {
    if (lane >= n) return;
    const bool by_rows = L.by_rows();
    if (by_rows) {
        tile = tile.transpose();
        L = L.transpose();
    }
    T* smem = tile.from(lane, others.rank).data;
    const T* entry = L.from(lane, others.rank).data;
    TEPHRA_UNROLL_BY(4)
    for (int other = others.rank; other < n; other += others.size) {
        const bool wanted = by_rows ? other >= lane : other <= lane;
        if constexpr (std::is_same_v<Offset, int>) {
            if (wanted) *smem = *entry;
        } else {
            cp_async_if(*smem, entry, wanted);
        }
        smem += tile.distance(0, others.size);
        entry += L.distance(0, others.size);
    }
}

/// One thread asks for some neighbouring entries to be brought into the cache.
template <class T>
TEPHRA_DEVICE void prefetch_run(const T* first, int count) {
    constexpr int per_line = 128 / sizeof(T);
    TEPHRA_NO_UNROLL
    for (int i = 0; i < count - 1 + per_line; i += per_line) prefetch(first[lesser(i, count - 1)]);
}

/// A block barrier, after which every thread sees what all have started to load.
TEPHRA_DEVICE void await_loads() {
    cp_async_wait_all();
    sync_block();
}

template <class T>
TEPHRA_DEVICE void store(Matrix<T> target, SharedTile<T> slab, int rows, int cols,
                         ThreadGroup group = {}) {
    for_each_pair(slab, target, rows, cols, [](const T& smem, T& gmem) { gmem = smem; }, group);
}

template <class T>
TEPHRA_DEVICE void store(Strided<T> target, SharedTile<T> slab, int rows, int cols,
                         ThreadGroup group = {}) {
    for_each_stored(slab, target, rows, cols, [](const T& smem, T& gmem) { gmem = smem; }, group);
}

}  // namespace tephra::device
