// The product that ends a merge in global memory.
//
// A block takes some columns of the merged block, in the rows of one of its two halves. It works
// out those columns of the merge's own vectors in shared memory, some rows at a time.

#include "templates/device/gemm/on_chip.hpp"

namespace tephra::z::merges {
namespace {

constexpr int product_warps = 4;
constexpr int product_threads = product_warps * device::warp_size;
constexpr int product_columns = device::warp_size;
constexpr int product_depth = 128;
constexpr int product_pitch = product_columns + 4;

/// `strips` of columns cover a merged block, and `merges` of those a matrix.
template <bool Singular>
TEPHRA_KERNEL(product_threads)
product_kernel(TEPHRA_GRID_CONSTANT const MergeStep<Singular> step, VectorSide side,
               Batch<Real> source, Batch<Real> target, int strips, int merges) {
    const int n = step.task.order();
    const Index b = device::block() / strips / merges;
    const auto strip = static_cast<int>(device::block() - b * strips * merges);
    const int begin = strip / strips * 2 * step.half;
    const int left = begin + strip % strips * product_columns;
    const int cols = lesser(product_columns, begin + lesser(2 * step.half, n - begin) - left);
    if (cols <= 0) return;
    const Merge<Real, Singular> merge = step.merge(b, left + lesser(device::lane(), cols - 1));
    const auto [top, bottom] = merge.block(device::block_y() == 1);

    const bool is_last = !target.given();
    const Matrix<Real> merged = is_last ? Matrix<Real>{} : target[b].from(top - begin, left);
    const Strided<Scalar> Z = is_last ? step.task.vectors(side)[b].from(top, 0) : Strided<Scalar>{};
    const int* const places = step.space.places + b * n + left;
    const Real mark = is_last ? nan_if_failed<Real>(step.task.info[b]) : 1;
    const Real factor = merge.factor(side);
    const Strided<Real, int> S{&device::shared<Real>(), product_pitch, 1};
    TEPHRA_NO_UNROLL
    for (int done = top; done < bottom; done += product_depth) {
        const int depth = lesser(product_depth, bottom - done);
        const Range own{done + depth * device::warp() / product_warps,
                        done + depth * (device::warp() + 1) / product_warps};
        for (int k = own.begin; k < own.end; ++k) S(k - done, device::lane()) = 0;
        merge.for_each_entry(
            side, own, [&](int k, Real entry) { S(k - done, device::lane()) = entry * factor; });
        device::sync_block();
        const auto add = [&](int i, int j, Real entry) {
            if (is_last) {
                Scalar& place = Z(i, places[j]);
                place = make_scalar<Scalar>(done > top ? real(place) + entry : entry) * mark;
            } else {
                merged(i, j) = done > top ? merged(i, j) + entry : entry;
            }
        };
        device::multiply_on_chip<Real>(bottom - top, cols, depth, source[b].from(0, done), S, add);
        device::sync_block();
    }
}

}  // namespace

template <bool Singular>
void Kernels<Singular>::multiply(const MergeStep<Singular>& step, VectorSide side,
                                 const Batch<Real>& source, const Batch<Real>& target,
                                 const Queue& queue) {
    const auto strips = static_cast<int>(ceil_div(Index{2} * step.half, product_columns));
    const auto merges = static_cast<int>(ceil_div(step.task.order(), Index{2} * step.half));
    const device::Launch launch{
        .blocks = Index{strips} * merges * step.task.count(),
        .threads = product_threads,
        .blocks_y = 2,
        .shared_bytes = sizeof(Real) * lesser(product_depth, step.half) * product_pitch};
    device::launch<product_kernel<Singular>>(queue, launch, step, side, source, target, strips,
                                             merges);
}

}  // namespace tephra::z::merges
