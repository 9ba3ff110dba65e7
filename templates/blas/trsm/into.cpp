// trsm for operands in either layout, with the solutions in a place of their own.

#include "generated/blas_trsm.hpp"
#include "generated/util_moves.hpp"
#include "runtime/tuning/getter.hpp"

namespace tephra::z::trsm {
namespace {

void solve_into(const Request& options, const Operand<Scalar>& A, const Operand<Scalar>& B,
                const Operand<Scalar>& X, const Queue& queue) {
    const auto in_place = [&](Range /*members*/, const Batch<Scalar>& triangles,
                              const Batch<Scalar>& sides) {
        Request request = options;
        request.A = triangles.starts();
        request.lda = triangles.ld;
        request.B = sides.starts();
        request.ldb = sides.ld;
        request.count = sides.count;
        solve(request, queue);
    };
    if (options.alpha == Scalar{}) {
        const Batch<Scalar>& zeros = X.stored;
        return solve({MagmaLeft,
                      MagmaLower,
                      MagmaNoTrans,
                      MagmaUnit,
                      zeros.rows,
                      zeros.cols,
                      Scalar{},
                      {},
                      zeros.rows,
                      zeros.starts(),
                      zeros.ld,
                      zeros.count},
                     queue);
    }
    const TrsmArgs task = options.systems(StridedBatch<Scalar>::of(A), RightSides::of(B, X));
    if (const ManyBlocks way = many_blocks_for(task, queue); way != ManyBlocks::no)
        return solve_by_many_blocks(task, way, queue);
    const bool vendors = suits_the_vendor(task, queue);
    const bool halves = task.n > leaf_for(task, queue);
    // gemv adds in an order that depends on the layout.
    if (tuning::is_for_cpu(queue) || (halves && (vendors || task.cols == 1)))
        return moves::solve_by_columns(A, options.uplo, B, X, queue, in_place);
    if (!vendors) return solve_without_vendor(task, queue);
    variant.took(Variant::vendor);
    solve_leaf(task, warps.number(queue.device, task.n), queue);
}

}  // namespace

/// tephra_ztrsm_batched_strided for operands in either layout. It leaves B as it is, and writes dX,
/// which may be dB with the same layout.
extern "C" magma_int_t tephra_ztrsm_batched_into(magma_side_t side, magma_uplo_t uplo,
                                                 magma_trans_t trans, magma_diag_t diag,
                                                 magma_int_t m, magma_int_t n, Scalar alpha,
                                                 const Scalar* dA, tephra_layout_t layoutA,
                                                 const Scalar* dB, tephra_layout_t layoutB,
                                                 Scalar* dX, tephra_layout_t layoutX,
                                                 magma_int_t batchCount, magma_queue_t queue) {
    return guarded({__func__}, queue, [&](const Queue& q) {
        const Request options{side, uplo, trans, diag, m, n, alpha, {}, 1, {}, 1, batchCount};
        const bool work = m > 0 && n > 0 && batchCount > 0;
        const bool reads = work && alpha != Scalar{};
        ArgumentList check(Addressing::strided);
        options.check_options(check);
        const auto A = check.input("dA", LaidOut{dA, layoutA},
                                   {options.order(), options.order(), batchCount}, reads);
        const auto B = check.input("dB", LaidOut{dB, layoutB}, {m, n, batchCount}, reads);
        const auto X = check.output("dX", LaidOut{dX, layoutX}, B, work);
        check.batch_count(batchCount);
        if (work) solve_into(options, A, B, X, q);
    });
}

}  // namespace tephra::z::trsm
