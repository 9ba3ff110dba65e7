// A group of lanes takes each small matrix, with a column of X in each lane. More of those go to
// more groups. An Operation says what a lane does with its column, which factors it has,
// and which Diagonal it needs: see LaneSolver.

#include "templates/device/lu/row_order.hpp"
#include "templates/device/trsm/lane_solver.hpp"
#include "templates/device/vector_shape.hpp"

namespace tephra::z::trsm::kernels {
namespace {

template <class Operation>
using Staged = device::LaneSolver<Scalar, typename Operation::Diagonal>;

template <class Operation>
constexpr bool has_two_triangles = Operation::factors != Factors::triangle;

/// The smallest orders are bound by their instructions, and need fewer for right-hand sides that
/// are InPlace, and with two triangles by columns too.
template <class Shape, class Operation, bool InPlace>
TEPHRA_KERNEL(device::most_group_threads, Shape::blocks(has_two_triangles<Operation> ? 48 : 32))
columns_kernel(Triangles triangles, RightSides sides, Pivots pivots, device::GroupLaunch groups,
               int parts) {
    constexpr bool two = has_two_triangles<Operation>;
    triangles.factors = Operation::factors;  // so that the compiler knows
    device::GroupStorage storage(groups);
    const int n = triangles.n;
    const int lane = Shape::Group::lane();
    const Index member = parts == 1 ? storage.item : storage.item / parts;
    const auto first = static_cast<int>(storage.item - member * parts) * Shape::lanes;
    const int cols = lesser(Shape::lanes, sides.cols - first);
    const Staged<Operation> staged(storage.arena, n, Shape::order, lesser(Shape::lanes, sides.cols),
                                   two);
    const Strided<Scalar> L = triangles.L[member];
    Strided<Scalar> X = sides.X[member];
    if constexpr (InPlace && two) X.row_step = 1;
    X = X.from(0, first);
    const Strided<Scalar> B = InPlace ? X : sides.B[member].from(0, first);
    const int* const ipiv =
        Operation::factors == Factors::lu ? pivots.start_if_given(member) : nullptr;
    storage.shadow |= sides.skip(member);

    const bool swaps = Operation::factors == Factors::lu && pivots.given();
    const int pivot = swaps && lane < n ? ipiv[lane] : lane + 1;
    if constexpr (Operation::factors == Factors::lu) {
        storage.start_load(staged.factors, L.transpose(), n, n);
    } else {
        device::start_triangle(staged.factors.strided().transpose(), L, n, lane);
        if (two)
            device::start_triangle(staged.factors.strided().from(1, 0), L.from(1, 0), n - 1, lane);
    }
    storage.start_load(staged.X, B, n, cols);
    const int row =
        swaps ? device::source_row<Shape::lanes>(device::row_within(pivot, n), n, false) : lane;
    const bool bad =
        swaps && Shape::Group::votes(lane < n && !is_pivot(pivot, lane, n - 1 - lane)) != 0;
    device::GroupStorage::await_loads();
    if (lane < n) {
        if (two) staged.rows[lane] = row;
        staged.diagonal[lane] = typename Operation::Diagonal(staged.factors(lane, lane));
    }
    device::sync_warp();

    if (lane < cols) {
        Operation::template apply<Shape::order>(staged, triangles, sides.alpha, lane);
        if (bad && !storage.shadow) [[unlikely]] {
            pivots.check.fail(member);
            staged.fill_with_nan(n, lane);
        }
    }
    storage.store(X, staged.X, n, cols);
}

template <class Operation>
void launch_by_columns(const TrsmArgs& task, int blocks, const Queue& queue) {
    dispatch(task.n, VectorOrders{}, [&]<class Order>(Order) {
        using Shape = device::VectorShape<Scalar, Order::value>;
        const auto parts = static_cast<int>(ceil_div(task.cols, Shape::lanes));
        const auto groups = device::GroupLaunch::of<Staged<Operation>>(
            Index{task.count} * parts, Shape::lanes, task.n, Shape::order,
            lesser(Shape::lanes, task.cols), has_two_triangles<Operation>);
        const auto launch = [&]<bool InPlace>(std::bool_constant<InPlace>) {
            device::launch<columns_kernel<Shape, Operation, InPlace>>(
                queue, groups.launch(blocks, queue), task.triangles(), task.sides(), task.pivots,
                groups, parts);
        };
        if (task.in_place() && (!has_two_triangles<Operation> || task.X.row_step == 1))
            return launch(std::bool_constant<Order::value <= 16>{});
        launch(std::false_type{});
    });
}

}  // namespace
}  // namespace tephra::z::trsm::kernels
