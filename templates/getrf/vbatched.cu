// LU and its solves for batches in which each matrix has its own size.
//
// The device sorts the members into size classes, and each class has a kernel: the fixed-size LU's
// code, in a loop over the class's members. Nothing is read back, so every class is launched, and
// one that is empty returns at once. The cpu back end calls the fixed-size drivers for each shape.

//% output interface "kernels"
#include "generated/getrf_kernels.hpp"
#include "runtime/vbatched/size_classes.hpp"

namespace tephra::z::getrf {

/// The arguments of a call, whose arrays are on the device.
struct VbatchedGetrfArgs {
    const int* m;
    const int* n;
    Scalar* const* A;
    const int* ld;
    int* const* pivots;  ///< null for no pivoting
    int* info;
    int count;
    Tolerances tolerances{};

    int most_m = INT_MAX;
    int most_n = INT_MAX;
    int position_of_A = 3;  ///< among the arguments

    TEPHRA_HOST_DEVICE Member operator[](Index b) const {
        return {{in_global_memory(A[b]), ld[b]},
                m[b],
                n[b],
                pivots != nullptr ? in_global_memory(pivots[b]) : nullptr,
                tolerances[b]};
    }

    /// Whether member b is to be factored. If not, this writes its info.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool admit(Index b) const {
        const bool work = m[b] > 0 && n[b] > 0;
        const int bad =
            first_bad({{1, m[b] < 0},
                       {2, n[b] < 0},
                       {3, m[b] > most_m},
                       {4, n[b] > most_n},
                       {position_of_A, work && A[b] == nullptr},
                       {position_of_A + 1, ld[b] < greater(m[b], 1)},
                       {position_of_A + 2, work && pivots != nullptr && pivots[b] == nullptr},
                       {position_of_A + 2, !(tolerances[b] >= 0)}});
        if (bad != 0 || !work) info[b] = -bad;
        return bad == 0 && work;
    }
};

struct VbatchedGetrsArgs {
    magma_trans_t trans;
    const int* n;
    const int* nrhs;
    Scalar* const* A;
    const int* lda;
    int* const* pivots;
    Scalar* const* B;
    const int* ldb;
    int* info;
    int count;
    PivotCheck check;

    /// Writes member b's info, and says whether there is anything to solve.
    [[nodiscard]] TEPHRA_HOST_DEVICE bool admit(Index b) const {
        const bool work = n[b] > 0 && nrhs[b] > 0;
        const int bad = first_bad({{2, n[b] < 0},
                                   {3, nrhs[b] < 0},
                                   {4, work && A[b] == nullptr},
                                   {5, lda[b] < greater(n[b], 1)},
                                   {6, work && pivots[b] == nullptr},
                                   {7, work && B[b] == nullptr},
                                   {8, ldb[b] < greater(n[b], 1)}});
        info[b] = -bad;
        return bad == 0 && work;
    }
};

namespace kernels {

void sort(const VbatchedGetrfArgs& task, const ClassLimits& limits, const SortSpace& space,
          const Queue& queue);

// Each factors the members of one class.

/// For squares, whose orders are all served by one kernel of the LU in registers.
void class_in_registers(const VbatchedGetrfArgs& task, const SizeClass& members,
                        const Queue& queue);
void class_in_registers_nopiv(const VbatchedGetrfArgs& task, const SizeClass& members,
                              const Queue& queue);

/// For squares.
void class_bordered(const VbatchedGetrfArgs& task, const SizeClass& members, const Queue& queue);
bool can_border(int bottom, int top);

/// `cache` is the KiB of a multiprocessor's shared memory that the class leaves to L1.
SlabsPlan plan_class(int top, device::Occupancy wanted, int cache, const Queue& queue);
void class_left_looking(const VbatchedGetrfArgs& task, const SizeClass& members, SlabsPlan plan,
                        const Queue& queue);

/// What the tables choose for right_looking. parameters.hpp says what each is.
struct JobSizes {
    int blocks;
    int cache;
    int stride;
    int finish;
    int width;
};

/// For any sizes, in a class that is measured. `progress` is a zero for each member.
void class_right_looking(const VbatchedGetrfArgs& task, const SizeClass& members,
                         const JobSizes& wanted, unsigned long long* progress, const Queue& queue);

// The solves. Members with one right-hand side qualify for the restricted classes.

void sort(const VbatchedGetrsArgs& task, const ClassLimits& limits, const SortSpace& space,
          const Queue& queue);
void solve_class_in_shared(const VbatchedGetrsArgs& task, const SizeClass& members, bool restricted,
                           int warps, const Queue& queue);
int largest_class_in_shared(const Queue& queue);
void solve_class_in_place(const VbatchedGetrsArgs& task, const SizeClass& members,
                          const Queue& queue);

}  // namespace kernels
}  // namespace tephra::z::getrf

