// Inverses of a batch, from its LU factors.
//
// Every way solves X A = I for the rows of X: with U, then with L, and then the pivots swap X's
// columns. That keeps X A - I small, as LAPACK's getri does.

//% output interface "kernels"
#include "runtime/core/given_pivots.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::z {

struct GetriArgs {
    Batch<Scalar> LU;
    Pivots pivots;
    Batch<Scalar> X;
};

namespace getri {

/// What comes after the solves, for row i of member b.
struct SwapColumns {
    Batch<Scalar> X;
    Pivots pivots;

    TEPHRA_HOST_DEVICE void operator()(Index i, Index b) const {
        const Matrix<Scalar> row = X[b].from(i, 0);
        if (pivots.rejects(b, row, 1, X.cols)) return;
        for (int j = X.cols - 1; j >= 0; --j) {
            Scalar& other = row(0, pivots[b][j] - 1);
            const Scalar held = other;
            other = row(0, j);
            row(0, j) = held;
        }
    }
};

/// The kernel behind the way named smallsq.
namespace small {

/// `blocks` should share a multiprocessor's shared memory.
void invert(const GetriArgs& task, int blocks, const Queue& queue);

/// The matrices that share a block.
int per_block(int n, int blocks, const Queue& queue);

}  // namespace small

namespace kernels {

/// For PackedOrders. Returns false up to order 32, and if shared memory cannot hold a matrix.
bool invert_packed(const GetriArgs& task, const Queue& queue);

/// Returns whether shared memory holds a slab.
bool invert_by_slabs(const GetriArgs& task, int warps, const Queue& queue);

}  // namespace kernels

}  // namespace getri
}  // namespace tephra::z

//% output interface
#include <array>

#include "generated/getrf_inverse_kernels.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::getri {

/// By n. A way that cannot take the order gives way to slabs, and that to solves, which is also the
/// way of a CPU.
enum class Variant { slabs, smallsq, solves, packed };
inline constexpr std::array<std::string_view, 4> variants{"slabs", "smallsq", "solves", "packed"};
inline constinit tuning::Parameter variant({"getri_batched", precision, "variant", variants});

/// By n: the warps of a block that has a slab.
inline constexpr std::array<std::string_view, 4> warp_counts{"4", "1", "2", "8"};
inline constinit tuning::Parameter warps({"getri_batched", precision, "warps", warp_counts});

/// By n: the smallsq blocks that should share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 4> small_block_counts{"12", "4", "8", "24"};
inline constinit tuning::Parameter small_blocks({"getri_batched", precision, "trays",
                                                 small_block_counts});

/// For a batch that is not empty.
void invert(const GetriArgs& task, const Queue& queue);

}  // namespace tephra::z::getri

//% output kernels "steps"
#include "generated/getrf_inverse_kernels.hpp"
#include "runtime/device/entrywise.hpp"

//% include "getrf/inverse/slabs.cuh"

TEPHRA_ENTRYWISE(tephra::z::getri::SwapColumns);

//% output kernels "small"
#include "generated/getrf_inverse_kernels.hpp"

//% include "getrf/inverse/tiny.cuh"
//% include "getrf/inverse/small.cuh"

//% output kernels "packed"
#include "generated/getrf_inverse_kernels.hpp"

//% include "getrf/inverse/packed.cuh"

//% output host
#include "generated/blas_trsm.hpp"
#include "generated/getrf_inverse.hpp"
#include "generated/util_moves.hpp"
#include "runtime/batched.hpp"
#include "runtime/core/entrywise.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/tuning/getter.hpp"

