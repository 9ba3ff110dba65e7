// Solves with a batch of Cholesky factors, by trsm's kernels.

//% output interface
#include "generated/blas_trsm_kernels.hpp"
#include "generated/potrf_batched.hpp"

namespace tephra::z::potrf_batched {

/// By n, up to 32: the fewest right-hand sides for which each gets a lane, or 0 for never; and the
/// blocks that should then share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 10> column_counts{"0", "1", "2",  "3",  "4",
                                                                "6", "8", "12", "16", "24"};
inline constinit tuning::Parameter min_columns({"potrs_batched", precision, "nrhs", column_counts});
inline constexpr std::array<std::string_view, 4> column_block_counts{"4", "8", "12", "24"};
inline constinit tuning::Parameter column_blocks({"potrs_batched", precision, "blocks",
                                                  column_block_counts});

/// For fewer, by n times nrhs, up to order 32: whether the factor is in registers, or B in shared
/// memory. in_place takes what shared memory cannot.
enum class SolveVariant { shared, registers, in_place };
inline constexpr std::array<std::string_view, 3> solve_variants{"shared", "registers", "in_place"};
inline constinit tuning::Parameter solve_variant({"potrs_batched", precision, "variant",
                                                  solve_variants});

/// By n: the warps of a block that has a matrix to itself.
inline constexpr std::array<std::string_view, 5> warp_counts{"4", "1", "2", "8", "16"};
inline constinit tuning::Parameter solve_warps({"potrs_batched", precision, "warps", warp_counts});

struct PotrsArgs {
    magma_uplo_t uplo;
    Batch<Scalar> factors;
    Batch<Scalar> B;
    Skip skip{};
};

/// For any sizes.
void solve(const PotrsArgs& task, const Queue& queue);

/// By one kernel, if this is a GPU and a right-hand side fits on chip. Returns whether it did.
bool solve_on_chip(const TrsmArgs& task, const Queue& queue);

}  // namespace tephra::z::potrf_batched

//% output host
#include "generated/blas_trsm.hpp"
#include "generated/cpu.hpp"
#include "generated/potrf_batched_solve.hpp"
#include "generated/potrf_solve.hpp"
#include "runtime/batched.hpp"

namespace tephra::z::potrf_batched {
namespace {

[[maybe_unused]] bool solve_by_kernel(const TrsmArgs& task, const Queue& queue) {
    if (const auto way = trsm::many_blocks_for(task, queue); way != trsm::ManyBlocks::no) {
        trsm::solve_by_many_blocks(task, way, queue);
        return true;
    }
    const int n = task.n;
    const bool is_small = n <= largest_small_order;
    const int fewest = is_small ? min_columns.number(queue.device, n) : 0;
    if (fewest > 0 && task.cols >= fewest) {
        trsm::kernels::cholesky_by_columns(task, column_blocks.number(queue.device, n), queue);
        return true;
    }
    const auto entries = static_cast<int>(std::min<Index>(Index{n} * task.cols, INT_MAX));
    const auto chosen = static_cast<SolveVariant>(solve_variant.choice(queue.device, entries));
    if (chosen == SolveVariant::registers && is_small) {
        solve_variant.took(chosen);
        trsm::kernels::cholesky_by_rows(task, queue);
        return true;
    }
    if (chosen == SolveVariant::in_place ||
        !trsm::kernels::cholesky_by_slabs(task, solve_warps.number(queue.device, n),
                                          trsm::takes_tiles(task, queue), queue))
        return false;
    solve_variant.took(SolveVariant::shared);
    return true;
}

void solve_on_host(const PotrsArgs& task, const TrsmArgs& systems, const Queue& queue) {
    const Batch<Scalar>& B = task.B;
    if (host_batches::solve_cholesky(task.uplo, task.factors, B, task.skip, queue)) return;
    if (B.cols == 1 || B.rows <= small.number(queue.device, 1)) return trsm::solve_on_host(systems);
    for (Index b = 0; b < B.count; ++b) {
        if (!task.skip(b))
            potrf::solve({task.factors[b], task.uplo == MagmaUpper}, B.rows, B[b], B.cols, queue);
    }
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
        check.pointer("dinfo_array", info, A.rows > 0 && A.count > 0);
        check.batch_count(A.count);
        factor(task.uplo, A, info, q);
        task.skip = {info};
        solve(task, q);
    });
}

}  // namespace

bool solve_on_chip([[maybe_unused]] const TrsmArgs& task, [[maybe_unused]] const Queue& queue) {
    bool solved = false;
    run_step([&] { solved = solve_by_kernel(task, queue); }, [] {});
    return solved;
}

void solve(const PotrsArgs& task, const Queue& queue) {
    if (task.B.empty()) return;
    const auto systems = TrsmArgs::with_cholesky(task.uplo, {task.factors},
                                                 RightSides::of({task.B}, {task.B}, task.skip));
    if (solve_on_chip(systems, queue)) return;
    const auto in_place = [&] {
        solve_variant.took(SolveVariant::in_place);
        trsm::kernels::cholesky_in_place(systems, solve_warps.number(queue.device, systems.n),
                                         queue);
    };
    run_step(in_place, [&] { solve_on_host(task, systems, queue); });
}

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
