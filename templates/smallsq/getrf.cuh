// LU of a small square matrix by one group of lanes: one read, elimination in registers, one write.

//% include "smallsq/factor.cuh"

namespace tephra::z::smallsq {
namespace {

template <class Shape, class Exchange>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
getrf_kernel(getrf::Factoring task) {
    const device::GroupPerMember<Shape::lanes, Shape::threads> work(task.A.count);
    if (work.idle) return;
    const Matrix<Scalar> a = task.A[work.member];
    const Matrix<int> ipiv = task.pivots[work.member];
    const int corner = Shape::order - task.A.cols;

    Rows<Shape> rows;
    if constexpr (Shape::solves) {
        // First, or its pointer would wait behind the whole matrix.
        rows.entries[0][Shape::order] = task.b[work.member][greater(Shape::home(0) - corner, 0)];
    }
    rows.load(a, corner);

    Exchange exchange;
    const Steps<Shape> steps = factor(rows, corner, exchange);
    const int info = device::first_set_bit(steps.zero_steps >> corner);

    if (!work.shadow) {
        rows.store(a, corner);
        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (Shape::home(r) >= corner)
                ipiv[Shape::home(r) - corner] = steps.swapped_with[r] - corner + 1;
        }
        if (Shape::Group::lane() == 0) task.info[work.member] = info;
    }

    if constexpr (Shape::solves) {
        const int row = rows.position[0] - corner;
        const bool wanted = row >= 0 && info == 0 && !work.shadow;
        const Scalar x = substitute_back(rows, corner, wanted ? a(row, row) : Scalar{});
        if (wanted) task.b[work.member][row] = x;
    }
}

/// Launches the first of the shapes that is large enough.
template <template <class> class Exchange, class Shape, class... Larger>
void launch_getrf(const getrf::Factoring& task, const Queue& queue) {
    if constexpr (sizeof...(Larger) > 0) {
        if (task.A.cols > Shape::order) return launch_getrf<Exchange, Larger...>(task, queue);
    }
    const device::Launch launch{
        .blocks = device::GroupPerMember<Shape::lanes, Shape::threads>::blocks(task.A.count),
        .threads = Shape::threads,
        .shared_bytes = Exchange<Shape>::shared_bytes};
    device::launch<getrf_kernel<Shape, Exchange<Shape>>>(queue, launch, task);
}

/// Any order up to 32, with one row to a lane.
template <template <class> class Exchange, bool Solves>
void launch_getrf_row_per_lane(const getrf::Factoring& task, const Queue& queue) {
    launch_getrf<Exchange, KernelShape<1, 4, 4, Solves>, KernelShape<5, 8, 8, Solves>,
                 KernelShape<9, 12, 16, Solves>, KernelShape<13, 16, 16, Solves>,
                 KernelShape<17, 20, 32, Solves>, KernelShape<21, 24, 32, Solves>,
                 KernelShape<25, 32, 32, Solves>>(task, queue);
}

}  // namespace
}  // namespace tephra::z::smallsq
