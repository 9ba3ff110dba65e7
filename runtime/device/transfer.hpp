// Moves matrices between global memory and slabs. No alignment is assumed beyond an entry's own.
#pragma once

#include "runtime/device/slab.hpp"

namespace tephra::device {

/// The threads that share out a matrix, and this one's place among them. By default, the block.
struct Crew {
    int size = thread_count();
    int rank = thread();
};

/// A thread's way through such a matrix. Threads run down one column and on into the next, as the
/// matrix lies in global memory.
struct Walk {
    int rows;
    Crew crew = {};
    int right = static_cast<int>(static_cast<unsigned>(crew.size) / rows);
    int down = crew.size - right * rows;
    int j = static_cast<int>(static_cast<unsigned>(crew.rank) / rows);
    int i = crew.rank - j * rows;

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
    for (Walk walk{rows}; walk.j < cols; walk.j += walk.right + (walk.step_down() ? 1 : 0))
        visit(walk.i, walk.j);
}

/// The same for visit(slab(i, j), matrix(i, j)), at a third of the instructions.
template <class Near, class View, class Visit>
TEPHRA_DEVICE void for_each_pair(Near slab, View matrix, int rows, int cols, Visit visit,
                                 Crew crew = {}) {
    Walk walk{rows, crew};
    int near = slab.distance(walk.i, walk.j);
    auto* far = matrix.data + matrix.distance(walk.i, walk.j);
    const int near_step = slab.distance(walk.down, walk.right);
    const int near_wrap = slab.distance(walk.down - rows, walk.right + 1);
    const Index far_step = matrix.distance(walk.down, walk.right);
    const Index far_wrap = matrix.distance(walk.down - rows, walk.right + 1);
    const auto advance = [&] {
        const bool wraps = walk.step_down();
        near += wraps ? near_wrap : near_step;
        far += wraps ? far_wrap : far_step;
    };

    constexpr int at_once = 4;
    int left = rows * cols - crew.rank;
    TEPHRA_NO_UNROLL
    for (; left > (at_once - 1) * crew.size; left -= at_once * crew.size) {
        TEPHRA_UNROLL
        for (int entry = 0; entry < at_once; ++entry, advance()) visit(slab.data[near], *far);
    }
    TEPHRA_NO_UNROLL
    for (; left > 0; left -= crew.size, advance()) visit(slab.data[near], *far);
}

/// The same for a matrix that may be stored either way round, in the order of its memory.
template <class T, class Visit>
TEPHRA_DEVICE void for_each_stored(Slab<T> slab, Strided<T> matrix, int rows, int cols, Visit visit,
                                   Crew crew = {}) {
    Strided<T, int> near{slab.data, slab.pitch, 1};
    if (!is_unit_step(matrix.row_step)) {
        near = near.transpose();
        matrix = matrix.transpose();
        swap(rows, cols);
    }
    for_each_pair(near, matrix, rows, cols, visit, crew);
}

/// The block starts to copy a matrix in. See await_loads.
template <class T, class View>
TEPHRA_DEVICE void start_load(Slab<T> slab, View source, int rows, int cols) {
    for_each_pair(slab, source, rows, cols, [](T& near, const T& far) { start_copy(near, far); });
}

/// One thread asks for the first `rows` entries of a column to be brought into the cache.
template <class T>
TEPHRA_DEVICE void prefetch_column(Matrix<T> column, int rows) {
    constexpr int per_line = 128 / sizeof(T);
    TEPHRA_NO_UNROLL
    for (int i = 0; i < rows - 1 + per_line; i += per_line) prefetch(column[lesser(i, rows - 1)]);
}

/// A block barrier, after which every thread sees what all have started to load.
TEPHRA_DEVICE void await_loads() {
    finish_copies();
    sync_block();
}

template <class T>
TEPHRA_DEVICE void store(Matrix<T> target, Slab<T> slab, int rows, int cols, Crew crew = {}) {
    for_each_pair(slab, target, rows, cols, [](const T& near, T& far) { far = near; }, crew);
}

}  // namespace tephra::device
