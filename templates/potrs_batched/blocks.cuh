// Factors of any order. One block takes each matrix and each slab of right-hand sides.

#include "runtime/device/sweep.hpp"
#include "runtime/device/triangle.hpp"

namespace tephra::z::potrf_batched::kernels {
namespace {

using device::octet;
using Slab = device::Slab<Scalar>;

/// One right-hand side at a time, in shared memory or where it lies.
template <bool InPlace>
struct OneColumn {
    static constexpr int registers = InPlace ? 128 : 64;

    TEPHRA_HOST_DEVICE OneColumn(device::SharedArena& arena, int n, int /*width*/)
        : room_(arena.array<Scalar>(InPlace ? 1 : n)) {}

    [[nodiscard]] TEPHRA_DEVICE Slab slab_for(Matrix<Scalar> b) const {
        return {InPlace ? b.data : room_, 1};
    }

    static TEPHRA_DEVICE void substitute(Strided<Scalar> L, int n, Slab x, int /*cols*/) {
        device::sweep(L, n, false, x);
    }

private:
    Scalar* room_;
};

struct ManyColumns {
    static constexpr int registers = 128;

    /// An octet of rows goes first, so that the slab can be turned upside down.
    TEPHRA_HOST_DEVICE ManyColumns(device::SharedArena& arena, int n, int width)
        : stage_(device::triangle_stage<Scalar>(arena)),
          room_(arena.slab<Scalar>(octet + n, width)) {}

    [[nodiscard]] TEPHRA_DEVICE Slab slab_for(Matrix<Scalar> /*b*/) const {
        return room_.from(octet, 0);
    }

    TEPHRA_DEVICE void substitute(Strided<Scalar> L, int n, Slab x, int cols) const {
        device::substitute(device::Trapezoid<Strided<Scalar>, true>{L, n, n, false}, x, cols,
                           stage_);
    }

private:
    Slab stage_;
    Slab room_;
};

template <class Columns>
TEPHRA_KERNEL(device::threads_that_fit(Columns::registers), 1)
block_solve_kernel(Solving task, int width) {
    const Index member = device::block();
    if (task.skip(member)) return;
    const int n = task.B.rows;
    const Oriented<Scalar> L = task.L(member);
    auto arena = device::SharedArena::of_block();
    const Columns columns(arena, n, width);

    for (Index first = device::layer() * width; first < task.B.cols;
         first += device::layer_count() * width) {
        const Matrix<Scalar> b = task.B[member].from(0, first);
        const int cols = lesser(width, static_cast<int>(task.B.cols - first));
        const Slab X = columns.slab_for(b);
        const auto for_all = [&](auto visit) {
            device::for_each_entry(n, cols, visit);
            device::sync_block();
        };
        for_all([&](int i, int j) { X(i, j) = task.entering(b(i, j)); });
        columns.substitute(L.strided(), n, X, cols);
        if constexpr (is_complex<Scalar>) for_all([&](int i, int j) { X(i, j) = conj(X(i, j)); });
        columns.substitute(L.transpose().strided().reversed(n), n, X.upside_down(n), cols);
        for_all([&](int i, int j) { b(i, j) = task.leaving(X(i, j)); });
    }
}

/// How many of several right-hand sides to take at a time; 0 if shared memory holds no octet.
TEPHRA_HOST_DEVICE int slab_width(int n, int nrhs, std::size_t budget) {
    return device::even_width(nrhs, [&](int width) {
        return width <= device::warp_size &&
               device::SharedArena::bytes_for<ManyColumns>(n, width) <= budget;
    });
}

template <class Columns>
void launch_solve(const Solving& task, int width, const Queue& queue) {
    const device::Launch launch{
        .blocks = task.B.count,
        .threads = solve_warps.number(queue.device, task.B.rows) * device::warp_size,
        .layers = device::layers_for(ceil_div(task.B.cols, width)),
        .shared_bytes = device::SharedArena::bytes_for<Columns>(task.B.rows, width)};
    device::launch<block_solve_kernel<Columns>>(queue, launch, task, width);
}

void solve_in_place(const Solving& task, const Queue& queue) {
    launch_solve<OneColumn<true>>(task, 1, queue);
}

/// False if shared memory holds not even one column.
bool solve_in_shared(const Solving& task, const Queue& queue) {
    const std::size_t budget = device::shared_budget(queue, 1);
    const int n = task.B.rows;
    if (device::SharedArena::bytes_for<OneColumn<false>>(n, 1) > budget) return false;
    if (const int width = slab_width(n, task.B.cols, budget); task.B.cols > 1 && width > 0) {
        launch_solve<ManyColumns>(task, width, queue);
    } else {
        launch_solve<OneColumn<false>>(task, 1, queue);
    }
    return true;
}

}  // namespace
}  // namespace tephra::z::potrf_batched::kernels
