// Products with a triangle, for batches.
//
// As in trsm, every case is X = alpha L X with a lower triangle. The product is taken in place, so
// the last rows come first: they need the earlier ones as they were.

//% output interface "kernels"
#include "generated/blas_trsm_kernels.hpp"

namespace tephra::z::trsm::kernels {

/// `blocks` should share a multiprocessor's shared memory.
void multiply_by_columns(const TrsmArgs& task, int blocks, const Queue& queue);

}  // namespace tephra::z::trsm::kernels

//% output kernels "small"
#include "generated/blas_trmm_kernels.hpp"

//% include "blas/trsm/column_kernel.cuh"

namespace tephra::z::trsm::kernels {
namespace {

struct Multiply {
    using Diagonal = Scalar;
    static constexpr Factors factors = Factors::triangle;

    template <int Order>
    static TEPHRA_DEVICE void apply(const device::LaneSolver<Scalar, Diagonal>& staged,
                                    const Substitution& how, Scalar alpha, int column) {
        auto x = staged.template load_column<Order>(how, alpha, column);
        x.multiply_upper(staged.factors, how.n, [&](int k, Scalar entry) {
            return how.unit ? entry : device::multiply(staged.diagonal[k], entry);
        });
        TEPHRA_UNROLL
        for (int k = 0; k < Order; ++k) {
            if (k < how.n) staged.X(k, column) = how.leaving(x.entries[k]);
        }
    }
};

}  // namespace

void multiply_by_columns(const TrsmArgs& task, int blocks, const Queue& queue) {
    launch_by_columns<Multiply>(task, blocks, queue);
}

}  // namespace tephra::z::trsm::kernels

//% output host
#include "generated/blas_trmm_kernels.hpp"
#include "generated/blas_trsm.hpp"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::trmm {
namespace {

void multiply_on_host(const TrsmArgs& task) {
    for_each_member(task.count, [&](Index b) {
        const Strided<Scalar> L = task.L[b];
        const Strided<Scalar> X = task.X[b];
        std::array<Scalar, largest_small_order> x;
        for (int j = 0; j < task.cols; ++j) {
            for (int i = 0; i < task.n; ++i) {
                x[i] = task.entering(scaled_by(task.alpha, X(i, j)));
                Scalar sum = task.unit ? x[i] : L(i, i) * x[i];
                for (int k = 0; k < i; ++k) sum += L(i, k) * x[k];
                X(i, j) = task.leaving(sum);
            }
        }
    });
}

void by_halves(const TrsmArgs& task, const Queue& queue) {
    if (task.n <= largest_small_order) {
        const auto by_kernel = [&] {
            trsm::kernels::multiply_by_columns(
                task, trsm::small_blocks.number(queue.device, task.n), queue);
        };
        return run_step(by_kernel, [&] { multiply_on_host(task); });
    }
    const Range early{0, round_up(task.n / 2, largest_small_order)};
    const Range late{early.end, task.n};
    by_halves(task.part(late), queue);
    gemm::multiply_without_vendor(task.update(early, late, task.alpha, MAGMA_Z_ONE), queue);
    by_halves(task.part(early), queue);
}

int call(const char* routine, Addressing addressing, const trsm::Request& request,
         magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        if (!request.check_arguments(addressing)) return;
        const TrsmArgs task = request.systems();
        if (task.alpha != Scalar{}) return by_halves(task, q);
        gemm::multiply_without_vendor(task.update({}, {0, task.n}, task.alpha, task.alpha), q);
    });
}

}  // namespace

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a triangular A in each member of a
/// batch. The arguments are those of magmablas_ztrsm_batched. Only enqueues.
extern "C" void magmablas_ztrmm_batched(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans,
                                        magma_diag_t diag, magma_int_t m, magma_int_t n,
                                        Scalar alpha, Scalar** dA_array, magma_int_t ldda,
                                        Scalar** dB_array, magma_int_t lddb, magma_int_t batchCount,
                                        magma_queue_t queue) {
    call(__func__, Addressing::pointers,
         {side, uplo, trans, diag, m, n, alpha, dA_array, ldda, dB_array, lddb, batchCount}, queue);
}

/// magmablas_ztrmm_batched for a strided batch. With a strideA of 0, all members have the same
/// triangle.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_ztrmm_batched_strided(
    magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m,
    magma_int_t n, Scalar alpha, const Scalar* dA, magma_int_t ldda, int64_t strideA, Scalar* dB,
    magma_int_t lddb, int64_t strideB, magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided,
                {side, uplo, trans, diag, m, n, alpha, spaced(dA, strideA), ldda,
                 spaced(dB, strideB), lddb, batchCount},
                queue);
}

}  // namespace tephra::z::trmm
