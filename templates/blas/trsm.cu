// Triangular solves, singly and in batches.
//
// BLAS's sides, triangles and transposes all come down to one forward substitution, on views that
// are transposed or reversed: see Request::systems.
//
// The vendor's trsm is not used. It multiplies by reciprocals of the diagonal, which overflow where
// the quotients do not, and may let an infinity spoil entries of X that do not depend on it.

//% output interface "kernels"
#include "generated/blas_gemm_kernels.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::z {

/// X = alpha L^-1 X for each member of a batch. L is a lower triangle, and X is n x cols.
struct TrsmArgs {
    StridedBatch<Scalar> L;
    StridedBatch<Scalar> X;
    int n;
    int cols;
    int count;
    Scalar alpha;
    bool unit;        ///< L's diagonal is ones, whatever is stored there
    bool conjugates;  ///< L's entries stand for their conjugates

    // conj(L) x = b says that L conj(x) = conj(b), so a solve conjugates these and not L.

    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar entering(Scalar entry) const {
        return conj_if(conjugates, scaled_by(alpha, entry));
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Scalar leaving(Scalar entry) const {
        return conj_if(conjugates, entry);
    }
};

namespace trsm {

/// The kernel behind the way named smallsq.
namespace small {

/// `blocks` should share a multiprocessor's shared memory.
void solve(const TrsmArgs& task, int blocks, const Queue& queue);

}  // namespace small

namespace kernels {

/// Returns whether shared memory holds a slab.
bool solve_by_slabs(const TrsmArgs& task, int warps, const Queue& queue);

}  // namespace kernels
}  // namespace trsm
}  // namespace tephra::z

//% output interface
#include "generated/blas_gemm.hpp"
#include "generated/blas_trsm_kernels.hpp"

namespace tephra::z::trsm {

/// By the triangle's order. A way that cannot take the call gives way to slabs. vendor is slabs
/// with the vendor's gemm between the halves. On a CPU, smallsq is loops on OpenMP's threads, and
/// the others are vendor.
enum class Variant { slabs, smallsq, vendor };
inline constexpr std::array<std::string_view, 3> variants{"slabs", "smallsq", "vendor"};
inline constinit tuning::Parameter variant({"trsm_batched", precision, "variant", variants});

/// By the same: the largest batch for which the other ways give way to vendor.
inline constexpr std::array<std::string_view, 4> counts{"0", "1", "4", "16"};
inline constinit tuning::Parameter max_batch({"trsm_batched", precision, "batch", counts});

/// By the same: the warps of a block that has a slab, and the order at which halving stops.
inline constexpr std::array<std::string_view, 4> warp_counts{"4", "1", "2", "8"};
inline constinit tuning::Parameter warps({"trsm_batched", precision, "warps", warp_counts});
inline constexpr std::array<std::string_view, 5> orders{"2048", "32", "64", "128", "256"};
inline constinit tuning::Parameter triangle({"trsm_batched", precision, "triangle", orders});

/// By the same: the smallsq blocks that should share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 4> small_block_counts{"12", "4", "8", "24"};
inline constinit tuning::Parameter small_blocks({"trsm_batched", precision, "trays",
                                                 small_block_counts});

/// In BLAS's terms and order.
struct Request {
    magma_side_t side;
    magma_uplo_t uplo;
    magma_trans_t trans;
    magma_diag_t diag;
    int m;
    int n;
    Scalar alpha;
    Starts<Scalar> A;
    int lda;
    Starts<Scalar> B;
    int ldb;
    int count = 1;

    [[nodiscard]] int order() const { return side == MagmaLeft ? m : n; }

    /// Whether the substitution is with A's transpose: X op(A) = B says that op(A)^T X^T = B^T.
    [[nodiscard]] bool is_transposed() const {
        return (trans != MagmaNoTrans) == (side == MagmaLeft);
    }

    [[nodiscard]] bool is_backward() const { return (uplo == MagmaUpper) != is_transposed(); }

    [[nodiscard]] TrsmArgs systems() const;
};

/// For a batch that is not empty.
void solve(const Request& request, const Queue& queue);

}  // namespace tephra::z::trsm

//% output kernels "slabs"
#include "generated/blas_trsm_kernels.hpp"

