// LU of matrices of order 32 at most, each of which is worked on by a part of a warp.

//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "templates/device/lu/into_args.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::z::smallsq {

using GetrfArgs = lu::GetrfArgs<Scalar>;
using IntoArgs = lu::IntoArgs<Scalar>;
using Fused = lu::Fused<Scalar>;
using Member = lu::Member<Scalar>;

// The LU kernels. Each takes a whole batch that is square and not empty. Those named gesv also
// solve for its right-hand sides.

/// A row to each lane, with the pivot row passed by shuffles.
void getrf_shfl(const GetrfArgs& task, const Queue& queue);
void gesv_shfl(const GetrfArgs& task, const Queue& queue);

/// A row to each lane, with the pivot row passed through shared memory.
void getrf_noshfl(const GetrfArgs& task, const Queue& queue);
void gesv_noshfl(const GetrfArgs& task, const Queue& queue);

/// A row to each lane, and no pivoting.
void getrf_nopiv(const GetrfArgs& task, const Queue& queue);
void gesv_nopiv(const GetrfArgs& task, const Queue& queue);

/// For orders 1 and 2 with no tolerance. Pivoting is optional.
void getrf_tiny(const GetrfArgs& task, const Queue& queue);

/// Two rows to each lane, for the orders at which one would leave many lanes of 16 idle.
void getrf_two_rows(const GetrfArgs& task, const Queue& queue);
constexpr int two_rows_smallest = 9;
constexpr int two_rows_largest = 12;
constexpr int two_rows_lanes = 8;

// For operands in either layout. The first three give the factors, and the two after the tiny one
// can give determinants instead.

void getrf_into_tiny(const IntoArgs& task, const Queue& queue);
void getrf_into(const IntoArgs& task, const Fused& fused, const Queue& queue);
void getrf_into_two_rows(const IntoArgs& task, const Fused& fused, const Queue& queue);

/// For a right-hand side that rides along.
void gesv_fused(const IntoArgs& task, const Fused& fused, const Queue& queue);

/// For several, or for the inverse.
void solve_afterwards(const IntoArgs& task, const Fused& fused, const Queue& queue);

}  // namespace tephra::z::smallsq

//% for routine, solves in [("getrf", "false"), ("gesv", "true")]
//% for variant, exchange in [("shfl", "ByShuffles"), ("noshfl", "ByShared"), ("nopiv", "UsualExchange")]
//% output kernels routine ~ "_" ~ variant
#include "generated/smallsq_kernels.hpp"

//% include "smallsq/getrf.cuh"

namespace tephra::z::smallsq {

void $routine$_$variant$(const GetrfArgs& task, const Queue& queue) {
    //% set pivoting = "false" if variant == "nopiv" else "true"
    launch_getrf_row_per_lane<$exchange$, Mode<$pivoting$, $solves$>>(task, queue);
}

}  // namespace tephra::z::smallsq

//% endfor
//% endfor
//% output kernels "two_rows"
#include "generated/smallsq_kernels.hpp"

//% include "smallsq/getrf.cuh"

namespace tephra::z::smallsq {

void getrf_two_rows(const GetrfArgs& task, const Queue& queue) {
    launch_getrf<ByShared, KernelShape<Scalar, two_rows_smallest, two_rows_largest, two_rows_lanes,
                                       Mode<true>>>(task, queue);
}

}  // namespace tephra::z::smallsq

//% output kernels "tiny"
#include "generated/smallsq_kernels.hpp"

//% include "smallsq/tiny.cuh"

namespace tephra::z::smallsq {

void getrf_tiny(const GetrfArgs& task, const Queue& queue) {
    launch_tiny(task, task.A.cols, queue);
}

}  // namespace tephra::z::smallsq

//% output kernels "into"
#include "generated/smallsq_kernels.hpp"

//% include "smallsq/into.cuh"
//% include "smallsq/tiny.cuh"

namespace tephra::z::smallsq {

void getrf_into_tiny(const IntoArgs& task, const Queue& queue) {
    launch_tiny(task, task.n, queue);
}

void getrf_into(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    launch_into_row_per_lane<Mode<true>>(task, fused, queue);
}

void getrf_into_two_rows(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    launch_into<ByShared, KernelShape<Scalar, two_rows_smallest, two_rows_largest, two_rows_lanes,
                                      Mode<true>, into_threads>>(task, fused, queue);
}

}  // namespace tephra::z::smallsq

//% output kernels "fused"
#include "generated/smallsq_kernels.hpp"

//% include "smallsq/into.cuh"

namespace tephra::z::smallsq {

void gesv_fused(const IntoArgs& task, const Fused& fused, const Queue& queue) {
    launch_into_row_per_lane<Mode<true, true>>(task, fused, queue);
}

}  // namespace tephra::z::smallsq

//% output kernels "afterwards"
#include "generated/smallsq_kernels.hpp"

//% include "smallsq/afterwards.cuh"

//% output host
#include "generated/cpu.hpp"
#include "generated/smallsq_kernels.hpp"
#include "runtime/batched.hpp"
#include "templates/cpu/getf2.hpp"

namespace tephra::z::smallsq {

//% for variant, means in [("shfl", "warp shuffles"), ("noshfl", "shared memory")]
/// magma_zgetrf_batched for square matrices of order n <= 32, always by the kernel that passes
/// pivot rows through $means$.
extern "C" magma_int_t magma_zgetrf_batched_smallsq_$variant$(
    magma_int_t n, Scalar** dA_array, magma_int_t ldda, magma_int_t** ipiv_array,
    magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = n > 0 && batchCount > 0;
        ArgumentList check;
        check.between("n", n, 0, largest_small_order);
        check.matrix("dA_array", dA_array, work, "ldda", ldda, n);
        check.pointer("ipiv_array", ipiv_array, work);
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        const GetrfArgs task{
            {dA_array, n, n, ldda, batchCount}, vectors(ipiv_array, n, batchCount), info_array};
        const auto by_host = [&] {
            if (!host_batches::factor_lu(task, q)) cpu::factor_panel(task);
        };
        run_step([&] { getrf_$variant$(task, q); }, by_host);
    });
}

//% endfor
}  // namespace tephra::z::smallsq
