// Solves with a batch of Cholesky factors.
//
// With a lower triangle, A = L conj(L^T). An upper one shows as L = U^T, and A = conj(L) L^T. A
// solve with a conjugated matrix conjugates its right-hand side and its solution instead. So both
// are a solve with L and one with L^T, and have one conjugation between those and one at an end.

//% output interface "kernels"
#include "generated/potrf_batched_kernels.hpp"

namespace tephra::z::potrf_batched {

struct PotrsArgs {
    magma_uplo_t uplo;
    Batch<Scalar> factors;
    Batch<Scalar> B;
    Skip skip{};

    [[nodiscard]] TEPHRA_HOST_DEVICE Oriented<Scalar> L(Index b) const {
        return {factors[b], uplo == MagmaUpper};
    }

    // An entry of B on its way in, and one of the solution on its way out.

    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar entering(Scalar entry) const {
        return uplo == MagmaUpper ? conj(entry) : entry;
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar leaving(Scalar entry) const {
        return uplo == MagmaUpper ? entry : conj(entry);
    }
};

namespace kernels {

void solve_in_registers(const PotrsArgs& task, const Queue& queue);

/// False if shared memory holds not even one column.
bool solve_in_shared(const PotrsArgs& task, int warps, const Queue& queue);

void solve_in_place(const PotrsArgs& task, int warps, const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::potrf_batched

//% output interface
#include "generated/potrf_batched.hpp"
#include "generated/potrf_batched_solve_kernels.hpp"

namespace tephra::z::potrf_batched {

/// By n times nrhs, up to order 32: whether the factor is in registers, or B in shared memory.
/// in_place takes what shared memory cannot.
enum class SolveVariant { shared, registers, in_place };
inline constexpr std::array<std::string_view, 3> solve_variants{"shared", "registers", "in_place"};
inline constinit tuning::Parameter solve_variant({"potrs_batched", precision, "variant",
                                                  solve_variants});

/// By n: the warps of a block that has a matrix to itself.
inline constexpr std::array<std::string_view, 5> warp_counts{"4", "1", "2", "8", "16"};
inline constinit tuning::Parameter solve_warps({"potrs_batched", precision, "warps", warp_counts});

}  // namespace tephra::z::potrf_batched

//% output kernels "solves"
#include "generated/potrf_batched_solve_kernels.hpp"

//% include "potrf/batched_solve/registers.cuh"
//% include "potrf/batched_solve/blocks.cuh"

//% output host
#include "generated/cpu.hpp"
#include "generated/potrf_batched_solve.hpp"
#include "generated/potrf_solve.hpp"
#include "runtime/batched.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::potrf_batched {
namespace {

void substitute_on_host(const PotrsArgs& task, Oriented<Scalar> L, Scalar* x) {
    const int n = task.B.rows;
    for (int i = 0; i < n; ++i) x[i] = task.entering(x[i]);
    for (int k = 0; k < n; ++k) {
        x[k] /= real(L(k, k));
        for (int i = k + 1; i < n; ++i) x[i] = subtract_product(x[i], L(i, k), x[k]);
    }
    for (int k = n - 1; k >= 0; --k) {
        x[k] = conj(x[k]);
        for (int i = k + 1; i < n; ++i) x[k] = subtract_product(x[k], L(i, k), x[i]);
        x[k] /= real(L(k, k));
    }
    for (int i = 0; i < n; ++i) x[i] = task.leaving(x[i]);
}

void solve_on_host(const PotrsArgs& task, const Queue& queue) {
    const Batch<Scalar>& B = task.B;
    if (host_batches::solve_cholesky(task.uplo, task.factors, B, task.skip, queue)) return;
    const bool without_blas = B.cols == 1 || B.rows <= small.number(queue.device, 1);
    const auto by_loops = [&](Index b) {
        for (int j = 0; j < B.cols && !task.skip(b); ++j)
            substitute_on_host(task, task.L(b), &B[b](0, j));
    };
    const auto by_blas = [&](Index b) {
        if (!task.skip(b)) potrf::solve(task.L(b), B.rows, B[b], B.cols, queue);
    };
    for_each_member(B.count, [&](Index) { return without_blas; }, by_loops, by_blas);
}

[[maybe_unused]] void solve_on_device(const PotrsArgs& task, const Queue& queue) {
    const Batch<Scalar>& B = task.B;
    const auto entries = static_cast<int>(std::min<Index>(Index{B.rows} * B.cols, INT_MAX));
    const auto chosen = static_cast<SolveVariant>(solve_variant.choice(queue.device, entries));
    if (chosen == SolveVariant::registers && B.rows <= kernels::largest_in_registers) {
        solve_variant.took(chosen);
        return kernels::solve_in_registers(task, queue);
    }
    const int warp_count = solve_warps.number(queue.device, B.rows);
    if (chosen != SolveVariant::in_place && kernels::solve_in_shared(task, warp_count, queue))
        return solve_variant.took(SolveVariant::shared);
    solve_variant.took(SolveVariant::in_place);
    kernels::solve_in_place(task, warp_count, queue);
}

void solve(const PotrsArgs& task, const Queue& queue) {
    if (task.B.empty()) return;
    run_step([&] { solve_on_device(task, queue); }, [&] { solve_on_host(task, queue); });
}

/// The arguments that both routines start with.
ArgumentList check_systems(Addressing addressing, const PotrsArgs& task, bool factors) {
    const Batch<Scalar>& B = task.B;
    const bool matrices = B.rows > 0 && B.count > 0;
    ArgumentList check(addressing);
    check.triangle(task.uplo);
    check.size("n", B.rows);
    check.size("nrhs", B.cols);
    if (factors) {
        check.output("dA", "ldda", task.factors, matrices);
    } else {
        check.input("dA", "ldda", task.factors, matrices && B.cols > 0);
    }
    check.output("dB", "lddb", B, matrices && B.cols > 0);
    return check;
}

int call_potrs(const char* routine, Addressing addressing, const PotrsArgs& task,
               magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        check_systems(addressing, task, /*factors=*/false).batch_count(task.B.count);
        solve(task, q);
    });
}

int call_posv(const char* routine, Addressing addressing, PotrsArgs task, int* info,
              magma_queue_t queue) {
    const Batch<Scalar>& A = task.factors;
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        ArgumentList check = check_systems(addressing, task, /*factors=*/true);
        check.info("dinfo_array", info, A.rows > 0 && A.count > 0);
        check.batch_count(A.count);
        factor(task.uplo, A, info, q);
        task.skip = {info};
        solve(task, q);
    });
}

}  // namespace

