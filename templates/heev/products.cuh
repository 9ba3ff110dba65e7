// The product that ends a merge in global memory.
//
// A block takes some columns of the merged block, in the rows of one of its two halves. It works
// out those columns of the merge's own eigenvectors in shared memory, some rows at a time.

#include "templates/device/gemm/on_chip.hpp"

namespace tephra::z::heev::kernels {
namespace {

constexpr int product_warps = 4;
constexpr int product_threads = product_warps * device::warp_size;
constexpr int product_columns = device::warp_size;
constexpr int product_depth = 128;
constexpr int product_pitch = product_columns + 4;

/// `strips` of columns cover a merged block.
TEPHRA_KERNEL(product_threads)
product_kernel(TEPHRA_GRID_CONSTANT const MergeStep step, Batch<Real> source, Batch<Real> target,
               int strips, int merges) {
    const TridiagonalArgs& task = step.task;
    const int n = task.T.rows;
    const Index b = device::block() / (strips * merges);
    const auto strip = static_cast<int>(device::block() - b * strips * merges);
    const int begin = strip / strips * 2 * step.half;
    const int left = begin + strip % strips * product_columns;
    const Merge<Real> merge(
        task.arrays(step.memory, b), n, step.half,
        lesser(left + device::lane(), begin + lesser(2 * step.half, n - begin) - 1));
    const int cols = lesser(product_columns, merge.end - left);
    const bool second = device::block_y() == 1;
    const int from = second ? merge.middle : merge.begin;
    const int order = (second ? merge.end : merge.middle) - from;
    if (cols <= 0) return;

    const Strided<Real, int> S{&device::shared<Real>(), product_pitch, 1};
    const Real factor = merge.factor() * (target.given() ? 1 : task.mark(b));
    TEPHRA_NO_UNROLL
    for (int done = 0; done < order; done += product_depth) {
        const int depth = lesser(product_depth, order - done);
        const int first = depth * device::warp() / product_warps;
        const int last = depth * (device::warp() + 1) / product_warps;
        const int offset = from + done;
        for (int k = first; k < last; ++k) S(k, device::lane()) = 0 * factor;
        merge.for_each_entry({offset + first, offset + last}, [&](int k, Real entry) {
            S(k - offset, device::lane()) = entry * factor;
        });
        device::sync_block();
        const auto add_to = [&](auto& place, Real entry) {
            place =
                make_scalar<std::decay_t<decltype(place)>>(done > 0 ? real(place) + entry : entry);
        };
        const Matrix<Real> merged =
            target.given() ? target[b].from(from - begin, left) : Matrix<Real>{};
        const Strided<Scalar> Z = target.given() ? Strided<Scalar>{} : task.Z[b].from(from, 0);
        const int* const places = step.places + b * n + left;
        device::multiply_on_chip<Real>(order, cols, depth, source[b].from(0, offset), S,
                                       [&](int i, int j, Real entry) {
                                           if (target.given()) return add_to(merged(i, j), entry);
                                           add_to(Z(i, places[j]), entry);
                                       });
        device::sync_block();
    }
}

}  // namespace

void multiply_vectors(const MergeStep& step, const Batch<Real>& source, const Batch<Real>& target,
                      const Queue& queue) {
    const auto strips = static_cast<int>(ceil_div(Index{2} * step.half, product_columns));
    const auto merges = static_cast<int>(ceil_div(step.task.T.rows, Index{2} * step.half));
    const device::Launch launch{
        .blocks = Index{strips} * merges * step.task.T.count,
        .threads = product_threads,
        .blocks_y = 2,
        .shared_bytes = sizeof(Real) * lesser(product_depth, step.half) * product_pitch};
    device::launch<product_kernel>(queue, launch, step, source, target, strips, merges);
}

}  // namespace tephra::z::heev::kernels
