// Divide and conquer in shared memory, for the diagonal blocks that are called leaves.
//
// A leaf has a thread for each index, and leaves lie side by side across the warps of a block.

#include "runtime/device/arena.hpp"

namespace tephra::z::heev::kernels {
namespace {

constexpr int leaf_threads = 128;

/// The most rows of eigenvectors that a thread works out at once.
constexpr int piece_rows = 8;

/// A leaf's shared memory, in reals. Columns are an odd multiple of 16 bytes apart, as leaves are.
struct LeafRoom {
    int ld;
    int each;

    TEPHRA_HOST_DEVICE LeafRoom(int order, bool vectors)
        : ld(vectors ? round_up(order, piece_rows) | device::per_access<Real> : 0),
          each((ld * order + static_cast<int>(MergeArrays<Real>::room(order))) |
               device::per_access<Real>) {}
};

/// Some neighbouring entries of a column.
template <int Rows>
struct alignas(lesser<std::size_t>(Rows * sizeof(Real), 16)) Piece {
    Real entries[Rows];
};

/// Ends a merge, in place: each piece of rows is read by all threads, and then written.
template <int Rows>
TEPHRA_DEVICE void multiply_pieces(const Merge<Real>& merge, int half, int j, bool there,
                                   Strided<Real, int> Z) {
    const Real factor = there ? merge.factor() : 0;
    TEPHRA_NO_UNROLL
    for (int offset = 0; offset < 2 * half; offset += Rows) {
        const int top = merge.begin + offset;
        const auto piece = [&](int k) { return reinterpret_cast<Piece<Rows>*>(&Z(top, k)); };
        const bool works = there && top < merge.end;
        Piece<Rows> sums{};
        if (works) {
            merge.for_each_entry(merge.block(offset >= half), [&](int k, Real entry) {
                const Piece<Rows> old = *piece(k);
                TEPHRA_UNROLL
                for (int i = 0; i < Rows; ++i) sums.entries[i] += old.entries[i] * entry;
            });
        }
        TEPHRA_UNROLL
        for (int i = 0; i < Rows; ++i) sums.entries[i] *= factor;
        device::sync_block();
        if (works) *piece(j) = sums;
    }
}

/// For blocks of up to `order`, of which this thread's has n indices. Ends with a barrier.
TEPHRA_DEVICE void merge_all(const MergeArrays<Real>& arrays, int order, int n, int j, bool there,
                             Strided<Real, int> Z) {
    TEPHRA_NO_UNROLL
    for (int half = 2; half < order; half *= 2) {
        const Merge<Real> merge(arrays, n, half, j);
        device::sync_block();
        if (there) merge.place_pole();
        device::sync_block();
        if (there) merge.find_root();
        device::sync_block();
        if (there) merge.fit_z();
        device::sync_block();
        if (there) merge.normalise();
        if (Z.column_step == 0) continue;
        if (half == 2) multiply_pieces<2>(merge, half, j, there, Z);
        if (half == 4) multiply_pieces<4>(merge, half, j, there, Z);
        if (half >= piece_rows) multiply_pieces<piece_rows>(merge, half, j, there, Z);
    }
    device::sync_block();
}

/// For a leaf that is the whole matrix. Every thread of the block calls.
TEPHRA_DEVICE void store_results(const TridiagonalArgs& task, Index b,
                                 const MergeArrays<Real>& arrays, int j, bool there,
                                 Strided<Real, int> Z) {
    const int n = task.T.rows;
    int* const sources = reinterpret_cast<int*>(arrays.poles);
    if (there) {
        const int place = arrays.place_of(j, n);
        sources[place] = j;
        task.store_value(b, place, arrays.values[j]);
    }
    device::sync_block();
    if (!there || !task.Z.given()) return;
    const Strided<Scalar> target = task.Z[b];
    const Real mark = task.mark(b);
    const bool by_rows = target.by_rows();
    TEPHRA_UNROLL_BY(4)
    for (int k = 0; k < n; ++k) {
        const int row = by_rows ? k : j;
        const int column = by_rows ? j : k;
        target(row, column) = make_scalar<Scalar>(Z(row, sources[column])) * mark;
    }
}

TEPHRA_KERNEL(leaf_threads)
leaves_kernel(TEPHRA_GRID_CONSTANT const TridiagonalArgs task, int order, int leaves, int per_block,
              Real* merged, Batch<Real> vectors) {
    const int slot = device::thread() / order;
    const int j = device::thread() - slot * order;
    const Index item = device::block() * per_block + slot;
    const Index b = leaves == 1 ? item : item / leaves;
    const int first = static_cast<int>(item - b * leaves) * order;
    const int n = lesser(order, task.T.rows - first);
    const bool there = slot < per_block && b < task.T.count && j < n;

    const LeafRoom room(order, task.Z.given());
    Real* const memory = &device::shared<Real>() + lesser(slot, per_block - 1) * room.each;
    const Strided<Real, int> Z{memory, 1, room.ld};
    const MergeArrays<Real> arrays(Z.from(0, order).data, order);
    if (there) {
        const Matrix<Scalar> T = task.T[b].from(first, first);
        arrays.start(
            j, n, [&](int k) { return real(T(k, k)); },
            [&](int k) {
                return first + k >= 0 && first + k + 1 < task.T.rows ? real(T(k + 1, k)) : 0;
            });
    }
    if (there && task.Z.given()) {
        Z(j - j % 2, j) = arrays.first_row[j];
        Z(j | 1, j) = arrays.last_row[j];
    }
    merge_all(arrays, order, n, j, there, Z);

    if (leaves == 1) return store_results(task, b, arrays, j, there, Z);
    if (!there) return;
    const MergeArrays<Real> whole = task.arrays(merged, b);
    whole.couplings[first + j] = arrays.couplings[j];
    whole.values[first + j] = arrays.values[j];
    whole.first_row[first + j] = arrays.first_row[j];
    whole.last_row[first + j] = arrays.last_row[j];
    if (!task.Z.given()) return;
    const Matrix<Real> block = vectors[b].from(0, first);
    TEPHRA_UNROLL_BY(4)
    for (int k = 0; k < n; ++k) block(j, k) = Z(j, k);
}

}  // namespace

void solve_leaves(const TridiagonalArgs& task, int order, Real* merged, const Batch<Real>& vectors,
                  const Queue& queue) {
    const auto leaves = static_cast<int>(ceil_div(task.T.rows, order));
    const std::size_t bytes = LeafRoom(order, task.Z.given()).each * sizeof(Real);
    const int per_block =
        lesser(leaf_threads / order, static_cast<int>(device::shared_budget(queue, 1) / bytes));
    const device::Launch launch{.blocks = ceil_div(Index{leaves} * task.T.count, per_block),
                                .threads = round_up(per_block * order, device::warp_size),
                                .shared_bytes = per_block * bytes};
    device::launch<leaves_kernel>(queue, launch, task, order, leaves, per_block, merged, vectors);
}

}  // namespace tephra::z::heev::kernels
