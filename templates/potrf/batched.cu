// Cholesky for batches, of one size or of many.
//
// As in potrf.cu, everything works on a lower triangle. Up to order 32 a group of lanes takes each
// matrix; then a block holds it in shared memory; and above that, blocks take its squares. A batch
// of many sizes is sorted into classes on the device, and each class runs the same code.

//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "runtime/core/oriented.hpp"
#include "runtime/core/per_member.hpp"
#include "runtime/core/strided_batch.hpp"
#include "runtime/scalar.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::z::potrf_batched {

/// The arguments of a call, whose arrays are on the device.
struct PotrfArgs {
    magma_uplo_t uplo;
    PerMember<int> n;
    Starts<Scalar> A;
    PerMember<int> ld;
    int* info;
    int count;

    /// If given, the kernels for one size read the triangles from here, where they show as lower
    /// ones.
    StridedBatch<Scalar> source{};

    /// For those kernels too: the other triangle becomes zero. Those that work on chip also give
    /// NaN to a member that fails, and need no info.
    bool whole = false;

    /// `own` is member b.
    [[nodiscard]] TEPHRA_HOST_DEVICE Oriented<Scalar> input(Index b, Oriented<Scalar> own) const {
        return source.given() ? oriented(source[b]) : own;
    }

    TEPHRA_HOST_DEVICE Oriented<Scalar> operator[](Index b) const {
        return {{in_global_memory(A[b]), ld[b]}, uplo == MagmaUpper};
    }

    /// Whether member b is to be factored. If not, this writes its info.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool admit(Index b) const {
        const int bad = first_bad(
            {{2, n[b] < 0}, {3, n[b] > 0 && A[b] == nullptr}, {4, ld[b] < greater(n[b], 1)}});
        if (bad != 0 || n[b] == 0) info[b] = -bad;
        return bad == 0 && n[b] > 0;
    }
};

namespace kernels {

constexpr int largest_in_registers = 32;
int largest_in_shared(const Queue& queue);

/// 64, or 32 if shared memory is short.
int largest_square(const Queue& queue);
constexpr int columns_at_a_time = 8;

/// With `progress`, a zero for each member, many blocks take each. Without, one does.
using Progress = unsigned long long;

// For members of one size. `counters` are zeros: that progress, and then one more.

void in_registers(const PotrfArgs& task, int most_blocks, const Queue& queue);
void in_shared(const PotrfArgs& task, int warps, const Queue& queue);
void by_squares(const PotrfArgs& task, int order, Progress* counters, const Queue& queue);

// For many sizes. A class in registers has a bin for each order.

void sort(const PotrfArgs& task, const ClassLimits& limits, const SortSpace& space,
          const Queue& queue);
void class_in_registers(const PotrfArgs& task, const SizeClass& members, const Queue& queue);
void class_in_shared(const PotrfArgs& task, const SizeClass& members, int warps,
                     const Queue& queue);
void class_by_squares(const PotrfArgs& task, const SizeClass& members, int order,
                      Progress* progress, const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::potrf_batched

//% output interface
#include "generated/potrf_batched_kernels.hpp"
#include "runtime/queue.hpp"

//% include "potrf/batched/parameters.hpp"

namespace tephra::z::potrf_batched {

/// For whole matrices, whose order may be 0.
void factor(magma_uplo_t uplo, const Batch<Scalar>& A, int* info, const Queue& queue);

/// For a batch of one size that is not empty, if this is a GPU. Returns whether it is.
bool factor_by_kernels(const PotrfArgs& task, const Queue& queue);

/// The same, but only if the tables keep each matrix in registers or in shared memory.
bool factor_on_chip(const PotrfArgs& task, const Queue& queue);

}  // namespace tephra::z::potrf_batched

//% output kernels "registers"
#include "generated/potrf_batched_kernels.hpp"

//% include "potrf/batched/registers.cuh"

//% output kernels "shared"
#include "generated/potrf_batched_kernels.hpp"

//% include "potrf/batched/shared.cuh"

//% output kernels "squares"
#include "generated/potrf_batched_kernels.hpp"
#include "runtime/vbatched/sort.hpp"

//% include "potrf/batched/squares.cuh"

namespace tephra::z::potrf_batched::kernels {
namespace {

struct Admit {
    PotrfArgs task;

    TEPHRA_DEVICE device::Extent operator()(Index b) const {
        return task.admit(b) ? device::Extent{task.n[b], task.n[b]} : device::Extent{};
    }
};

}  // namespace

void sort(const PotrfArgs& task, const ClassLimits& limits, const SortSpace& space,
          const Queue& queue) {
    device::sort_by_size(Admit{task}, task.count, limits, space, queue);
}

}  // namespace tephra::z::potrf_batched::kernels

//% output host
#include "generated/potrf_batched.hpp"
#include "runtime/batched.hpp"

//% include "potrf/batched/drivers.hpp"
//% include "potrf/batched/getters.hpp"

namespace tephra::z::potrf_batched {
namespace {

int call(const char* routine, Addressing addressing, magma_uplo_t uplo, const Batch<Scalar>& A,
         int* info, magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.count > 0;
        ArgumentList check(addressing);
        check.triangle(uplo);
        check.size("n", A.rows);
        check.output("dA", "ldda", A, work);
        check.pointer("info_array", info, work);
        check.batch_count(A.count);
        factor(uplo, A, info, q);
    });
}

}  // namespace

/// Factors each of a batch of Hermitian positive definite matrices, as A = L L^H or A = U^H U. Only
/// enqueues.
///
/// uplo        MagmaLower or MagmaUpper: the triangle that holds A. The other is not read or
///             written.
/// dA_array    batchCount pointers to n x n matrices, with leading dimension ldda >= max(1, n).
///             Each triangle is overwritten by L or U.
/// info_array  For each matrix 0, or the order of its first leading minor that is not positive.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zpotrf_batched(magma_uplo_t uplo, magma_int_t n, Scalar** dA_array,
                                            magma_int_t ldda, magma_int_t* info_array,
                                            magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::pointers, uplo, {dA_array, n, n, ldda, batchCount},
                info_array, queue);
}

/// magma_zpotrf_batched for a strided batch.
extern "C" magma_int_t tephra_zpotrf_batched_strided(magma_uplo_t uplo, magma_int_t n, Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided, uplo, {spaced(dA, strideA), n, n, ldda, batchCount},
                info_array, queue);
}

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signature

/// magma_zpotrf_batched for matrices that each have their own order, zero included. Only enqueues.
///
/// n, ldda     On the device, batchCount of each. Not changed.
/// info_array  As there, or minus the position of the array in which a matrix's entry is bad. Such
///             a matrix is left alone, and the others are still factored.
extern "C" magma_int_t magma_zpotrf_vbatched(magma_uplo_t uplo, magma_int_t* n, Scalar** dA_array,
                                             magma_int_t* ldda, magma_int_t* info_array,
                                             magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = batchCount > 0;
        ArgumentList check;
        check.triangle(uplo);
        check.pointer("n", n, work);
        check.pointer("dA_array", dA_array, work);
        check.pointer("ldda", ldda, work);
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        if (work) factor_varied({uplo, {n}, dA_array, {ldda}, info_array, batchCount}, q);
    });
}

// NOLINTEND(readability-non-const-parameter)

}  // namespace tephra::z::potrf_batched
