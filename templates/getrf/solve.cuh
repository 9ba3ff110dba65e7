// Solves with factors of any order that leaves room for some right-hand sides in shared memory. A
// block reads the factors once for each slab of right-hand sides.

#include "templates/device/lu/given_pivots.hpp"
#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/sweep.hpp"
#include "templates/device/trsm/triangle.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::ib;
using SharedTile = device::SharedTile<Scalar>;

/// One right-hand side.
struct OneColumn {
    static constexpr int registers = 64;
    device::RowOrder order;
    SharedTile X;

    TEPHRA_HOST_DEVICE OneColumn(device::SharedArena& arena, int n, int /*width*/)
        : order(arena, n, n), X(arena.rows<Scalar>(n, 1)) {}

    TEPHRA_DEVICE static void substitute(const device::Trapezoid<Strided<Scalar>>& L, SharedTile x,
                                         int /*cols*/) {
        //% if precision == "s"
        // Floats leave registers for longer pieces, which make fewer trips to memory one after
        // another. Up to five inner blocks, too much of the second piece would be empty.
        if (L.rows > 5 * ib)
            return device::sweep<Scalar, device::warp_size>(L.entries, L.rows, L.unit, x);
        //% endif
        device::sweep(L.entries, L.rows, L.unit, x);
    }
};

struct ManyColumns {
    static constexpr int registers = 128;
    device::RowOrder order;
    SharedTile stage;
    SharedTile X;

    TEPHRA_HOST_DEVICE ManyColumns(device::SharedArena& arena, int n, int width)
        : order(arena, n, n),
          stage(device::triangle_stage<Scalar>(arena)),
          X(below_ib(arena, n, width)) {}

    TEPHRA_DEVICE void substitute(const device::Trapezoid<Strided<Scalar>>& L, SharedTile x,
                                  int cols) const {
        device::substitute(L, x, cols, stage);
    }

private:
    /// So that the slab can be turned upside down.
    static TEPHRA_HOST_DEVICE SharedTile below_ib(device::SharedArena& arena, int n, int width) {
        arena.slab<Scalar>(ib, width);
        return arena.slab<Scalar>(n, width);
    }
};

/// One member's op(LU) X = B.
struct System {
    Operand<Scalar> LU;  ///< for its op alone
    Strided<Scalar> factors;
    const int* pivots;  ///< null for no swaps
    Matrix<Scalar> B;
    int n;
    int nrhs;
};

/// The block solves for `width` columns from `first` on, and so again every `step` columns. If
/// a pivot is bad, it touches none and returns false.
template <class Columns>
[[nodiscard]] TEPHRA_DEVICE bool solve_columns(const System& system, Triangles triangles, int width,
                                               Index first, Index step, device::SharedArena arena) {
    const Operand<Scalar>& LU = system.LU;
    const Strided<Scalar> a = system.factors;
    const int n = system.n;
    const Columns shared(arena, n, width);
    const bool transposed = LU.transposed();

    // The swaps come before a plain solve, as a gather, and after a transposed one, as a scatter.
    if (!shared.order.build_checked(system.pivots, n)) return false;

    for (; first < system.nrhs; first += step) {
        const Matrix<Scalar> b = system.B.from(0, first);
        const int cols = lesser(width, static_cast<int>(system.nrhs - first));
        device::for_each_entry(n, cols, [&](int i, int j) {
            if (transposed) {
                shared.X(i, j) = LU.conjugate_if(b(i, j));
            } else {
                device::cp_async(shared.X(i, j), b(shared.order[i], j));
            }
        });
        device::await_loads();

        if (triangles != Triangles::upper)
            shared.substitute({a, n, n, !transposed}, shared.X, cols);
        if (triangles != Triangles::lower)
            shared.substitute({a.reversed(n), n, n, transposed}, shared.X.upside_down(n), cols);

        device::for_each_entry(n, cols, [&](int i, int j) {
            b(transposed ? shared.order[i] : i, j) = LU.conjugate_if(shared.X(i, j));
        });
        device::sync_block();
    }
    return true;
}

template <class Columns>
TEPHRA_HOST_DEVICE std::size_t solve_bytes(int n, int width) {
    return device::SharedArena::bytes_for<Columns>(n, width);
}

/// How many of several right-hand sides to take at a time; 0 if shared memory holds no inner block.
TEPHRA_HOST_DEVICE int solve_width(int n, int nrhs, std::size_t budget) {
    return device::even_width(nrhs, [&](int w) {
        return w <= device::warp_size && solve_bytes<ManyColumns>(n, w) <= budget;
    });
}

}  // namespace
}  // namespace tephra::z::getrf::kernels
