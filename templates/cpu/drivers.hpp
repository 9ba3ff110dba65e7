// Chooses the way and the instruction set.

namespace tephra::z::host_batches {
namespace {

/// It has no work in a build without vector code.
template <class Task>
Plan<Task> plan_for([[maybe_unused]] cpu::InstructionSet set, [[maybe_unused]] const Task& task,
                    [[maybe_unused]] Variant variant) {
#ifdef TEPHRA_HAVE_WIDE_VECTORS
    if (set == cpu::InstructionSet::avx512) return avx512::plan(task, variant);
    if (set == cpu::InstructionSet::avx2) return avx2::plan(task, variant);
#endif
#ifdef TEPHRA_HAVE_VECTORS
    return baseline::plan(task, variant);
#else
    return {};
#endif
}

/// For the matrices A, and `nrhs` right-hand sides.
template <class Task>
bool run(const Task& task, const tuning::Parameter& parameter, const Batch<Scalar>& A, int nrhs,
         const Queue& queue) {
    const int size = std::max(A.rows, A.cols);
    const auto variant = static_cast<Variant>(parameter.choice(queue.device, size));
    Plan<Task> plan{};
    if (variant != Variant::steps &&
        A.count > max_batch.number(queue.device, std::max(size, nrhs))) {
        const auto allowed =
            static_cast<cpu::InstructionSet>(instructions.choice(queue.device, size));
        const auto widest = std::max(allowed, cpu::widest_instruction_set());
        instructions.took(widest);
        plan = plan_for(widest, task, variant);
    }
    if (plan.work == nullptr) {
        parameter.took(Variant::steps);
        return false;
    }
    cpu::for_each_share(A.count, plan.group, plan.bytes, queue,
                        [&](Share share) { plan.work(task, share); });
    return true;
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
