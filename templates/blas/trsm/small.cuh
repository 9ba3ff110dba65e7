// A small triangular system by one group of lanes, with a right-hand side in each. More of those
// go to more groups.

#include "templates/device/divide.hpp"
#include "templates/device/trsm/vector.hpp"
#include "templates/device/vector_shape.hpp"

namespace tephra::z::trsm::small {
namespace {

using SharedTile = device::SharedTile<Scalar>;
using Divisor = device::ExactDivisor<Scalar>;

struct System {
    SharedTile U;  ///< L transposed
    SharedTile X;
    Divisor* divisors;

    TEPHRA_HOST_DEVICE System(device::SharedArena& arena, int n, int order, int cols)
        : U(device::group_slab<Scalar>(arena, n, order)),
          X(device::group_slab<Scalar>(arena, n, cols)),
          divisors(arena.array<Divisor>(n)) {}
};

/// What is below L's diagonal. Neighbouring lanes take neighbours in memory.
TEPHRA_DEVICE void start_triangle(SharedTile U, Strided<Scalar> L, int n, int lane) {
    if (lane >= n) return;
    const bool by_rows = is_unit_step(L.row_step);
    Scalar* smem = by_rows ? &U(0, lane) : &U(lane, 0);
    const Scalar* gmem = by_rows ? &L(lane, 0) : &L(0, lane);
    TEPHRA_UNROLL_BY(4)
    for (int other = 0; other < n; ++other) {
        device::cp_async_if(*smem, gmem, by_rows ? other < lane : other > lane);
        smem += by_rows ? U.pitch : 1;
        gmem += by_rows ? L.column_step : L.row_step;
    }
}

template <class Shape>
TEPHRA_KERNEL(device::most_group_threads, Shape::blocks(32))
trsm_kernel(TrsmArgs task, device::GroupLaunch groups, int parts) {
    device::GroupStorage storage(groups);
    const int n = task.n;
    const int lane = Shape::Group::lane();
    const Index member = parts == 1 ? storage.item : storage.item / parts;
    const auto first = static_cast<int>(storage.item - member * parts) * Shape::lanes;
    const int cols = lesser(Shape::lanes, task.cols - first);
    const System staged(storage.arena, n, Shape::order, lesser(Shape::lanes, task.cols));
    const Strided<Scalar> L = task.L[member];
    const Strided<Scalar> X = task.X[member].from(0, first);

    start_triangle(staged.U, L, n, lane);
    storage.start_load(staged.X, X, n, cols);
    if (!task.unit && lane < n) staged.divisors[lane] = Divisor(L(lane, lane));
    device::GroupStorage::await_loads();

    if (lane < cols) {
        device::Vector<Scalar, Shape::order> x;
        TEPHRA_UNROLL
        for (int i = 0; i < Shape::order; ++i)
            x.entries[i] = i < n ? task.entering(staged.X(i, lane)) : Scalar{};
        x.solve_upper(staged.U, n, [&](int k, Scalar entry) {
            if (!task.unit) entry = staged.divisors[k](entry);
            staged.X(k, lane) = task.leaving(entry);
            return entry;
        });
    }
    storage.store(X, staged.X, n, cols);
}

}  // namespace

void solve(const TrsmArgs& task, int blocks, const Queue& queue) {
    device::with_vector_shape<Scalar>(task.n, [&]<class Shape>(Shape) {
        const auto parts = static_cast<int>(ceil_div(task.cols, Shape::lanes));
        const auto groups =
            device::GroupLaunch::of<System>(Index{task.count} * parts, Shape::lanes, task.n,
                                            Shape::order, lesser(Shape::lanes, task.cols));
        device::launch<trsm_kernel<Shape>>(queue, groups.launch(blocks, queue), task, groups,
                                           parts);
    });
}

}  // namespace tephra::z::trsm::small
