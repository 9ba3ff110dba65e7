// Swaps and transposes of one matrix.

//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra::z::auxiliary {

/// Swaps of the rows of A, which are the columns of AT. They travel as a kernel's argument, so the
/// caller's pivots need not outlive the call, and a graph holds its own copy.
struct Swaps {
    static constexpr int most = 256;

    Matrix<Scalar> AT;
    int length;  ///< of a row
    int first;
    int count;
    int partners[most];  ///< of rows first, first + 1, ..., counting from 0
};

/// Of an m x n source. If the target is the source, m is n.
struct Transposition {
    int m;
    int n;
    Matrix<const Scalar> source;
    Matrix<Scalar> target;
    bool conjugated = false;
};

/// The order of the squares by which a matrix is transposed.
constexpr int tile_order = 32;

namespace kernels {
void swap_rows(const Swaps& swaps, const Queue& queue);
void transpose(const Transposition& job, const Queue& queue);
void transpose_in_place(const Transposition& job, const Queue& queue);
}  // namespace kernels

}  // namespace tephra::z::auxiliary

//% output kernels "moves"
#include "generated/util_auxiliary_kernels.hpp"
#include "runtime/device/device.hpp"

//% include "util/auxiliary/swap.cuh"
//% include "util/auxiliary/transpose.cuh"

//% output host
#include "generated/util_auxiliary_kernels.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/queue.hpp"

//% include "util/auxiliary/drivers.hpp"

namespace tephra::z::auxiliary {
namespace {

void check_and_transpose(const Transposition& job, const Queue& queue) {
    const bool has_entries = job.m > 0 && job.n > 0;
    ArgumentList check;
    check.size("m", job.m);
    check.size("n", job.n);
    check.matrix("dA", job.source.data, has_entries, "ldda", job.source.ld, job.m);
    check.matrix("dAT", job.target.data, has_entries, "lddat", job.target.ld, job.n);
    if (has_entries) transpose(job, queue);
}

}  // namespace

/// Swaps the rows of a matrix that is stored transposed: row i is the n entries at
/// dAT + (i - 1) * ldda. For i from k1 to k2, it changes places with row
/// ipiv[k1 - 1 + (i - k1) * inci], as in LAPACK. Rows count from 1.
///
/// ipiv is on the host, and has been read when the call returns. Only enqueues.
extern "C" void magmablas_zlaswp(magma_int_t n, Scalar* dAT, magma_int_t ldda, magma_int_t k1,
                                 magma_int_t k2, const magma_int_t* ipiv, magma_int_t inci,
                                 magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        const bool has_work = n > 0 && k1 <= k2;
        ArgumentList check;
        check.size("n", n);
        check.matrix("dAT", dAT, has_work, "ldda", ldda, n);
        check.at_least("k1", k1, 1);
        check.size("k2", k2);
        check.pointer("ipiv", ipiv, has_work);
        check.at_least("inci", inci, 1);
        if (!has_work) return;
        const HostPivots pivots{ipiv + (k1 - 1), inci, k1 - 1, k2 - k1 + 1};
        for (Index k = 0; k < pivots.count; ++k) require::at_least(6, "a pivot", pivots[k], 1);
        swap_rows({dAT, ldda}, n, pivots, q);
    });
}

/// Writes the transpose of the m x n matrix dA to dAT, which must not overlap it. Only enqueues.
extern "C" void magmablas_ztranspose(magma_int_t m, magma_int_t n, const Scalar* dA,
                                     magma_int_t ldda, Scalar* dAT, magma_int_t lddat,
                                     magma_queue_t queue) {
    guarded({__func__}, queue,
            [&](const Queue& q) { check_and_transpose({m, n, {dA, ldda}, {dAT, lddat}}, q); });
}

/// magmablas_ztranspose, which also conjugates entries that are complex.
extern "C" void magmablas_ztranspose_conj(magma_int_t m, magma_int_t n, const Scalar* dA,
                                          magma_int_t ldda, Scalar* dAT, magma_int_t lddat,
                                          magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        check_and_transpose({m, n, {dA, ldda}, {dAT, lddat}, true}, q);
    });
}

/// Transposes the n x n matrix dA where it is. Only enqueues.
extern "C" void magmablas_ztranspose_inplace(magma_int_t n, Scalar* dA, magma_int_t ldda,
                                             magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        ArgumentList check;
        check.size("n", n);
        check.matrix("dA", dA, n > 0, "ldda", ldda, n);
        if (n > 0) transpose_in_place({n, n, {dA, ldda}, {dA, ldda}}, q);
    });
}

}  // namespace tephra::z::auxiliary
