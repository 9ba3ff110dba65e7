// Triangular solves, singly and in batches, and the kernels with which getrs and potrs
// solve.
//
// BLAS's sides, triangles and transposes all come down to one forward substitution, on views that
// are transposed or reversed: see Request::systems. For a solve with a factorisation, a kernel goes
// on to the second triangle while the right-hand sides are still on chip.
//
// The vendor's trsm is not used. It multiplies by reciprocals of the diagonal, which overflow where
// the quotients do not, and may let an infinity spoil entries of X that do not depend on it.

//% output interface "kernels"
#include "generated/blas_gemm_kernels.hpp"
#include "runtime/core/given_pivots.hpp"
#include "templates/device/small_orders.hpp"
#include "templates/device/trsm/substitution.hpp"

//% include "blas/trsm/args.hpp"

namespace tephra::z::trsm::kernels {

// Up to largest_small_order, with a lane to each right-hand side. `blocks` should share a
// multiprocessor's shared memory.

void triangle_by_columns(const TrsmArgs& task, int blocks, const Queue& queue);
void lu_by_columns(const TrsmArgs& task, int blocks, const Queue& queue);
void cholesky_by_columns(const TrsmArgs& task, int blocks, const Queue& queue);

/// The same for PackedOrders. Returns false if most lanes would have no column, or if shared memory
/// is short.
bool triangle_packed(const TrsmArgs& task, const Queue& queue);

// The same with a lane to each row of the factors, which is faster for a few right-hand sides.

void lu_by_rows(const TrsmArgs& task, const Queue& queue);
void cholesky_by_rows(const TrsmArgs& task, const Queue& queue);

// With a block to each slab of right-hand sides. Each returns whether shared memory holds one
// column.

bool triangle_by_slabs(const TrsmArgs& task, int warps, bool tiled, const Queue& queue);
bool lu_by_slabs(const TrsmArgs& task, int warps, bool tiled, const Queue& queue);
bool cholesky_by_slabs(const TrsmArgs& task, int warps, bool tiled, const Queue& queue);

/// The largest order at which it holds several.
int largest_in_slabs(const Queue& queue);

/// For any order, with a block to each right-hand side where it lies. B must be X, by columns.
void cholesky_in_place(const TrsmArgs& task, int warps, const Queue& queue);

// With many blocks to each member. These take scratch memory: at most so many bytes.

std::size_t scratch_for_sweeps(const TrsmArgs& task);
std::size_t scratch_for_squares(const TrsmArgs& task);

/// With a thread to each row of each right-hand side.
void by_sweeps(const TrsmArgs& task, const Queue& queue);

/// With a block to each square of X: of that order, or of 32 if shared memory is short.
void triangle_by_squares(const TrsmArgs& task, int order, const Queue& queue);

}  // namespace tephra::z::trsm::kernels

//% output interface
#include "generated/blas_gemm.hpp"
#include "generated/blas_trsm_kernels.hpp"
#include "runtime/core/argument_list.hpp"

namespace tephra::z::trsm {

/// By the triangle's order. A way that cannot take the call gives way to slabs. vendor is slabs
/// with the vendor's gemm between the halves. On a CPU, smallsq is loops on OpenMP's threads, and
/// the others are vendor.
enum class Variant { slabs, smallsq, vendor, packed };
inline constexpr std::array<std::string_view, 4> variants{"slabs", "smallsq", "vendor", "packed"};
inline constinit tuning::Parameter variant({"trsm_batched", precision, "variant", variants});

inline Variant variant_for(int n, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, n));
}

/// By the same: the largest batch for which the other ways give way to vendor.
inline constexpr std::array<std::string_view, 4> counts{"0", "1", "4", "16"};
inline constinit tuning::Parameter max_batch({"trsm_batched", precision, "batch", counts});

