// Solves with factors of any order that leaves room for some right-hand sides in shared memory. One
// block takes each matrix and each slab of right-hand sides, and reads the factors once.

#include "runtime/device/row_order.hpp"
#include "runtime/device/sweep.hpp"
#include "runtime/device/triangle.hpp"

namespace tephra::z::getrf::kernels {
namespace {

using device::octet;
using Slab = device::Slab<Scalar>;

/// One right-hand side.
struct OneColumn {
    static constexpr int registers = 64;
    device::RowOrder order;
    Slab X;

    TEPHRA_HOST_DEVICE OneColumn(device::SharedArena& arena, int n, int /*width*/)
        : order(arena, n, n), X(arena.rows<Scalar>(n, 1)) {}

    TEPHRA_DEVICE static void substitute(const device::Trapezoid<Strided<Scalar>>& L, Slab x,
                                         int /*cols*/) {
        device::sweep(L.entries, L.rows, L.unit, x);
    }
};

struct ManyColumns {
    static constexpr int registers = 128;
    device::RowOrder order;
    Slab stage;
    Slab X;

    TEPHRA_HOST_DEVICE ManyColumns(device::SharedArena& arena, int n, int width)
        : order(arena, n, n),
          stage(device::triangle_stage<Scalar>(arena)),
          X(below_an_octet(arena, n, width)) {}

    TEPHRA_DEVICE void substitute(const device::Trapezoid<Strided<Scalar>>& L, Slab x,
                                  int cols) const {
        device::substitute(L, x, cols, stage);
    }

private:
    /// So that the slab can be turned upside down.
    static TEPHRA_HOST_DEVICE Slab below_an_octet(device::SharedArena& arena, int n, int width) {
        arena.slab<Scalar>(octet, width);
        return arena.slab<Scalar>(n, width);
    }
};

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
solve_kernel(Operand<Scalar> LU, Triangles triangles, Batch<int> pivots, Batch<Scalar> B, Skip skip,
             int width) {
    const Index member = device::block();
    if (skip(member)) return;
    const int n = B.rows;
    auto arena = device::SharedArena::of_block();
    const Columns shared(arena, n, width);
    const Strided<Scalar> a = LU.unconjugated(member);
    const Matrix<Scalar> all_columns = B[member];
    const bool transposed = LU.transposed();

    // The swaps come before a plain solve, as a gather, and after a transposed one, as a scatter.
    shared.order.build(pivots[member], 0, triangles == Triangles::both ? n : 0, n);

    for (Index first = device::layer() * width; first < B.cols;
         first += device::layer_count() * width) {
        const Matrix<Scalar> b = all_columns.from(0, first);
        const int cols = lesser(width, static_cast<int>(B.cols - first));
        device::for_each_entry(n, cols, [&](int i, int j) {
            if (transposed) {
                shared.X(i, j) = LU.conjugate_if(b(i, j));
            } else {
                device::start_copy(shared.X(i, j), b(shared.order[i], j));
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
}

template <class Columns>
std::size_t solve_bytes(int n, int width) {
    return device::SharedArena::bytes_for<Columns>(n, width);
}

template <class Columns>
void launch_solve(const Operand<Scalar>& LU, Triangles triangles, const Batch<int>& pivots,
                  const Batch<Scalar>& B, Skip skip, int width, const Queue& queue) {
    const device::Launch launch{
        .blocks = B.count,
        .threads = solve_warps.number(queue.device, B.rows) * device::warp_size,
        .layers = device::layers_for(ceil_div(B.cols, width)),
        .shared_bytes = solve_bytes<Columns>(B.rows, width)};
    device::launch<solve_kernel<Columns>>(queue, launch, LU, triangles, pivots, B, skip, width);
}

}  // namespace

int largest_solve(const Queue& queue) {
    const std::size_t fixed = solve_bytes<ManyColumns>(0, octet);
    const std::size_t per_octet = solve_bytes<ManyColumns>(octet, octet) - fixed;
    return static_cast<int>((device::shared_budget(queue, 1) - fixed) / per_octet * octet);
}

void solve_in_shared(const Operand<Scalar>& LU, Triangles triangles, const Batch<int>& pivots,
                     const Batch<Scalar>& B, Skip skip, const Queue& queue) {
    if (B.cols == 1) return launch_solve<OneColumn>(LU, triangles, pivots, B, skip, 1, queue);
    const int width = device::even_width(B.cols, [&](int w) {
        return w <= device::warp_size &&
               solve_bytes<ManyColumns>(B.rows, w) <= device::shared_budget(queue, 1);
    });
    launch_solve<ManyColumns>(LU, triangles, pivots, B, skip, std::max(width, octet), queue);
}

}  // namespace tephra::z::getrf::kernels