namespace tephra::z::getri {
namespace {

void swap_columns(const SwapColumns& step, const Queue& queue) {
    const Batch<Scalar>& X = step.X;
    const auto on_host = [&](Index b) {
        for (Index i = 0; i < X.rows; ++i) step(i, b);
    };
    run_step([&] { entrywise({X.rows, X.count}, step, queue); },
             [&] { for_each_member(X.count, on_host); });
}

void by_solves(const GetriArgs& task, const Queue& queue) {
    const auto solve = [&](magma_uplo_t uplo, magma_diag_t diag) {
        const auto& [LU, pivots, X] = task;
        trsm::solve({MagmaRight, uplo, MagmaNoTrans, diag, X.rows, X.cols, MAGMA_Z_ONE, LU.starts(),
                     LU.ld, X.starts(), X.ld, X.count},
                    queue);
    };
    moves::set_identity(task.X, queue);
    solve(MagmaUpper, MagmaNonUnit);
    solve(MagmaLower, MagmaUnit);
    swap_columns({task.X, task.pivots}, queue);
}

}  // namespace

void invert(const GetriArgs& task, const Queue& queue) {
    const int n = task.LU.rows;
    const auto by_kernels = [&] {
        const auto chosen = static_cast<Variant>(variant.choice(queue.device, n));
        if (takes_smallsq(chosen, n)) {
            variant.took(Variant::smallsq);
            return small::invert(task, small_blocks.number(queue.device, n), queue);
        }
        if (takes_packed<Scalar>(chosen, n) && kernels::invert_packed(task, queue))
            return variant.took(chosen);
        if (chosen != Variant::solves &&
            kernels::invert_by_slabs(task, warps.number(queue.device, n), queue))
            return variant.took(Variant::slabs);
        variant.took(Variant::solves);
        by_solves(task, queue);
    };
    run_step(by_kernels, [&] { by_solves(task, queue); });
}

namespace {

int call(const char* routine, Addressing addressing, GetriArgs task, int* info,
         magma_queue_t queue) {
    const Batch<Scalar>& X = task.X;
    return guarded_batch({routine}, queue, info, X.count, [&](const Queue& q) {
        const bool work = X.rows > 0 && X.count > 0;
        ArgumentList check(addressing);
        check.size("n", X.rows);
        check.input("dA", "ldda", task.LU, work);
        const int pivots_position = check.position();
        check.input("dipiv", nullptr, task.pivots, work);
        if (work && X.first == task.LU.first)
            throw Error(-check.position(), "the inverses are in the place of the factors");
        check.output("dinvA", "lddia", X, work);
        check.next();  // info_array
        check.batch_count(X.count);
        if (!work) return;

        task.pivots.check = PivotCheck::of(pivots_position, q);
        invert(task, q);
    });
}

}  // namespace

/// Inverts each matrix of a batch, from the output of magma_zgetrf_batched. Only enqueues, but an
/// order that is too large for shared memory may first have to start cuBLAS.
///
/// dA_array     The n x n factors, with leading dimension ldda >= max(1, n). Not changed. A
///              singular one gives its own member infinities or NaNs.
/// dipiv_array  Their pivots. A bad one is treated as in magma_zgetrs_batched.
/// dinvA_array  For the inverses, with lddia >= max(1, n). They must not overlap the factors.
/// info_array   Keeps what the factorisation wrote, unless the call fails. May be NULL.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zgetri_outofplace_batched(magma_int_t n, Scalar** dA_array,
                                                       magma_int_t ldda, magma_int_t** dipiv_array,
                                                       Scalar** dinvA_array, magma_int_t lddia,
                                                       magma_int_t* info_array,
                                                       magma_int_t batchCount,
                                                       magma_queue_t queue) {
    return call(__func__, Addressing::pointers,
                {{dA_array, n, n, ldda, batchCount},
                 vectors(dipiv_array, n, batchCount),
                 {dinvA_array, n, n, lddia, batchCount}},
                info_array, queue);
}

/// magma_zgetri_outofplace_batched for a strided batch.
extern "C" magma_int_t tephra_zgetri_batched_strided(magma_int_t n, const Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     const magma_int_t* dipiv, int64_t stride_piv,
                                                     Scalar* dinvA, magma_int_t lddia,
                                                     int64_t stride_inv, magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided,
                {{spaced(dA, strideA), n, n, ldda, batchCount},
                 vectors(spaced(dipiv, stride_piv), n, batchCount),
                 {spaced(dinvA, stride_inv), n, n, lddia, batchCount}},
                info_array, queue);
}

/// The matrices of order max(m, n) that share a thread block in magma_zgetri_outofplace_batched.
/// That follows from the table's getri_batched variant, and is 1 on a CPU.
extern "C" magma_int_t magma_get_zgetri_batched_ntcol(magma_int_t m, magma_int_t n) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        const int order = std::max({m, n, 1});
        if (!takes_smallsq(static_cast<Variant>(variant.choice(queue.device, order)), order))
            return 1;
        const int blocks = small_blocks.number(queue.device, order);
        return tuning::from_kernels(
            queue, [&] { return small::per_block(order, blocks, queue); }, 1);
    });
}

}  // namespace tephra::z::getri