//% include "blas/trsm/slabs.cuh"

//% output kernels "small"
#include "generated/blas_trsm_kernels.hpp"

//% include "blas/trsm/small.cuh"

//% output host
#include "generated/blas_trsm.hpp"
#include "runtime/tuning/getter.hpp"

//% include "blas/trsm/host.hpp"
//% include "blas/trsm/drivers.hpp"

namespace tephra::z::trsm {
namespace {

int call(const char* routine, Addressing addressing, const Request& r, magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        const bool work = r.m > 0 && r.n > 0 && r.count > 0;
        ArgumentList check(addressing);
        require::one_of(check.next(), "side", r.side, {MagmaLeft, MagmaRight});
        check.triangle(r.uplo);
        check.transpose("trans", r.trans);
        require::one_of(check.next(), "diag", r.diag, {MagmaNonUnit, MagmaUnit});
        check.size("m", r.m);
        check.size("n", r.n);
        check.next();  // alpha
        check.input("dA", "ldda", r.A, r.order(), r.lda, work && r.alpha != Scalar{});
        check.output("dB", "lddb", Batch<Scalar>{r.B, r.m, r.n, r.ldb, r.count}, work);
        check.batch_count(r.count);
        if (work) solve(r, q);
    });
}

}  // namespace

//% for library in ["magma", "magmablas"]
//% if library == "magma"
/// Solves op(A) X = alpha B, or X op(A) = alpha B, for a triangular A. Only enqueues, but a large
/// solve may first have to start cuBLAS. Errors go to magma_xerbla.
///
/// side   MagmaLeft for the first, where A is m x m, or MagmaRight, where it is n x n.
/// uplo   MagmaLower or MagmaUpper: the triangle that holds A. The other is not read.
/// trans  MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// diag   MagmaNonUnit, or MagmaUnit for a diagonal of ones, whatever is stored there.
/// dA     With ldda >= max(1, its order). Not read if alpha is 0, and nor is B.
/// dB     m x n, with lddb >= max(1, m). Overwritten by X.
//% else
/// The same as magma_ztrsm.
//% endif
extern "C" void $library$_ztrsm(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans,
                                magma_diag_t diag, magma_int_t m, magma_int_t n, Scalar alpha,
                                const Scalar* dA, magma_int_t ldda, Scalar* dB, magma_int_t lddb,
                                magma_queue_t queue) {
    call(__func__, Addressing::single,
         {side, uplo, trans, diag, m, n, alpha, spaced(dA), ldda, spaced(dB), lddb}, queue);
}

//% endfor
/// magma_ztrsm for each member of a batch, whose matrices two arrays of pointers give.
extern "C" void magmablas_ztrsm_batched(magma_side_t side, magma_uplo_t uplo, magma_trans_t trans,
                                        magma_diag_t diag, magma_int_t m, magma_int_t n,
                                        Scalar alpha, Scalar** dA_array, magma_int_t ldda,
                                        Scalar** dB_array, magma_int_t lddb, magma_int_t batchCount,
                                        magma_queue_t queue) {
    call(__func__, Addressing::pointers,
         {side, uplo, trans, diag, m, n, alpha, dA_array, ldda, dB_array, lddb, batchCount}, queue);
}

/// magma_ztrsm for a strided batch. With a strideA of 0, all members have the same triangle.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_ztrsm_batched_strided(
    magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m,
    magma_int_t n, Scalar alpha, const Scalar* dA, magma_int_t ldda, int64_t strideA, Scalar* dB,
    magma_int_t lddb, int64_t strideB, magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided,
                {side, uplo, trans, diag, m, n, alpha, spaced(dA, strideA), ldda,
                 spaced(dB, strideB), lddb, batchCount},
                queue);
}

/// The order at which a GPU stops halving the triangle of a batched solve, where B is m x n: the
/// table's trsm_batched triangle.
extern "C" magma_int_t magma_get_ztrsm_batched_stop_nb(magma_side_t side, magma_int_t m,
                                                       magma_int_t n) {
    return tuning::answer({__func__}, [&](const Queue& queue) {
        return triangle.number(queue.device, side == MagmaRight ? n : m);
    });
}

}  // namespace tephra::z::trsm
