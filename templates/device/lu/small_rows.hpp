// How a small matrix lies in the registers of a group of lanes.
//
// Each lane holds whole rows. Rows never move: each carries its position, a swap exchanges two
// positions, and the final store puts every row where it belongs.
//
// One kernel serves all orders up to its own. A smaller matrix sits in the bottom right corner,
// so that leaving out the first steps leaves out exactly the work on padding.
#pragma once

#include "runtime/device/group.hpp"
#include "templates/device/pivot.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::device::small_lu {

/// If a kernel Solves, a right-hand side goes through the elimination as one more column. One that
/// loops over members needs a few OwnRegisters.
template <bool Pivoting, bool Solves = false, int OwnRegisters = 0>
struct Mode {
    static constexpr bool pivoting = Pivoting;
    static constexpr bool solves = Solves;
    static constexpr int own_registers = OwnRegisters;
};

/// A kernel for the orders from Smallest to Order, with Lanes lanes to a matrix.
template <class T, int Smallest, int Order, int Lanes, class Mode, int Threads = small_lu_threads>
struct KernelShape : Mode {
    using Scalar = T;
    using Group = device::Group<Lanes>;
    static constexpr int order = Order;
    static constexpr int columns = Mode::solves ? Order + 1 : Order;
    static constexpr int lanes = Lanes;
    static constexpr int rows = static_cast<int>(ceil_div(Order, Lanes));  ///< in each lane
    static constexpr int threads = Threads;

    /// Left alone, the compiler spends registers on loading far ahead, and too few warps fit to
    /// hide the pivot search. So it gets those that hold the rows, and a few to work with. Small
    /// matrices have warps enough, and more to lose from a spill.
    static constexpr int small_allowance = order <= 8 && sizeof(Scalar) == 16 ? 56 : 40;
    static constexpr int working_registers =
        (order > 16 ? 32 : small_allowance) + Mode::own_registers;
    static constexpr int min_blocks = blocks_that_fit(
        threads, rows * order * static_cast<int>(sizeof(Scalar)) / 4 + working_registers);

    /// Where the r-th row of this lane starts. Rows that the kernel's order leaves over get
    /// negative positions.
    static TEPHRA_DEVICE int home(int r) { return Group::lane() + r * lanes - spare_rows; }

    /// Whether a matrix that starts at `corner` has column j. For most j the compiler can tell.
    static TEPHRA_DEVICE bool has_column(int j, int corner) {
        return j >= Order - Smallest || j >= corner;
    }

    /// The lane of the warp in which the group's row at `position` starts.
    static TEPHRA_DEVICE int home_lane(int position) {
        return Group::first_lane() + (position + spare_rows) % lanes;
    }

    /// Which of its lane's rows starts at `position`.
    static TEPHRA_DEVICE int slot(int position) { return (position + spare_rows) / lanes; }

private:
    static constexpr int spare_rows = rows * lanes - order;
};

/// The shape that has one row to a lane, for a SizeRange.
template <class T, class Orders, class Mode, int Threads = small_lu_threads>
using RowPerLane =
    KernelShape<T, Orders::smallest, Orders::value, lanes_for_order(Orders::value), Mode, Threads>;

template <class Shape>
struct Rows {
    using Scalar = Shape::Scalar;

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