/// Solves A X = B for each member of a batch, from the output of magma_zpotrf_batched. Only
/// enqueues.
///
/// uplo      The triangle that was factored.
/// dA_array  The n x n factors, with leading dimension ldda >= max(1, n). Not changed.
/// dB_array  The n x nrhs right-hand sides, with lddb >= max(1, n). Overwritten by X.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t magma_zpotrs_batched(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,
                                            Scalar** dA_array, magma_int_t ldda, Scalar** dB_array,
                                            magma_int_t lddb, magma_int_t batchCount,
                                            magma_queue_t queue) {
    return call_potrs(
        __func__, Addressing::pointers,
        {uplo, {dA_array, n, n, ldda, batchCount}, {dB_array, n, nrhs, lddb, batchCount}}, queue);
}

/// magma_zpotrf_batched and then magma_zpotrs_batched, whose arguments these are. A member that is
/// not positive definite keeps its B.
extern "C" magma_int_t magma_zposv_batched(magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs,
                                           Scalar** dA_array, magma_int_t ldda, Scalar** dB_array,
                                           magma_int_t lddb, magma_int_t* dinfo_array,
                                           magma_int_t batchCount, magma_queue_t queue) {
    return call_posv(
        __func__, Addressing::pointers,
        {uplo, {dA_array, n, n, ldda, batchCount}, {dB_array, n, nrhs, lddb, batchCount}},
        dinfo_array, queue);
}

/// magma_zpotrs_batched for a strided batch. With a strideA of 0, all members have the same factor.
extern "C" magma_int_t tephra_zpotrs_batched_strided(magma_uplo_t uplo, magma_int_t n,
                                                     magma_int_t nrhs, const Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA, Scalar* dB,
                                                     magma_int_t lddb, int64_t strideB,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call_potrs(__func__, Addressing::strided,
                      {uplo,
                       {spaced(dA, strideA), n, n, ldda, batchCount},
                       {spaced(dB, strideB), n, nrhs, lddb, batchCount}},
                      queue);
}

/// magma_zposv_batched for a strided batch.
extern "C" magma_int_t tephra_zposv_batched_strided(magma_uplo_t uplo, magma_int_t n,
                                                    magma_int_t nrhs, Scalar* dA, magma_int_t ldda,
                                                    int64_t strideA, Scalar* dB, magma_int_t lddb,
                                                    int64_t strideB, magma_int_t* dinfo_array,
                                                    magma_int_t batchCount, magma_queue_t queue) {
    return call_posv(__func__, Addressing::strided,
                     {uplo,
                      {spaced(dA, strideA), n, n, ldda, batchCount},
                      {spaced(dB, strideB), n, nrhs, lddb, batchCount}},
                     dinfo_array, queue);
}

}  // namespace tephra::z::potrf_batched