//% output interface
#include "generated/getrf.hpp"
#include "generated/getrf_vbatched_kernels.hpp"

//% include "getrf/vbatched/parameters.hpp"

//% for suffix, pivoting in [("", "true"), ("_nopiv", "false")]
//% output kernels "registers" ~ suffix
#include "generated/getrf_vbatched_kernels.hpp"

//% include "getrf/vbatched/registers.cuh"

namespace tephra::z::getrf::kernels {

void class_in_registers$suffix$(const VbatchedGetrfArgs& task, const SizeClass& members,
                                const Queue& queue) {
    launch_in_registers<$pivoting$>(task, members, queue);
}

}  // namespace tephra::z::getrf::kernels

//% endfor
//% for part in ["bordered", "left_looking", "right_looking", "solve"]
//% output kernels part
#include "generated/getrf_vbatched_kernels.hpp"

//% include "getrf/vbatched/" ~ part ~ ".cuh"

//% endfor
//% output kernels "sort"
#include "generated/getrf_vbatched_kernels.hpp"
#include "runtime/vbatched/sort.hpp"

namespace tephra::z::getrf::kernels {
namespace {

struct AdmitGetrf {
    VbatchedGetrfArgs task;

    TEPHRA_DEVICE device::Extent operator()(Index b) const {
        const int m = task.m[b];
        const int n = task.n[b];
        return task.admit(b) ? device::Extent{m, n, m == n} : device::Extent{};
    }
};

}  // namespace

void sort(const VbatchedGetrfArgs& task, const ClassLimits& limits, const SortSpace& space,
          const Queue& queue) {
    device::sort_by_size(AdmitGetrf{task}, task.count, limits, space, queue);
}

}  // namespace tephra::z::getrf::kernels

//% output host
#include "generated/getrf_vbatched.hpp"
#include "runtime/batched.hpp"

//% include "getrf/vbatched/host.hpp"
//% include "getrf/vbatched/drivers.hpp"
//% include "getrf/vbatched/getters.hpp"

namespace tephra::z::getrf {

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signatures

/// magma_zgetrf_batched for matrices that each have their own sizes, zero included. Only enqueues.
///
/// m, n, ldda  On the device, batchCount of each. Not changed.
/// info_array  For each matrix 0, its first zero pivot, or minus the position of the array in which
///             its entry is bad. Such a matrix is left alone, and the others are still factored.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code. A bad entry shows in info_array alone.
extern "C" magma_int_t magma_zgetrf_vbatched(magma_int_t* m, magma_int_t* n, Scalar** dA_array,
                                             magma_int_t* ldda, magma_int_t** dipiv_array,
                                             magma_int_t* info_array, magma_int_t batchCount,
                                             magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const VbatchedGetrfArgs task{m, n, dA_array, ldda, dipiv_array, info_array, batchCount};
        ArgumentList check = check_matrices(task);
        check.pointer("dipiv_array", dipiv_array, batchCount > 0);
        check.pointer("info_array", info_array, batchCount > 0);
        check.batch_count(batchCount);
        factor_varied(task, nullptr, q);
    });
}

/// magma_zgetrf_vbatched with the caller's workspace. It is also quicker to start, because it
/// launches no kernel for sizes beyond the largest.
///
/// max_m, max_n       No less than any m and any n. A larger matrix is left alone, with -3 or -4
///                    as its info.
/// max_minmn, max_mxn Not used.
/// work               *lwork bytes on the device, at any alignment.
/// lwork              On the host. If *lwork < 0 the call only sets it to the bytes needed, which
///                    depend on batchCount alone, and the other pointers may be NULL.
extern "C" magma_int_t magma_zgetrf_vbatched_max_nocheck_work(
    magma_int_t* m, magma_int_t* n, magma_int_t max_m, magma_int_t max_n, magma_int_t max_minmn,
    magma_int_t max_mxn, Scalar** dA_array, magma_int_t* ldda, magma_int_t** dipiv_array,
    magma_int_t* info_array, void* work, magma_int_t* lwork, magma_int_t batchCount,
    magma_queue_t queue) {
    MAGMA_UNUSED(max_minmn);
    MAGMA_UNUSED(max_mxn);
    const int given = lwork != nullptr ? *lwork : 0;
    if (given < 0) {
        return guarded({__func__}, [&] {
            require::size(13, "batchCount", batchCount);
            *lwork = workspace_bytes(batchCount);
        });
    }
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        VbatchedGetrfArgs task{m, n, dA_array, ldda, dipiv_array, info_array, batchCount};
        task.most_m = max_m;
        task.most_n = max_n;
        task.position_of_A = 7;
        const int needed = workspace_bytes(batchCount);
        ArgumentList check = check_matrices(task);
        check.pointer("dipiv_array", dipiv_array, batchCount > 0);
        check.pointer("info_array", info_array, batchCount > 0);
        check.pointer("work", work, needed > 0 && given > 0);
        check.pointer("lwork", lwork);
        require::at_least(check.last(), "*lwork", given, needed);
        check.batch_count(batchCount);
        factor_varied(task, needed > 0 ? work : nullptr, q);
    });
}

