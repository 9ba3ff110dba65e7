// LU of a small square matrix by one group of lanes: one read, elimination in registers, one write.

#include "templates/device/lu/small_lu.hpp"

namespace tephra::z::smallsq {
namespace {

using namespace device::small_lu;

template <class Shape, class Exchange>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
getrf_kernel(GetrfArgs task) {
    const device::GroupPerMember<Shape::lanes, Shape::threads> work(task.A.count);
    if (work.idle) return;
    const Member member = task[work.member];
    const int corner = Shape::order - task.A.cols;

    Rows<Shape> rows;
    if constexpr (Shape::solves) {
        // First, or its pointer would wait behind the whole matrix.
        rows.entries[0][Shape::order] =
            task.right_side(work.member)[greater(Shape::home(0) - corner, 0)];
    }
    const int info = factor_member<Shape, Exchange>(rows, member, !work.shadow);
    if (!work.shadow && Shape::Group::lane() == 0) task.report(work.member, info);

    if constexpr (Shape::solves) {
        const int row = rows.position[0] - corner;
        const bool wanted = row >= 0 && info == 0 && !work.shadow;
        const Scalar x = substitute_back(rows, corner, wanted ? member.a(row, row) : Scalar{});
        if (wanted) task.right_side(work.member)[row] = x;
    }
}

template <template <class> class Exchange, class Shape>
void launch_getrf(const GetrfArgs& task, const Queue& queue) {
    const device::Launch launch{
        .blocks = device::GroupPerMember<Shape::lanes, Shape::threads>::blocks(task.A.count),
        .threads = Shape::threads,
        .shared_bytes = Exchange<Shape>::shared_bytes};
    device::launch<getrf_kernel<Shape, Exchange<Shape>>>(queue, launch, task);
}

/// Any order up to 32, with one row to a lane.
template <template <class> class Exchange, class Mode>
void launch_getrf_row_per_lane(const GetrfArgs& task, const Queue& queue) {
    dispatch(task.A.cols, SmallLuOrders{}, [&]<class Orders>(Orders) {
        launch_getrf<Exchange, RowPerLane<Scalar, Orders, Mode>>(task, queue);
    });
}

}  // namespace
}  // namespace tephra::z::smallsq
