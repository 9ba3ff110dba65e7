// LU of a small square matrix by one group of lanes, whose factors then go only as far as shared
// memory. There each lane solves for a right-hand side, or for a row of the inverse.

#include "templates/device/lu/inverse_row.hpp"
#include "templates/device/lu/row_stage.hpp"
#include "templates/device/lu/small_lu.hpp"
#include "templates/device/trsm/lane_solver.hpp"

namespace tephra::z::smallsq {
namespace {

using namespace device::small_lu;
using Solver = device::LaneSolver<Scalar>;

/// The inverse takes the place of the factors on its way out.
template <class Shape>
TEPHRA_DEVICE void invert(const device::GroupStorage& storage, const Solver& solver, int n,
                          bool singular, Strided<Scalar> X) {
    const int lane = Shape::Group::lane();
    const auto row = device::inverse_row<Shape::order>(solver.factors, n, lane);
    device::sync_warp();
    TEPHRA_UNROLL
    for (int j = 0; j < Shape::order; ++j) {
        if (j < n && lane < n)
            solver.factors(lane, solver.rows[j]) = singular ? nan_of<Scalar>() : row.entries[j];
    }
    storage.store(X, solver.factors, n, n);
}

/// The first of B's columns are on their way.
template <class Shape>
TEPHRA_DEVICE void solve(const device::GroupStorage& storage, const Solver& solver, int n,
                         bool singular, const Fused& fused) {
    const int lane = Shape::Group::lane();
    if (lane < n) solver.diagonal[lane] = device::ExactDivisor<Scalar>(solver.factors(lane, lane));
    TEPHRA_NO_UNROLL
    for (int first = 0, cols = 0; first < fused.nrhs; first += cols) {
        cols = lesser(Shape::lanes, fused.nrhs - first);
        if (first > 0) storage.start_load(solver.X, fused.B[storage.item].from(0, first), n, cols);
        device::GroupStorage::await_loads();
        if (lane < cols) {
            solver.solve_with_both<Shape::order>(Substitution::with_lu(n, MagmaNoTrans), lane);
            if (singular) solver.fill_with_nan(n, lane);
        }
        storage.store(fused.X[storage.item].from(0, first), solver.X, n, cols);
        device::sync_warp();
    }
}

/// The solver has room for `cols` right-hand sides.
template <class Shape>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
afterwards_kernel(IntoArgs task, Fused fused, device::GroupLaunch groups, int cols) {
    device::GroupStorage storage(groups);
    storage.arena.array<char>(UsualExchange<Shape>::shared_bytes);
    const Solver solver(storage.arena, Shape::order, Shape::order, cols, true);
    const int n = task.n;
    const int corner = Shape::order - n;
    if (!fused.inverts()) storage.start_load(solver.X, fused.B[storage.item], n, cols);

    Rows<Shape> rows;
    RowStage<Shape>(solver.factors).load(rows, task.A[storage.item], corner);
    UsualExchange<Shape> exchange;
    const int info = device::info_of(factor(rows, corner, 0, exchange).deficient >> corner, false);
    if (!storage.shadow && Shape::Group::lane() == 0) task.report(storage.item, info);

    device::sync_warp();
    if (const int row = rows.position[0] - corner; row >= 0) {
        const Strided<Scalar, int> tile = solver.factors.strided();
        const Strided<Scalar, int> LU = fused.inverts() ? tile : tile.transpose();
        TEPHRA_UNROLL
        for (int j = 0; j < Shape::order; ++j) {
            if (Shape::has_column(j, corner)) LU(row, j - corner) = rows.entries[0][j];
        }
        solver.rows[row] = Shape::home(0) - corner;
    }
    device::sync_warp();

    if (fused.inverts()) return invert<Shape>(storage, solver, n, info != 0, fused.X[storage.item]);
    solve<Shape>(storage, solver, n, info != 0, fused);
}

}  // namespace

void solve_afterwards(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    dispatch(task.n, VectorOrders{}, [&]<class Orders>(Orders) {
        // Two warps of the larger ones would not fit in the shared memory of every GPU.
        constexpr int threads = Orders::value > 16 ? device::warp_size : 2 * device::warp_size;
        using Shape = RowPerLane<Scalar, Orders, Mode<true, false, 32>, threads>;
        const int cols = fused.inverts() ? 0 : lesser(Shape::lanes, fused.nrhs);
        const auto groups = device::GroupLaunch::of<Solver>(task.count(), Shape::lanes,
                                                            Shape::order, Shape::order, cols, true);
        const device::Launch launch{
            .blocks = ceil_div(task.count(), threads / Shape::lanes),
            .threads = threads,
            .shared_bytes = UsualExchange<Shape>::shared_bytes + groups.bytes_for(threads)};
        device::launch<afterwards_kernel<Shape>>(queue, launch, task, fused, groups, cols);
    });
}

}  // namespace tephra::z::smallsq
