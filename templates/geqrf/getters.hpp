// What the tables choose for QR, for callers who ask.

#include "runtime/tuning/getter.hpp"

namespace tephra::z::geqrf {
namespace {

bool fits_registers(int m, int n, const Queue& queue) {
    const Variant way = way_for(m, n, INT_MAX, queue);
    return way == Variant::smallsq || way == Variant::bordered;
}

/// The columns that meet the others together, in a long batch. 0 if they go singly.
int block_width(int m, int n, const Queue& queue) {
    const Variant way = way_for(m, n, INT_MAX, queue);
    if (way != Variant::slabs && way != Variant::blocked) return 0;
    const int rows = std::max(m, 1);
    const auto ask = [&] {
        const int slab =
            kernels::slab_width(rows, std::max(n, 1), occupancy_for(rows, queue), queue);
        return way == Variant::slabs && slab > 0 ? slab
                                                 : BlockReflector::steps_for(rows, INT_MAX, queue);
    };
    return tuning::from_kernels(queue, ask, 0);
}

}  // namespace

/// The columns that magma_zgeqrf_batched takes at a time from a square matrix of m rows: the width
/// of a slab, which follows from the table's geqrf_batched blocks, or the table's stride for the
/// variant blocked. It is 1 for the other variants, and on a CPU.
extern "C" magma_int_t magma_get_zgeqrf_batched_nb(magma_int_t m) {
    return tuning::answer(
        {__func__}, [&](const Queue& queue) { return std::max(block_width(m, m, queue), 1); });
}

/// 1 if magma_zgeqrf_batched applies each reflection to all other columns as soon as it is made,
/// and 0 if it applies them in blocks, by the table's geqrf_batched variant. The size of the batch
/// plays no part.
extern "C" magma_int_t magma_use_zgeqrf_batched_fused_update(magma_int_t m, magma_int_t n,
                                                             magma_int_t batchCount) {
    static_cast<void>(batchCount);
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const int on_host = suits_lapack(m, n, queue) ? 0 : 1;
        const auto ask = [&] { return block_width(m, n, queue) == 0 ? 1 : 0; };
        return tuning::from_kernels(queue, ask, on_host);
    });
}

/// The threads of a block that factors an m x n matrix in shared memory: 32 for each of the table's
/// geqrf_batched warps, which go by m alone.
extern "C" magma_int_t magma_get_zgeqr2_fused_sm_batched_nthreads(magma_int_t m, magma_int_t n) {
    static_cast<void>(n);
    return tuning::answer({__func__},
                          [&](const Queue& queue) { return 32 * warps.number(queue.device, m); });
}

/// The m x n matrices that share a thread block in magma_zgeqrf_batched. That follows from the
/// table's geqrf_batched variant, and is 1 on a CPU.
extern "C" magma_int_t magma_get_zgeqrf_batched_ntcol(magma_int_t m, magma_int_t n) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const auto ask = [&] {
            const int wanted = small_blocks.number(queue.device, std::max({m, n, 1}));
            return small::per_block(std::max(m, 1), std::max(n, 1), wanted, queue);
        };
        return fits_registers(m, n, queue) ? tuning::from_kernels(queue, ask, 1) : 1;
    });
}

}  // namespace tephra::z::geqrf