/// magma_zgetrf_vbatched without pivoting: see magma_zgetrf_nopiv_batched.
extern "C" magma_int_t magma_zgetrf_nopiv_vbatched(magma_int_t* m, magma_int_t* n,
                                                   Scalar** dA_array, magma_int_t* ldda,
                                                   magma_int_t* info_array, magma_int_t batchCount,
                                                   magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const VbatchedGetrfArgs task{m, n, dA_array, ldda, nullptr, info_array, batchCount};
        ArgumentList check = check_matrices(task);
        check.pointer("info_array", info_array, batchCount > 0);
        check.batch_count(batchCount);
        factor_varied(task, nullptr, q);
    });
}

/// magma_zgetrf_nopiv_vbatched with static pivoting. A pivot whose modulus is below its matrix's
/// tolerance is replaced by the number of that modulus with the same sign, or the same phase. A
/// tolerance of 0 replaces nothing.
///
/// dtol_array  On the device, a tolerance >= 0 for each matrix; or NULL.
/// eps         The tolerance of every matrix, if dtol_array is NULL.
/// info_array  With a tolerance above 0, the number of pivots that were replaced. With 0, the first
///             zero pivot. For a bad entry, as in magma_zgetrf_vbatched.
extern "C" magma_int_t magma_zgetrf_nopiv_expert_vbatched(
    magma_int_t* m, magma_int_t* n, Scalar** dA_array, magma_int_t* ldda, Real* dtol_array,
    Real eps, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const VbatchedGetrfArgs task{m,       n,          dA_array,   ldda,
                                     nullptr, info_array, batchCount, {dtol_array, eps}};
        ArgumentList check = check_matrices(task);
        check.next();  // dtol_array
        if (const int position = check.next(); dtol_array == nullptr && !(eps >= 0))
            throw Error(-position, "eps is negative or NaN");
        check.pointer("info_array", info_array, batchCount > 0);
        check.batch_count(batchCount);
        factor_varied(task, nullptr, q);
    });
}

// NOLINTEND(readability-non-const-parameter)

/// magma_zgetrs_batched for the output of magma_zgetrf_vbatched. Only enqueues.
///
/// n, nrhs, ldda, lddb  On the device, batchCount of each. Not changed.
/// info_array           For each member 0, or minus the position of the array in which its entry
///                      is bad. Such a member is left alone, and the others are still solved. One
///                      with a bad pivot gets -6, and is treated as in magma_zgetrs_batched.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zgetrs_vbatched(magma_trans_t trans, magma_int_t* n,
                                              magma_int_t* nrhs, Scalar** dA_array,
                                              magma_int_t* ldda, magma_int_t** dipiv_array,
                                              Scalar** dB_array, magma_int_t* lddb,
                                              magma_int_t* info_array, magma_int_t batchCount,
                                              magma_queue_t queue) {
    return guarded_batch({__func__}, queue, info_array, batchCount, [&](const Queue& q) {
        const bool work = batchCount > 0;
        ArgumentList check;
        check.transpose("trans", trans);
        check.pointer("n", n, work);
        check.pointer("nrhs", nrhs, work);
        check.pointer("dA_array", dA_array, work);
        check.pointer("ldda", ldda, work);
        check.pointer("dipiv_array", dipiv_array, work);
        check.pointer("dB_array", dB_array, work);
        check.pointer("lddb", lddb, work);
        check.pointer("info_array", info_array, work);
        check.batch_count(batchCount);
        solve_varied({trans, n, nrhs, dA_array, ldda, dipiv_array, dB_array, lddb, info_array,
                      batchCount, PivotCheck::of(6, q)},
                     q);
    });
}

}  // namespace tephra::z::getrf
