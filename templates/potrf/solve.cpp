// Solves with a Cholesky factor on the device.

//% output interface
#include "generated/potrf.hpp"

namespace tephra::z::potrf {

/// B = (L L^H)^-1 B. Only enqueues.
void solve(View L, int n, Matrix<Scalar> B, int cols, const Queue& queue);

/// The first seven arguments of every routine that solves. A is not read unless it has to be
/// factored or there is something to solve for.
ArgumentList check_system(magma_uplo_t uplo, int n, int nrhs, const Scalar* dA, int ldda,
                          const Scalar* dB, int lddb, bool factors);

}  // namespace tephra::z::potrf

//% output host
#include <optional>

#include "generated/blas_trsm.hpp"
#include "generated/blas_vendor.hpp"
#include "generated/potrf_solve.hpp"
#include "runtime/core/entrywise.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/core/single.hpp"

namespace tephra::z::potrf {

void solve(View L, int n, Matrix<Scalar> B, int cols, const Queue& queue) {
    if (n == 0 || cols == 0) return;

    const Operand<Scalar> sides{batch_of_one(B.data, n, cols, B.ld)};
    const auto task = TrsmArgs::with_cholesky(
        uplo_of(L), {batch_of_one(L.stored.data, n, n, L.stored.ld)}, RightSides::of(sides, sides));
    if (const auto way = trsm::many_blocks_for(task, queue); way != trsm::ManyBlocks::no)
        return trsm::solve_by_many_blocks(task, way, queue);

    // Such a triangle is a sliver of its array, so a tight copy costs little.
    std::optional<Scratch<Scalar>> copy;
    if (L.stored.ld > blas::safe_triangle_ld) {
        const View tight{{copy.emplace(Index{n} * n, queue).data(), n}, L.transposed};
        entrywise(Entries::lower_triangle(n, L.transposed), CopyEntry{tight, L}, queue);
        L = tight;
    }
    constexpr magma_trans_t adjoint = is_complex<Scalar> ? MagmaConjTrans : MagmaTrans;
    blas::solve(uplo_of(L), L.transposed ? adjoint : MagmaNoTrans, n, cols, L.stored, B, queue);
    blas::solve(uplo_of(L), L.transposed ? MagmaNoTrans : adjoint, n, cols, L.stored, B, queue);
}

ArgumentList check_system(magma_uplo_t uplo, int n, int nrhs, const Scalar* dA, int ldda,
                          const Scalar* dB, int lddb, bool factors) {
    ArgumentList check;
    check.triangle(uplo);
    check.size("n", n);
    check.size("nrhs", nrhs);
    check.matrix("dA", dA, n > 0 && (factors || nrhs > 0), "ldda", ldda, n);
    check.matrix("dB", dB, n > 0 && nrhs > 0, "lddb", lddb, n);
    return check;
}

/// Solves A X = B from the output of magma_zpotrf_gpu. Finished on return.
///
/// uplo  The triangle that was factored.
/// dA    The n x n factor, with leading dimension ldda >= max(1, n). Not changed.
/// dB    The n x nrhs right-hand sides, with lddb >= max(1, n). Overwritten by X.
/// info  On the host, and also returned: 0, minus the position of a bad argument, or a MAGMA_ERR
///       code.
extern "C" magma_int_t magma_zpotrs_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,
                                        Scalar* dA, magma_int_t ldda, Scalar* dB, magma_int_t lddb,
                                        magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_system(uplo, n, nrhs, dA, ldda, dB, lddb, false);
        check.pointer("info", info, n > 0 && nrhs > 0);
        solve(as_lower(uplo, dA, ldda), n, {dB, lddb}, nrhs, queue);
        backend().synchronize(queue.stream);
        return 0;
    });
}

/// Solves A X = B: magma_zpotrf_gpu, then magma_zpotrs_gpu, whose arguments these are. If A is not
/// positive definite, B is kept.
extern "C" magma_int_t magma_zposv_gpu(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,
                                       Scalar* dA, magma_int_t ldda, Scalar* dB, magma_int_t lddb,
                                       magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_system(uplo, n, nrhs, dA, ldda, dB, lddb, true);
        check.pointer("info", info, n > 0);
        if (n > 0 && nrhs > 0) blas::prepare(queue);
        const View A = as_lower(uplo, dA, ldda);
        const int failed = factor({A, n, faster_mode(n, queue)}, queue);
        if (failed == 0) solve(A, n, {dB, lddb}, nrhs, queue);
        backend().synchronize(queue.stream);
        return failed;
    });
}

}  // namespace tephra::z::potrf
