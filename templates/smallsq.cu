// Matrices of order 32 at most, each of which is worked on by a part of a warp.

//% output interface
#include <bit>

#include "generated/getrf.hpp"

namespace tephra::z {
struct Products;
struct TriangularSystems;
struct Inverting;
struct Reflecting;
}  // namespace tephra::z

namespace tephra::z::smallsq {

/// Each kernel serves the orders up to one of these.
inline constexpr std::array orders{4, 8, 12, 16, 20, 24, 32};
constexpr int largest_order = orders.back();

/// Whether a family's table has chosen its way named smallsq, and that can take the order.
template <class Way>
constexpr bool takes(Way chosen, int order) {
    return chosen == Way::smallsq && order <= largest_order;
}

// The LU kernels. Each takes a whole batch that is square and not empty. Those named gesv also
// solve for its right-hand sides.

/// A row to each lane, with the pivot row passed by shuffles.
void getrf_shfl(const getrf::Factoring& task, const Queue& queue);
void gesv_shfl(const getrf::Factoring& task, const Queue& queue);

/// A row to each lane, with the pivot row passed through shared memory.
void getrf_noshfl(const getrf::Factoring& task, const Queue& queue);
void gesv_noshfl(const getrf::Factoring& task, const Queue& queue);

/// A row to each lane, and no pivoting.
void getrf_nopiv(const getrf::Factoring& task, const Queue& queue);
void gesv_nopiv(const getrf::Factoring& task, const Queue& queue);

/// An entry to each lane, for orders 1 and 2 with no tolerance. Pivoting is optional.
void getrf_tiny(const getrf::Factoring& task, const Queue& queue);
constexpr int tiny_largest = 2;
constexpr int tiny_threads = 256;

/// The matrices of order n of which a lane has an entry in flight.
constexpr int tiny_each(int n) {
    return n == 1 ? 2 : 4;
}

/// Two rows to each lane, for the orders at which one would leave many lanes of 16 idle.
void getrf_two_rows(const getrf::Factoring& task, const Queue& queue);
constexpr int two_rows_smallest = 9;
constexpr int two_rows_largest = 12;
constexpr int two_rows_lanes = 8;

/// Of a block of any of those kernels but tiny.
constexpr int getrf_threads = 128;

/// The lanes for a matrix of order n, with a row to each.
constexpr int lanes_for(int n) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(n, orders[0]))));
}

/// The matrices that share a block, in a variant that takes order n.
constexpr int getrf_per_block(getrf::Variant way, int n) {
    if (way == getrf::Variant::tiny) return tiny_threads / (n * n) * tiny_each(n);
    return getrf_threads / (way == getrf::Variant::two_rows ? two_rows_lanes : lanes_for(n));
}

// The other families' kernels, which pass each matrix through a tray of shared memory. The first
// may be given larger ones too, and returns whether they fit.

bool gemm(const Products& task, const Queue& queue);
void trsm(const TriangularSystems& task, const Queue& queue);
void getri(const Inverting& task, const Queue& queue);
void geqrf(const Reflecting& task, const Queue& queue);
constexpr int beyond_any_tray = 1024;

// The members that share one of their blocks. For gemm it is 0 if they do not fit.

int gemm_per_block(int n, const Queue& queue);
int getri_per_block(int n, const Queue& queue);
int geqrf_per_block(int m, int n, const Queue& queue);

}  // namespace tephra::z::smallsq

//% for routine, solves in [("getrf", "false"), ("gesv", "true")]
//% for variant, exchange in [("shfl", "ByShuffles"), ("noshfl", "ByShared"), ("nopiv", "UsualExchange")]
//% output kernels routine ~ "_" ~ variant
#include "generated/smallsq.hpp"

//% include "smallsq/getrf.cuh"

namespace tephra::z::smallsq {

void $routine$_$variant$(const getrf::Factoring& task, const Queue& queue) {
    //% set pivoting = "false" if variant == "nopiv" else "true"
    launch_getrf_row_per_lane<$exchange$, Mode<$pivoting$, $solves$>>(task, queue);
}

}  // namespace tephra::z::smallsq

//% endfor
//% endfor
//% output kernels "two_rows"
#include "generated/smallsq.hpp"

//% include "smallsq/getrf.cuh"

namespace tephra::z::smallsq {

void getrf_two_rows(const getrf::Factoring& task, const Queue& queue) {
    launch_getrf<ByShared,
                 KernelShape<two_rows_smallest, two_rows_largest, two_rows_lanes, Mode<true>>>(
        task, queue);
}

}  // namespace tephra::z::smallsq

//% output kernels "tiny"
#include "generated/smallsq.hpp"

//% include "smallsq/tiny.cuh"

//% for routine in ["gemm", "trsm", "getri", "geqrf"]
//% output kernels routine
#include "generated/$routine$.hpp"
#include "generated/smallsq.hpp"

//% include "smallsq/" ~ routine ~ ".cuh"

//% endfor
//% output host
#include "generated/host_batches.hpp"
#include "generated/smallsq.hpp"
#include "runtime/batched.hpp"

//% include "getrf/host_panel.hpp"

namespace tephra::z::smallsq {

//% for variant, means in [("shfl", "warp shuffles"), ("noshfl", "shared memory")]
/// magma_zgetrf_batched for square matrices of order n <= 32, always by the kernel that passes
/// pivot rows through $means$.
extern "C" magma_int_t magma_zgetrf_batched_smallsq_$variant$(
    magma_int_t n, Scalar** dA_array, magma_int_t ldda, magma_int_t** ipiv_array,
    magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = n > 0 && batchCount > 0;
        require::between(1, "n", n, 0, largest_order);
        require::pointer(2, "dA_array", dA_array, work);
        require::leading_dimension(3, "ldda", ldda, n);
        require::pointer(4, "ipiv_array", ipiv_array, work);
        require::pointer(5, "info_array", info_array, work);
        require::size(6, "batchCount", batchCount);
        if (!work) return set_info(info_array, batchCount, 0, q);

        const getrf::Factoring task{
            {dA_array, n, n, ldda, batchCount}, vectors(ipiv_array, n, batchCount), info_array};
        const auto by_host = [&] {
            if (!host_batches::factor_lu(task, q)) host::factor_panel(task);
        };
        run_step([&] { getrf_$variant$(task, q); }, by_host);
    });
}

//% endfor
}  // namespace tephra::z::smallsq
