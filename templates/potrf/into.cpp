// Cholesky and its solve for operands in either layout, with results in a place of their own.

//% output interface
#include "runtime/core/laid_out.hpp"
#include "runtime/queue.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::potrf_batched {

/// The work of tephra_zpotrf_batched_fused, for a batch that is not empty.
void factor_whole(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                  int* info, const Queue& queue);

struct Factoring {
    decltype(&factor_whole) work;
    bool needs_info = false;
};

/// Checks the arguments of that routine or of one like it, and has the work done.
int call_factoring(const char* routine, Factoring factoring, magma_uplo_t uplo, int n,
                   LaidOut<const Scalar> input, LaidOut<Scalar> output, int* info, int count,
                   magma_queue_t queue);

}  // namespace tephra::z::potrf_batched

//% output host
#include "generated/cpu.hpp"
#include "generated/potrf_batched_solve.hpp"
#include "generated/potrf_into.hpp"
#include "generated/util_moves.hpp"
#include "runtime/batched.hpp"

namespace tephra::z::potrf_batched {
namespace {

PotrfArgs task_for(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                   int* info) {
    const Batch<Scalar>& stored = factors.stored;
    const auto source = StridedBatch<Scalar>::of(A);
    return {stored_triangle(uplo, factors),
            {.common = stored.rows},
            stored.starts(),
            {.common = stored.ld},
            info,
            stored.count,
            uplo == MagmaUpper ? source.transpose() : source};
}

void factor_into(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                 int* info, const Queue& queue) {
    if (factor_by_kernels(task_for(uplo, A, factors, info), queue)) return;
    moves::factor_by_columns(A, factors, uplo, queue,
                             [&](Range members, const Batch<Scalar>& matrices) {
                                 factor(uplo, matrices, info + members.begin, queue);
                             });
}

void solve_into(magma_uplo_t uplo, const Operand<Scalar>& factors, const Operand<Scalar>& B,
                const Operand<Scalar>& X, const Queue& queue) {
    if (solve_on_chip(TrsmArgs::with_cholesky(uplo, factors, RightSides::of(B, X)), queue)) return;
    moves::solve_by_columns(
        factors, uplo, B, X, queue,
        [&](Range /*members*/, const Batch<Scalar>& triangles, const Batch<Scalar>& sides) {
            solve({uplo, triangles, sides}, queue);
        });
}

}  // namespace

void factor_whole(magma_uplo_t uplo, const Operand<Scalar>& A, const Operand<Scalar>& factors,
                  int* info, const Queue& queue) {
    PotrfArgs task = task_for(uplo, A, factors, info);
    task.whole = true;
    bool done = factor_on_chip(task, queue);
    run_step([] {}, [&] { done = host_batches::fuse_cholesky(uplo, A, factors, info, queue); });
    if (done) return;

    std::optional<Scratch<int>> own;
    if (info == nullptr) task.info = own.emplace(task.count, queue).data();
    if (!factor_by_kernels(task, queue)) {
        factor_into(uplo, A, factors, task.info, queue);
        moves::clear_outside(task.uplo, factors.stored, queue);
    }
    moves::mark_failures(factors.stored, task.info, queue);
}

int call_factoring(const char* routine, Factoring factoring, magma_uplo_t uplo, int n,
                   LaidOut<const Scalar> input, LaidOut<Scalar> output, int* info, int count,
                   magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, count, [&](const Queue& q) {
        const bool work = n > 0 && count > 0;
        ArgumentList check(Addressing::strided);
        check.triangle(uplo);
        check.size("n", n);
        const auto A = check.input("dA", input, {n, n, count}, work);
        const auto L = check.output("dL", output, A, work);
        check.pointer("info_array", info, work && factoring.needs_info);
        check.batch_count(count);
        if (!work) return set_info(info, count, 0, q);

        factoring.work(uplo, A, L, info, q);
    });
}

/// magma_zpotrf_batched for operands in either layout. It leaves A as it is, and writes that
/// triangle of dL, which may be dA with the same layout. `uplo` names a triangle of the matrix,
/// however it is stored.
extern "C" magma_int_t tephra_zpotrf_batched_into(magma_uplo_t uplo, magma_int_t n,
                                                  const Scalar* dA, tephra_layout_t layoutA,
                                                  Scalar* dL, tephra_layout_t layoutL,
                                                  magma_int_t* info_array, magma_int_t batchCount,
                                                  magma_queue_t queue) {
    return call_factoring(__func__, {.work = factor_into, .needs_info = true}, uplo, n,
                          {dA, layoutA}, {dL, layoutL}, info_array, batchCount, queue);
}

/// tephra_zpotrf_batched_into, but it writes all of dL, as array libraries return it: zeros in the
/// other triangle, and NaN throughout a member that is not positive definite. info_array may be
/// NULL.
extern "C" magma_int_t tephra_zpotrf_batched_fused(magma_uplo_t uplo, magma_int_t n,
                                                   const Scalar* dA, tephra_layout_t layoutA,
                                                   Scalar* dL, tephra_layout_t layoutL,
                                                   magma_int_t* info_array, magma_int_t batchCount,
                                                   magma_queue_t queue) {
    return call_factoring(__func__, {factor_whole}, uplo, n, {dA, layoutA}, {dL, layoutL},
                          info_array, batchCount, queue);
}

/// magma_zpotrs_batched for operands in either layout. It leaves B as it is, and writes dX, which
/// may be dB with the same layout.
extern "C" magma_int_t tephra_zpotrs_batched_into(magma_uplo_t uplo, magma_int_t n,
                                                  magma_int_t nrhs, const Scalar* dL,
                                                  tephra_layout_t layoutL, const Scalar* dB,
                                                  tephra_layout_t layoutB, Scalar* dX,
                                                  tephra_layout_t layoutX, magma_int_t batchCount,
                                                  magma_queue_t queue) {
    return guarded({__func__}, queue, [&](const Queue& q) {
        const bool work = n > 0 && nrhs > 0 && batchCount > 0;
        ArgumentList check(Addressing::strided);
        check.triangle(uplo);
        check.size("n", n);
        check.size("nrhs", nrhs);
        const auto L = check.input("dL", LaidOut{dL, layoutL}, {n, n, batchCount}, work);
        const auto B = check.input("dB", LaidOut{dB, layoutB}, {n, nrhs, batchCount}, work);
        const auto X = check.output("dX", LaidOut{dX, layoutX}, B, work);
        check.batch_count(batchCount);
        if (work) solve_into(uplo, L, B, X, q);
    });
}

}  // namespace tephra::z::potrf_batched