/// By the same: the warps of a block that has a slab, and the order at which halving stops.
inline constexpr std::array<std::string_view, 4> warp_counts{"4", "1", "2", "8"};
inline constinit tuning::Parameter warps({"trsm_batched", precision, "warps", warp_counts});
inline constexpr std::array<std::string_view, 5> orders{"2048", "32", "64", "128", "256"};
inline constinit tuning::Parameter triangle({"trsm_batched", precision, "triangle", orders});

/// By the same: that order for a single right-hand side, whose halves have no product to gain from.
inline constexpr std::array<std::string_view, 6> vector_orders{"1024", "32",  "64",
                                                               "128",  "256", "2048"};
inline constinit tuning::Parameter vector_triangle({"trsm_batched", precision, "vector",
                                                    vector_orders});

/// By the same: how a slab of one column reads a triangle that is stored by rows. getrs and potrs
/// follow it too. See RowTile.
inline constexpr std::array<std::string_view, 2> row_loads{"tiled", "direct"};
inline constinit tuning::Parameter by_rows({"trsm_batched", precision, "rows", row_loads});

/// Whether such a slab takes tiles. Cholesky's solve has one triangle each way round.
inline bool takes_tiles(const TrsmArgs& task, const Queue& queue) {
    return task.cols == 1 && (task.L.by_rows() || task.is_cholesky()) &&
           by_rows.choice(queue.device, task.n) == 0;
}

/// By the same: the smallsq blocks that should share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 4> small_block_counts{"12", "4", "8", "24"};
inline constinit tuning::Parameter small_blocks({"trsm_batched", precision, "trays",
                                                 small_block_counts});

/// By the same: the most right-hand sides, of all members together, for which many blocks share
/// each member. sweeps comes first, and squares takes no single column. getrs and potrs follow
/// these too.
inline constexpr std::array<std::string_view, 6> sweep_counts{"0", "1", "4", "16", "64", "256"};
inline constinit tuning::Parameter sweeps({"trsm_batched", precision, "sweeps", sweep_counts});
inline constexpr std::array<std::string_view, 5> square_counts{"0", "64", "256", "1024", "4096"};
inline constinit tuning::Parameter squares({"trsm_batched", precision, "squares", square_counts});

/// By n: the fewest right-hand sides of one member for which any batch takes squares, or 0 for
/// never.
inline constexpr std::array<std::string_view, 5> column_counts{"0", "64", "96", "128", "256"};
inline constinit tuning::Parameter wide({"trsm_batched", precision, "wide", column_counts});

/// By the right-hand sides of all members: the order of those squares.
inline constexpr std::array<std::string_view, 2> square_orders{"64", "32"};
inline constinit tuning::Parameter square({"trsm_batched", precision, "square", square_orders});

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

    /// The same with these operands in place of its own.
    [[nodiscard]] TrsmArgs systems(const StridedBatch<Scalar>& triangles, RightSides sides) const;

    /// Throws for a bad one of the arguments up to alpha.
    void check_options(ArgumentList& check) const;

    /// Throws for a bad argument. Returns whether there is any work.
    [[nodiscard]] bool check_arguments(Addressing addressing) const;
};

/// For a batch that is not empty.
void solve(const Request& request, const Queue& queue);

// What the tables choose: the vendor's gemm between the halves, and the order at which halving
// stops.

bool suits_the_vendor(const TrsmArgs& task, const Queue& queue);
int leaf_for(const TrsmArgs& task, const Queue& queue);

/// For an alpha that is not 0. On a GPU, B may be apart from X, unless a single column is halved.
void solve_without_vendor(const TrsmArgs& task, const Queue& queue);

/// The order at which halving stops: `wanted`, or as many rows as solve_leaf can take.
int leaf_order(int wanted, const Queue& queue);

/// With one triangle, in one step.
void solve_leaf(const TrsmArgs& task, int slab_warps, const Queue& queue);

/// How many blocks share each member, if the tables choose that and a GPU has scratch memory.
enum class ManyBlocks { no, sweeps, squares };
ManyBlocks many_blocks_for(const TrsmArgs& task, const Queue& queue);

