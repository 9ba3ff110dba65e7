// Views of an array library's arrays, whose strides may be anything.
#pragma once

#include "runtime/views.hpp"

namespace tephra::python {

/// Matrices that are evenly spaced.
template <class T>
struct Matrices {
    T* data;
    int rows;
    int cols;
    Index row_step;
    Index column_step;
    Index member_step = 0;

    static Matrices by_columns(T* data, int rows, int cols) {
        return {data, rows, cols, 1, greater(rows, 1), Index{rows} * cols};
    }

    TEPHRA_HOST_DEVICE T& operator()(Index b, Index i, Index j) const {
        return data[b * member_step + i * row_step + j * column_step];
    }

    [[nodiscard]] Matrices transpose() const {
        return {data, cols, rows, column_step, row_step, member_step};
    }

    [[nodiscard]] bool empty() const { return rows == 0 || cols == 0; }

    /// Whether it is the rows whose entries are neighbours in memory.
    [[nodiscard]] bool by_rows() const { return cols > 1 && (rows == 1 || row_step != 1); }
};

/// The leading axes of an array, from the last to the first. Those that one stride can cover are
/// merged, and those of size 1 are left out, so a count that fits an int leaves 30 at most.
struct Axes {
    static constexpr int most = 30;

    int rank = 0;
    int sizes[most] = {};
    Index steps[most] = {};

    void prepend(int size, Index step) {
        if (size == 1) return;
        if (rank > 0 && step == steps[rank - 1] * sizes[rank - 1]) {
            sizes[rank - 1] *= size;
            return;
        }
        sizes[rank] = size;
        steps[rank++] = step;
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Index offset(Index member) const {
        auto rest = static_cast<unsigned>(member);
        Index offset = 0;
        for (int axis = 0; axis < rank; rest /= sizes[axis++])
            offset += rest % sizes[axis] * steps[axis];
        return offset;
    }

    /// Whether all the members are one and the same.
    [[nodiscard]] bool are_shared() const { return rank <= 1 && steps[0] == 0; }
};

/// Matrices along any axes.
template <class T>
struct Stack {
    Matrices<T> first;
    Axes axes = {};

    TEPHRA_HOST_DEVICE T& operator()(Index b, Index i, Index j) const {
        return (&first(0, i, j))[axes.offset(b)];
    }

    [[nodiscard]] Stack transpose() const { return {first.transpose(), axes}; }
};

}  // namespace tephra::python
