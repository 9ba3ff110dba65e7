// LU and its solves: for batches of one size or of many, for one matrix, and the inverse.
//
// This file has the pivoted routines for batches of one size, and the drivers that its units call
// too. getrf/drivers.hpp chooses among the kernels, each of which has a part in getrf/. The
// recursion in getrf/recursive.hpp takes what none of them can, and on a CPU what cpu.cpp leaves.

// Batches without pivoting.
//% unit "getrf/nopiv.cpp"
// Batches whose members lie a stride apart.
//% unit "getrf/strided.cpp"
// Batches of many sizes.
//% unit "getrf/vbatched.cu"
// One matrix.
//% unit "getrf/single.cpp"
// Panels, for a caller's own blocked LU.
//% unit "getrf/panels.cpp"
// Operands in either layout, results that go elsewhere, and the fused forms.
//% unit "getrf/into.cu"
// Inverses from the factors.
//% unit "getrf/inverse.cu"

//% output interface "kernels"
#include "runtime/device/launch.hpp"
#include "templates/device/lu/args.hpp"

namespace tephra::z::getrf {

using GetrfArgs = lu::GetrfArgs<Scalar>;
using Member = lu::Member<Scalar>;
using Tolerances = lu::Tolerances<Scalar>;
using lu::no_pivots;
using lu::report_part;
using lu::Swaps;

/// What a kernel did with such a task: nothing, if it cannot take the shape; the factoring, leaving
/// any right-hand side to the caller; or all of it.
enum class Progress { none, factored, complete };

/// The widest panel of the recursion.
constexpr int widest_leaf = 32;

/// For a kernel that holds a slab of columns at a time. The width is 0 if none fits.
struct SlabsPlan {
    int threads = 0;
    int width = 0;
};

namespace kernels {

/// For whole square matrices of order 33 to 63.
Progress factor_bordered(const GetrfArgs& task, const Queue& queue);

/// For any width, and heights of which eight columns fit in a block's registers and shared memory.
Progress factor_left_looking(const GetrfArgs& task, device::Occupancy wanted, const Queue& queue);

/// For a panel of any height, but no wider than it is tall or than widest_leaf.
void factor_panel(const GetrfArgs& task, const Queue& queue);

/// For a panel that is no wider than it is tall, and fits in all the multiprocessors' shared
/// memory. Each block takes up to `most_rows`. Returns whether it could.
bool factor_multi_block(const GetrfArgs& task, int most_rows, const Queue& queue);

/// The same by a cluster of up to `most_blocks`, each of which takes more rows if it must.
bool factor_in_clusters(const GetrfArgs& task, int most_rows, int most_blocks, const Queue& queue);

/// The same without pivoting, for any height. Its top square goes to factor_left_looking.
Progress factor_multi_block_nopiv(const GetrfArgs& task, device::Occupancy for_square,
                                  const Queue& queue);

/// Without pivoting: finishes the first `steps` rows and columns, which are all or a multiple
/// of 64. Blocks take squares of that order, or of 32 if shared memory is short. Takes scratch
/// memory.
void factor_by_squares(const GetrfArgs& task, int steps, int order, const Queue& queue);

/// The most bytes of that.
std::size_t scratch_for_squares(const Batch<Scalar>& A);

/// Applies a factored panel, whose first entry is (first, first) of its matrix, to the columns on
/// its right: swaps, solve and update. If there are rows below its diagonal, its width must be a
/// multiple of 8.
void apply_panel(const Batch<Scalar>& panel, int first, const Batch<int>& pivots,
                 const Batch<Scalar>& right, const Queue& queue);
bool can_apply_panel(int cols, const Queue& queue);

void swap_rows(const Operand<Scalar>& B, const Swaps& swaps, Skip skip, const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::getrf

//% output interface
#include <functional>

#include "generated/blas_trsm_kernels.hpp"
#include "generated/getrf_kernels.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/queue.hpp"

//% include "getrf/parameters.hpp"
//% include "getrf/choices.hpp"
//% include "getrf/right_looking.hpp"

namespace tephra::z::getrf {

/// C -= op(A) B by a caller's own means, such as cuBLAS.
using Product = std::function<void(const Operand<Scalar>& A, const Batch<Scalar>& B,
                                   const Batch<Scalar>& C, const Queue& queue)>;

// The drivers, for the rest of the family. They take any size, and empty batches too.

Progress factor(const GetrfArgs& task, const Queue& queue, const Product& product = {});
void solve(const Operand<Scalar>& LU, const Pivots& pivots, const Batch<Scalar>& B, Skip skip,
           const Queue& queue, const Product& product = {});

/// A solve by one kernel, if this is a GPU and the tables choose that. Returns whether it did.
bool solve_on_chip(const TrsmArgs& task, const Queue& queue);

/// One of the forms of getrf, getrs and gesv for batches of one size.
struct EntryPoint {
    const char* name;
    Addressing addressing;
    bool pivoting = true;
};

// Their bodies, which check the arguments. Only getrs without pivoting has an `info`.

int call_getrf(const EntryPoint& entry, const Batch<Scalar>& A, Starts<int> pivots, int* info,
               magma_queue_t queue);
int call_getrs(const EntryPoint& entry, const Operand<Scalar>& LU, Starts<int> pivots,
               const Batch<Scalar>& B, int* info, magma_queue_t queue);
int call_gesv(const EntryPoint& entry, const Batch<Scalar>& A, Starts<int> pivots,
              const Batch<Scalar>& B, int* info, magma_queue_t queue);

}  // namespace tephra::z::getrf

//% output kernels "steps"
#include "generated/getrf_kernels.hpp"

//% include "getrf/panel.cuh"
//% include "getrf/swap.cuh"

//% output kernels "bordered"
#include "generated/getrf_kernels.hpp"

//% include "getrf/bordered.cuh"

//% output kernels "left_looking"
#include "generated/getrf_kernels.hpp"

//% include "getrf/left_looking.cuh"

//% output kernels "multi_block"
#include "generated/getrf_kernels.hpp"

//% include "getrf/multi_block.cuh"
//% include "getrf/below.cuh"

//% output kernels "squares"
#include "generated/getrf_kernels.hpp"

//% include "getrf/squares.cuh"

//% output kernels "apply"
#include "generated/getrf_kernels.hpp"

//% include "getrf/apply_kernels.cuh"

//% output host
#include "generated/blas_trsm.hpp"
#include "generated/getrf.hpp"
#include "generated/smallsq_kernels.hpp"
#include "runtime/batched.hpp"
#include "templates/cpu/getf2.hpp"

//% include "getrf/host_steps.hpp"
//% include "getrf/recursive.hpp"
//% include "getrf/look_ahead.hpp"
//% include "getrf/drivers.hpp"
//% include "getrf/calls.hpp"
//% include "getrf/getters.hpp"

namespace tephra::z::getrf {

/// Factors each m x n matrix of a batch as A = P L U, with partial pivoting. Only enqueues.
///
/// dA_array    The matrices, with leading dimension ldda >= max(1, m). Each is overwritten by U
///             and, below the diagonal, by L without its diagonal of ones.
/// ipiv_array  For each matrix, min(m, n) pivots: row i was swapped with row ipiv[i - 1], from 1.
/// info_array  For each matrix 0, or the first i at which U(i, i) is exactly zero. A singular
///             matrix is still factored to the end.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zgetrf_batched(magma_int_t m, magma_int_t n, Scalar** dA_array,
                                            magma_int_t ldda, magma_int_t** ipiv_array,
                                            magma_int_t* info_array, magma_int_t batchCount,
                                            magma_queue_t queue) {
    return call_getrf({__func__, Addressing::pointers}, {dA_array, m, n, ldda, batchCount},
                      ipiv_array, info_array, queue);
}

/// Solves op(A) X = B for each member of a batch, from the output of magma_zgetrf_batched. Only
/// enqueues.
///
/// trans       MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// dA_array    The n x n factors, with leading dimension ldda >= max(1, n). Not changed. A singular
///             one gives its own member infinities or NaNs.
/// dipiv_array Their pivots, from 1. A member with one that no LU gives gets NaN for X, and the
///             error handler hears of it by the next magma_queue_sync.
/// dB_array    The n x nrhs right-hand sides, with lddb >= max(1, n). Overwritten by X.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t magma_zgetrs_batched(magma_trans_t trans, magma_int_t n, magma_int_t nrhs,
                                            Scalar** dA_array, magma_int_t ldda,
                                            magma_int_t** dipiv_array, Scalar** dB_array,
                                            magma_int_t lddb, magma_int_t batchCount,
                                            magma_queue_t queue) {
    return call_getrs({__func__, Addressing::pointers}, {{dA_array, n, n, ldda, batchCount}, trans},
                      dipiv_array, {dB_array, n, nrhs, lddb, batchCount}, nullptr, queue);
}

/// Solves A X = B for each member of a batch: magma_zgetrf_batched, then magma_zgetrs_batched,
/// whose arguments these are. Only enqueues. As in LAPACK, a member whose info is not 0 has its
/// factors and keeps its B.
///
/// Returns 0, or an error that dinfo_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zgesv_batched(magma_int_t n, magma_int_t nrhs, Scalar** dA_array,
                                           magma_int_t ldda, magma_int_t** dipiv_array,
                                           Scalar** dB_array, magma_int_t lddb,
                                           magma_int_t* dinfo_array, magma_int_t batchCount,
                                           magma_queue_t queue) {
    return call_gesv({__func__, Addressing::pointers}, {dA_array, n, n, ldda, batchCount},
                     dipiv_array, {dB_array, n, nrhs, lddb, batchCount}, dinfo_array, queue);
}

}  // namespace tephra::z::getrf
