// The tasks of LU and Cholesky.

namespace tephra::z::host_batches {
namespace {

/// For the matrices A, and `nrhs` right-hand sides.
template <class Task>
bool run(const Task& task, const tuning::Parameter& parameter, const Batch<Scalar>& A, int nrhs,
         const Queue& queue) {
    const int order = std::max(A.rows, A.cols);
    return dispatch(task, parameter, {order, std::max(order, nrhs), A.count}, queue);
}

SolveArgs solving_with(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B,
                       Skip skip) {
    const bool conjugated = is_complex<Scalar> && LU.trans == MagmaConjTrans;
    const Sweep L{LU.transposed(), Diagonal::ones, conjugated};
    const Sweep U{LU.transposed(), Diagonal::general, conjugated};
    return {LU.stored, MagmaFull, pivots, B, LU.transposed() ? U : L, LU.transposed() ? L : U,
            skip};
}

bool takes_lanes(const tuning::Parameter& parameter, int n, const Queue& queue) {
    return static_cast<Variant>(parameter.choice(queue.device, n)) == Variant::lanes;
}

}  // namespace

bool factor_lu(const lu::GetrfArgs<Scalar>& task, const Queue& queue) {
    const auto* const tolerances = task.tolerances;
    const bool raises_pivots =
        tolerances != nullptr && (tolerances->each != nullptr || tolerances->common > 0);
    if (raises_pivots || task.first != 0) return false;
    const Batch<Scalar>& A = task.A;
    const Batch<Scalar> b = task.solves() ? vectors(task.b, A.rows, A.count) : Batch<Scalar>{};
    return run(GesvArgs{task, solving_with({A}, task.pivots, b, Skip{task.info})}, getrf_variant, A,
               b.cols, queue);
}

bool solve_lu(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B, Skip skip,
              const Queue& queue) {
    return run(solving_with(LU, pivots, B, skip), getrs_variant, LU.stored, B.cols, queue);
}

bool factor_cholesky(magma_uplo_t uplo, const Batch<Scalar>& A, int* info, const Queue& queue) {
    return run(Cholesky{A, uplo, info}, potrf_variant, A, 0, queue);
}

bool solve_cholesky(magma_uplo_t uplo, const Batch<Scalar>& factors, const Batch<Scalar>& B,
                    Skip skip, const Queue& queue) {
    const Sweep factor{false, Diagonal::real, false};
    const Sweep adjoint{true, Diagonal::real, is_complex<Scalar>};
    const bool lower = uplo == MagmaLower;
    return run(SolveArgs{factors, uplo, lu::no_pivots, B, lower ? factor : adjoint,
                         lower ? adjoint : factor, skip},
               potrs_variant, factors, B.cols, queue);
}

bool fuse_lu(const Operand<Scalar>& A, const lu::Fused<Scalar>& fused, int* info,
             const Queue& queue) {
    return takes_lanes(getrf_variant, A.rows(), queue) &&
           run(FusedLu{A, fused, info}, getrf_variant, A.stored, fused.nrhs, queue);
}

bool fuse_cholesky(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                   int* info, const Queue& queue) {
    const FusedCholesky task{A.stored, stored_triangle(uplo, A), factors.stored,
                             stored_triangle(uplo, factors), info};
    return takes_lanes(potrf_variant, A.rows(), queue) &&
           run(task, potrf_variant, A.stored, 0, queue);
}

}  // namespace tephra::z::host_batches
