// LU of a small square matrix in either layout, by one group of lanes. What leaves its registers is
// the factors, the determinant, or the solution for a right-hand side that rides along.

#include "runtime/core/given_pivots.hpp"
#include "templates/device/lu/row_stage.hpp"
#include "templates/device/lu/small_lu.hpp"

namespace tephra::z::smallsq {
namespace {

using namespace device::small_lu;

/// The stages of more groups would not fit in the shared memory of every GPU.
constexpr int into_threads = 64;

/// Each group has `bytes_each` of shared memory for its stage, after the exchange's.
template <class Shape, class Exchange>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
into_kernel(IntoArgs task, Fused fused, int bytes_each) {
    using Group = Shape::Group;
    const device::GroupPerMember<Shape::lanes, Shape::threads> work(task.count());
    if (work.idle) return;
    const int corner = Shape::order - task.n;
    auto arena = device::SharedArena::of_block();
    arena.array<char>(Exchange::shared_bytes + static_cast<unsigned>(bytes_each * Group::index()));
    const RowStage<Shape> stage(arena);

    Rows<Shape> rows;
    if constexpr (Shape::solves)
        rows.entries[0][Shape::order] =
            fused.B[work.member](greater(Shape::home(0) - corner, 0), 0);
    stage.load(rows, task.A[work.member], corner);
    Exchange exchange;
    const Steps<Shape> steps = factor(rows, corner, 0, exchange);
    const int info = device::info_of(steps.deficient >> corner, false);
    const bool reports = !work.shadow && Group::lane() == 0;
    if (reports) task.report(work.member, info);

    if constexpr (Shape::solves) {
        const int row = rows.position[0] - corner;
        const Scalar x = substitute_back(rows, corner, rows.diagonal(0));
        if (row >= 0 && !work.shadow)
            fused.X[work.member](row, 0) = info == 0 ? x : nan_of<Scalar>();
    } else if (fused.determinants.given()) {
        const auto whole = Group::product(determinant_share(steps, rows, corner));
        if (reports) fused.determinants.store(work.member, whole);
    } else {
        const auto member = task[work.member];
        stage.store(rows, member.a, corner, !work.shadow);
        if (!work.shadow) steps.store(member.pivots, corner);
    }
}

template <template <class> class Exchange, class Shape>
void launch_into(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    auto groups = device::GroupLaunch::of<RowStage<Shape>>(task.count(), Shape::lanes);
    if (!task.A.by_rows() && !task.LU.by_rows()) groups.bytes_each = 16;  // it is not used
    const device::Launch launch{
        .blocks = device::GroupPerMember<Shape::lanes, Shape::threads>::blocks(task.count()),
        .threads = Shape::threads,
        .shared_bytes = Exchange<Shape>::shared_bytes + groups.bytes_for(Shape::threads)};
    device::launch<into_kernel<Shape, Exchange<Shape>>>(queue, launch, task, fused,
                                                        groups.bytes_each);
}

template <class Mode>
void launch_into_row_per_lane(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    dispatch(task.n, SmallLuOrders{}, [&]<class Orders>(Orders) {
        launch_into<UsualExchange, RowPerLane<Scalar, Orders, Mode, into_threads>>(task, fused,
                                                                                   queue);
    });
}

}  // namespace
}  // namespace tephra::z::smallsq
