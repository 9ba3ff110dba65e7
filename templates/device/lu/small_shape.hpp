// The shapes of the small LU kernels: which lane starts with which row, and their launch bounds.
//
// One kernel serves all orders up to its own. A smaller matrix sits in the bottom right corner,
// so that leaving out the first steps leaves out exactly the work on padding.
#pragma once

#include "runtime/device/group.hpp"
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

}  // namespace tephra::device::small_lu
