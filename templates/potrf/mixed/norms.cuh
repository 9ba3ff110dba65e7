// Norms, summed in a fixed order.

namespace tephra::zc::posv::kernels {
namespace {

using device::warp_size;

constexpr int warps = 32;
constexpr int threads = warps * warp_size;

/// Every lane gets the warp's.
TEPHRA_DEVICE Norms over_warp(Norms mine) {
    TEPHRA_UNROLL
    for (int mask = warp_size / 2; mask > 0; mask /= 2)
        mine.include(device::shuffle_xor(mine, mask));
    return mine;
}

struct ColumnStorage {
    Norms by_warp[warps];
};

/// A block takes a column.
TEPHRA_KERNEL(threads)
column_norms_kernel(Matrix<Scalar> X, int rows, Norms* norms) {
    auto& shared = device::shared<ColumnStorage>();
    Norms mine{};
    for (Index i = device::thread(); i < rows; i += threads) {
        const Real size = abs1(X(i, device::block()));
        mine.include({size, size});
    }
    mine = over_warp(mine);
    if (device::lane() == 0) shared.by_warp[device::thread() / warp_size] = mine;
    device::sync_block();
    if (device::thread() != 0) return;
    for (int warp = 1; warp < warps; ++warp) mine.include(shared.by_warp[warp]);
    norms[device::block()] = mine;
}

struct RowStorage {
    Real in_stored_row[warps][warp_size];
    Real in_stored_column[warp_size];
};

/// A block takes 32 rows. Each lies partly in a stored row, which a lane of every warp reads, and
/// partly in a stored column, which one warp reads. So neighbouring lanes always read neighbours.
TEPHRA_KERNEL(threads)
row_sums_kernel(Oriented<LowScalar> A, int n, Real* sums) {
    auto& shared = device::shared<RowStorage>();
    const int own_warp = device::warp();
    const int lane = device::lane();
    const Index first = device::block() * warp_size;

    // Sums row i from its entry `start` on, left of the diagonal and on it, or right of it.
    const auto partial_sum = [&](Index i, bool left, int start, int step) {
        Real sum = 0;
        const Index end = left ? i + 1 : n;
        TEPHRA_UNROLL_BY(4)
        for (Index j = left ? start : first + start; j < end && i < n; j += step)
            sum += left || j > i ? size_of_entry(A, i, j) : 0;
        return sum;
    };
    shared.in_stored_row[own_warp][lane] =
        partial_sum(first + lane, !A.transposed, own_warp, warps);
    for (int row = own_warp; row < warp_size; row += warps) {
        const Norms all = over_warp({0, partial_sum(first + row, A.transposed, lane, warp_size)});
        if (lane == 0) shared.in_stored_column[row] = all.sum;
    }
    device::sync_block();
    if (own_warp != 0 || first + lane >= n) return;
    Real sum = shared.in_stored_column[lane];
    for (const auto& part : shared.in_stored_row) sum += part[lane];
    sums[first + lane] = sum;
}

}  // namespace

void column_norms(Matrix<Scalar> X, int rows, int cols, Norms* norms, const Queue& queue) {
    device::launch<column_norms_kernel>(queue, {cols, threads, 1, sizeof(ColumnStorage)}, X, rows,
                                        norms);
}

void row_sums(Oriented<LowScalar> A, int n, Real* sums, const Queue& queue) {
    device::launch<row_sums_kernel>(queue, {ceil_div(n, warp_size), threads, 1, sizeof(RowStorage)},
                                    A, n, sums);
}

}  // namespace tephra::zc::posv::kernels