/// For an alpha that is not 0. Squares make no swaps.
void solve_by_many_blocks(const TrsmArgs& task, ManyBlocks way, const Queue& queue);

/// In place and without pivots, by loops on the host's threads.
void solve_on_host(const TrsmArgs& task);

/// Halves the rows of a forward substitution, at a `multiple`, until they are no more than `leaf`.
/// Calls solve(rows) for those, and update(early, late) between two halves.
template <class Solve, class Update>
void by_halves(Range rows, int leaf, int multiple, const Solve& solve, const Update& update) {
    if (rows.size() <= leaf) return solve(rows);
    const Range early{rows.begin, rows.begin + round_up(rows.size() / 2, multiple)};
    const Range late{early.end, rows.end};
    by_halves(early, leaf, multiple, solve, update);
    update(early, late);
    by_halves(late, leaf, multiple, solve, update);
}

}  // namespace tephra::z::trsm

//% for factors in ["triangle", "lu", "cholesky"]
//% output kernels factors ~ "_slabs"
#include "generated/blas_trsm_kernels.hpp"

//% include "blas/trsm/slabs.cuh"

namespace tephra::z::trsm::kernels {

bool $factors$_by_slabs(const TrsmArgs& task, int warps, bool tiled, const Queue& queue) {
    return launch_by_slabs<Factors::$factors$>(task, warps, tiled, queue);
}

//% if factors == "triangle"
int largest_in_slabs(const Queue& queue) {
    return device::largest_in_slabs<Scalar>(device::shared_budget(queue, 1));
}

//% endif
}  // namespace tephra::z::trsm::kernels

//% endfor
//% for name in ["in_place", "small", "packed", "sweeps", "squares"]
//% output kernels name
#include "generated/blas_trsm_kernels.hpp"

//% include "blas/trsm/" ~ name ~ ".cuh"

//% endfor
//% for factors in ["lu", "cholesky"]
//% output kernels factors ~ "_rows"
#include "generated/blas_trsm_kernels.hpp"

//% include "blas/trsm/rows.cuh"

namespace tephra::z::trsm::kernels {

void $factors$_by_rows(const TrsmArgs& task, const Queue& queue) {
    launch_by_rows<Factors::$factors$>(task, queue);
}

}  // namespace tephra::z::trsm::kernels

//% output kernels factors ~ "_columns"
#include "generated/blas_trsm_kernels.hpp"

//% include "blas/trsm/columns.cuh"

namespace tephra::z::trsm::kernels {

void $factors$_by_columns(const TrsmArgs& task, int blocks, const Queue& queue) {
    launch_by_columns<SolveWithBoth<Factors::$factors$>>(task, blocks, queue);
}

}  // namespace tephra::z::trsm::kernels

//% endfor
//% output host
#include "generated/blas_trsm.hpp"
#include "runtime/tuning/getter.hpp"

//% include "blas/trsm/drivers.hpp"

namespace tephra::z::trsm {

void Request::check_options(ArgumentList& check) const {
    check.one_of("side", side, {MagmaLeft, MagmaRight});
    check.triangle(uplo);
    check.transpose("trans", trans);
    check.one_of("diag", diag, {MagmaNonUnit, MagmaUnit});
    check.size("m", m);
    check.size("n", n);
    check.next();  // alpha
}

bool Request::check_arguments(Addressing addressing) const {
    const bool work = m > 0 && n > 0 && count > 0;
    ArgumentList check(addressing);
    check_options(check);
    check.input("dA", "ldda", A, order(), lda, work && alpha != Scalar{});
    check.output("dB", "lddb", Batch<Scalar>{B, m, n, ldb, count}, work);
    check.batch_count(count);
    return work;
}

namespace {

int call(const char* routine, Addressing addressing, const Request& request, magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        if (request.check_arguments(addressing)) solve(request, q);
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
        const bool right = side == MagmaRight;
        return ((right ? m : n) == 1 ? vector_triangle : triangle)
            .number(queue.device, right ? n : m);
    });
}

}  // namespace tephra::z::trsm
