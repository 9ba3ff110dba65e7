// The public functions.

namespace tephra::z::getrf {

/// tephra_zgetrf_batched_strided for operands in either layout. It leaves A as it is, and writes
/// dLU, which may be dA with the same layout. The pivots and the bits of the factors do not depend
/// on the layouts.
extern "C" magma_int_t tephra_zgetrf_batched_into(magma_int_t m, magma_int_t n, const Scalar* dA,
                                                  tephra_layout_t layoutA, Scalar* dLU,
                                                  tephra_layout_t layoutLU, magma_int_t* ipiv,
                                                  int64_t stride_piv, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const Batch<int> pivots = vectors(spaced(ipiv, stride_piv), std::min(m, n), batchCount);
        const bool work = m > 0 && n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("m", m);
        check.size("n", n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {m, n, batchCount}, work);
        const auto LU = check.output("dLU", LaidOut{dLU, layoutLU}, A, work);
        check.output("ipiv", nullptr, pivots, work);
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        factor_into(A, LU, pivots, info_array, q);
    });
}

/// tephra_zgetrs_batched_strided for operands in either layout. It leaves B as it is, and writes
/// dX, which may be dB with the same layout.
extern "C" magma_int_t tephra_zgetrs_batched_into(magma_trans_t trans, magma_int_t n,
                                                  magma_int_t nrhs, const Scalar* dLU,
                                                  tephra_layout_t layoutLU,
                                                  const magma_int_t* dipiv, int64_t stride_piv,
                                                  const Scalar* dB, tephra_layout_t layoutB,
                                                  Scalar* dX, tephra_layout_t layoutX,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return guarded({__func__}, queue, [&](const Queue& q) {
        Pivots pivots(vectors(spaced(dipiv, stride_piv), n, batchCount));
        const bool work = n > 0 && nrhs > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.transpose("trans", trans);
        check.size("n", n);
        check.size("nrhs", nrhs);
        const auto LU = check.input("dLU", LaidOut{dLU, layoutLU}, {n, n, batchCount}, work);
        const int pivots_position = check.position();
        check.input("dipiv", nullptr, pivots, work);
        const auto B = check.input("dB", LaidOut{dB, layoutB}, {n, nrhs, batchCount}, work);
        const auto X = check.output("dX", LaidOut{dX, layoutX}, B, work);
        check.batch_count(batchCount);
        if (!work) return;

        pivots.check = PivotCheck::of(pivots_position, q);
        solve_into(trans, LU, pivots, B, X, q);
    });
}

/// Solves A X = B for each member of a batch, by LU with partial pivoting, and keeps no factors.
/// Only enqueues.
///
/// dA          The n x n matrices, in either layout. Not changed.
/// dB          The n x nrhs right-hand sides. Not changed, unless dX is dB with the same layout.
/// dX          For the solutions. That of a singular matrix is NaN.
/// info_array  As in magma_zgetrf_batched. May be NULL.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zgesv_batched_fused(magma_int_t n, magma_int_t nrhs, const Scalar* dA,
                                                  tephra_layout_t layoutA, const Scalar* dB,
                                                  tephra_layout_t layoutB, Scalar* dX,
                                                  tephra_layout_t layoutX, magma_int_t* info_array,
                                                  magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("n", n);
        check.size("nrhs", nrhs);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {n, n, batchCount}, work);
        const auto B =
            check.input("dB", LaidOut{dB, layoutB}, {n, nrhs, batchCount}, work && nrhs > 0);
        const auto X = check.output("dX", LaidOut{dX, layoutX}, B, work && nrhs > 0);
        check.next();  // info_array
        check.batch_count(batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        solve_fused(A, B, X, info_array, q);
    });
}

/// Inverts each matrix of a batch, as tephra_zgesv_batched_fused solves with it. dinvA may be dA
/// with the same layout.
extern "C" magma_int_t tephra_zgetri_batched_fused(magma_int_t n, const Scalar* dA,
                                                   tephra_layout_t layoutA, Scalar* dinvA,
                                                   tephra_layout_t layout_inv,
                                                   magma_int_t* info_array, magma_int_t batchCount,
                                                   magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("n", n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {n, n, batchCount}, work);
        const auto X = check.output("dinvA", LaidOut{dinvA, layout_inv}, A, work);
        check.next();  // info_array
        check.batch_count(batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        invert_fused(A, X, info_array, q);
    });
}

/// The determinant of each matrix of a batch, in the form of tephra_zgedet_batched. A and
/// info_array are as in tephra_zgesv_batched_fused.
extern "C" magma_int_t tephra_zgedet_batched_fused(magma_int_t n, const Scalar* dA,
                                                   tephra_layout_t layoutA, Scalar* dsign,
                                                   Real* dlogdet, magma_int_t* info_array,
                                                   magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool has_entries = n > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.size("n", n);
        const auto A = check.input("dA", LaidOut{dA, layoutA}, {n, n, batchCount}, has_entries);
        check.pointer("dsign", dsign, batchCount > 0);
        check.pointer("dlogdet", dlogdet, batchCount > 0);
        check.next();  // info_array
        check.batch_count(batchCount);

        multiply_pivots(A, {dsign, dlogdet}, info_array, q);
    });
}

}  // namespace tephra::z::getrf
