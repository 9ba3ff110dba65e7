// LU of a small square matrix by one group of lanes: one read, elimination in registers, one write.

//% include "smallsq/rows.cuh"
//% include "smallsq/exchange.cuh"
//% include "smallsq/pivot.cuh"

namespace tephra::z::smallsq {
namespace {

/// Takes multiples of the pivot row, which is now at position k, from the rows below it.
///
/// Finished rows sit out by a branch around many columns. A condition on each column would cost
/// two selects to each fma, and a zero multiplier would let an infinity below spoil them.
template <class Shape, class Exchange>
TEPHRA_DEVICE void eliminate(Rows<Shape>& rows, int k, bool divided, const Exchange& exchange) {
    constexpr int width = Exchange::entries_at_once;
    TEPHRA_UNROLL
    for (int first = k; first < Shape::order; first += width) {
        Scalar above[width] = {};
        TEPHRA_UNROLL
        for (int j = first; j < first + width; ++j) {
            if (j < Shape::order) above[j - first] = exchange.entry(rows, j);
        }
        if (first == k) above[0] = device::inverse(above[0]);

        TEPHRA_UNROLL
        for (int r = 0; r < Shape::rows; ++r) {
            if (rows.position[r] <= k) continue;
            Scalar* const row = rows.entries[r];
            if (first == k && !divided) row[k] = device::multiply(row[k], above[0]);
            TEPHRA_UNROLL
            for (int j = first; j < first + width; ++j) {
                if (j > k && j < Shape::order)
                    row[j] = subtract_product(row[j], row[k], above[j - first]);
            }
        }
    }
}

template <class Shape, class Exchange>
TEPHRA_KERNEL(Shape::threads, Shape::min_blocks)
getrf_kernel(Batch<Scalar> A, Batch<int> pivots, int* info) {
    const device::GroupPerMember<Shape::lanes, Shape::threads> work(A.count);
    if (work.idle) return;
    const Matrix<Scalar> a = A[work.member];
    const Matrix<int> ipiv = pivots[work.member];
    const int corner = Shape::order - A.cols;

    Rows<Shape> rows;
    rows.load(a, corner);

    Exchange exchange;
    int swapped_with[Shape::rows] = {};  // at the steps that match this lane's home positions
    unsigned zero_steps = 0;
    TEPHRA_UNROLL
    for (int k = 0; k < Shape::order; ++k) {
        if (!Shape::has_column(k, corner)) continue;
        const Pivot pivot = find_pivot(rows, k, exchange, zero_steps);
        if (Shape::home(Shape::slot(k)) == k) swapped_with[Shape::slot(k)] = pivot.position;
        if (k == Shape::order - 1) break;
        exchange.offer(rows, pivot.position, k);
        rows.swap(k, pivot.position);
        eliminate(rows, k, pivot.divided, exchange);
    }

    if (work.shadow) return;
    rows.store(a, corner);
    TEPHRA_UNROLL
    for (int r = 0; r < Shape::rows; ++r) {
        if (Shape::home(r) >= corner) ipiv[Shape::home(r) - corner] = swapped_with[r] - corner + 1;
    }
    if (Shape::Group::lane() == 0) info[work.member] = device::first_set_bit(zero_steps >> corner);
}

/// Launches the first of the shapes that is large enough.
template <template <class> class Exchange, class Shape, class... Larger>
void launch_getrf(const Batch<Scalar>& A, const Batch<int>& pivots, int* info, const Queue& queue) {
    if constexpr (sizeof...(Larger) > 0) {
        if (A.cols > Shape::order) return launch_getrf<Exchange, Larger...>(A, pivots, info, queue);
    }
    const device::Launch launch{
        .blocks = device::GroupPerMember<Shape::lanes, Shape::threads>::blocks(A.count),
        .threads = Shape::threads,
        .shared_bytes = Exchange<Shape>::shared_bytes};
    device::launch<getrf_kernel<Shape, Exchange<Shape>>>(queue, launch, A, pivots, info);
}

/// Any order up to 32, with one row to a lane.
template <template <class> class Exchange>
void launch_getrf_row_per_lane(const Batch<Scalar>& A, const Batch<int>& pivots, int* info,
                               const Queue& queue) {
    launch_getrf<Exchange, KernelShape<1, 4, 4>, KernelShape<5, 8, 8>, KernelShape<9, 12, 16>,
                 KernelShape<13, 16, 16>, KernelShape<17, 20, 32>, KernelShape<21, 24, 32>,
                 KernelShape<25, 32, 32>>(A, pivots, info, queue);
}

}  // namespace
}  // namespace tephra::z::smallsq
