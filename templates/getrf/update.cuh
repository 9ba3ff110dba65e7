// C -= op(A) B. One block takes each 32 x 32 tile of C, and walks along the inner dimension with
// slices of A and B in shared memory. Its threads stand 8 x 8, and each holds every eighth entry of
// every eighth column.

#include "runtime/device/device.hpp"

namespace tephra::z::getrf::kernels {
namespace {

constexpr int tile = 32;
constexpr int slice = 16;
constexpr int side = 8;
constexpr int update_threads = side * side;
constexpr int held = tile / side;

/// Indexed by the inner dimension first. The odd length keeps both orders of filling off one bank.
using Slice = Scalar[slice][tile + 1];

struct UpdateStorage {
    Slice a;
    Slice b;
};

/// Sets target[k][i] = entry(i, k), or zero from the limits on. Neighbouring threads take
/// neighbouring i or neighbouring k, whichever are neighbours in memory.
template <class Entry>
TEPHRA_DEVICE void load_slice(Slice& target, bool k_is_contiguous, Index i_limit, Index k_limit,
                              Entry entry) {
    TEPHRA_UNROLL
    for (int start = 0; start < tile * slice; start += update_threads) {
        const int item = start + device::thread();
        const int i = k_is_contiguous ? item / slice : item % tile;
        const int k = k_is_contiguous ? item % slice : item / tile;
        target[k][i] = i < i_limit && k < k_limit ? entry(i, k) : Scalar{};
    }
}

/// This thread's entries of a tile.
struct Accumulators {
    int row = device::thread() % side;
    int column = device::thread() / side;
    Scalar entries[held][held] = {};

    /// Calls visit(entry, i, j) for each, with its place in the tile.
    template <class Visit>
    TEPHRA_DEVICE void for_each(Visit visit) {
        TEPHRA_UNROLL
        for (int j = 0; j < held; ++j) {
            TEPHRA_UNROLL
            for (int i = 0; i < held; ++i) visit(entries[j][i], row + i * side, column + j * side);
        }
    }
};

/// Without a limit the compiler loads a whole slice into registers.
constexpr int update_registers = sizeof(Accumulators) / 4 * 3 / 2 + 64;

TEPHRA_KERNEL(update_threads, device::blocks_that_fit(update_threads, update_registers))
update_kernel(Operand<Scalar> A, Batch<Scalar> B, Batch<Scalar> C, Skip skip) {
    const Index member = device::block();
    if (skip(member)) return;
    auto& shared = device::shared<UpdateStorage>();
    const Matrix<Scalar> a = A.stored[member];
    const Matrix<Scalar> b = B[member];
    const Matrix<Scalar> c = C[member];
    const Index tile_rows = ceil_div(C.rows, tile);
    const Index tiles = tile_rows * ceil_div(C.cols, tile);

    for (Index item = device::block_y(); item < tiles; item += device::block_count_y()) {
        const Index i0 = item % tile_rows * tile;
        const Index j0 = item / tile_rows * tile;
        const auto inside = [&](int i, int j) { return i0 + i < C.rows && j0 + j < C.cols; };

        Accumulators mine;
        mine.for_each([&](Scalar& entry, int i, int j) {
            if (inside(i, j)) entry = c(i0 + i, j0 + j);
        });
        for (Index k0 = 0; k0 < B.rows; k0 += slice) {
            device::sync_block();
            load_slice(shared.a, A.transposed(), C.rows - i0, B.rows - k0,
                       [&](int i, int k) { return A.entry(a, i0 + i, k0 + k); });
            load_slice(shared.b, true, C.cols - j0, B.rows - k0,
                       [&](int j, int k) { return b(k0 + k, j0 + j); });
            device::sync_block();
            TEPHRA_UNROLL
            for (int k = 0; k < slice; ++k) {
                mine.for_each([&](Scalar& entry, int i, int j) {
                    entry = subtract_product(entry, shared.a[k][i], shared.b[k][j]);
                });
            }
        }
        mine.for_each([&](const Scalar& entry, int i, int j) {
            if (inside(i, j)) c(i0 + i, j0 + j) = entry;
        });
    }
}

}  // namespace

void update(const Operand<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C, Skip skip,
            const Queue& queue) {
    const device::Launch launch{
        .blocks = C.count,
        .threads = update_threads,
        .blocks_y = device::blocks_y_for(ceil_div(C.rows, tile) * ceil_div(C.cols, tile)),
        .shared_bytes = sizeof(UpdateStorage)};
    device::launch<update_kernel>(queue, launch, A, B, C, skip);
}

}  // namespace tephra::z::getrf::kernels
