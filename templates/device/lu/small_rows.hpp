// How a small matrix lies in the registers of a group of lanes.
//
// Each lane holds whole rows. Rows never move: each carries its position, a swap exchanges two
// positions, and the final store puts every row where it belongs.
#pragma once

#include "runtime/device/group.hpp"
#include "templates/device/pivot.hpp"

namespace tephra::device::small_lu {

template <class Shape>
struct Rows {
    using Scalar = typename Shape::Scalar;

    Scalar entries[Shape::rows][Shape::columns];
    int position[Shape::rows];

    /// `corner` is the position and the column at which the matrix starts. Columns before it are
    /// never used; rows before it are copies of the first, and take no part.
    TEPHRA_DEVICE void load(Matrix<Scalar> a, int corner) {
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            position[r] = Shape::home(r);
            load_row(r, a.from(position[r] > corner ? position[r] - corner : 0, 0), corner);
        }
    }

    TEPHRA_DEVICE void load_row(int r, Matrix<Scalar> row, int corner) {
        const Scalar* entry = &row(0, Shape::order - 1 - corner);
        TEPHRA_UNROLL
        for (int j = Shape::order - 1; j >= 0; --j, entry -= row.ld) {
            entries[r][j] = Shape::has_column(j, corner) ? *entry : Scalar{};
        }
    }

    TEPHRA_DEVICE void store(Matrix<Scalar> a, int corner) const {
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (position[r] < corner) continue;
            Scalar* entry = &a(position[r] - corner, Shape::order - 1 - corner);
            TEPHRA_UNROLL
            for (int j = Shape::order - 1; j >= 0; --j, entry -= a.ld) {
                if (Shape::has_column(j, corner)) *entry = entries[r][j];
            }
        }
    }

    /// The r-th row's entry in the column that matches its position.
    [[nodiscard]] TEPHRA_DEVICE Scalar diagonal(int r) const {
        Scalar found = entries[r][0];
        TEPHRA_UNROLL
        for (int j = 1; j < Shape::order; ++j) {
            const Scalar entry = entries[r][j];  // or nvcc indexes the row, and puts it in memory
            if (position[r] >= j) found = entry;
        }
        return found;
    }

    TEPHRA_DEVICE void swap(int first, int second) {
        TEPHRA_UNROLL
        for (int& mine : position) mine = after_swap(mine, first, second);
    }
};

}  // namespace tephra::device::small_lu
