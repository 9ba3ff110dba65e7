// Householder QR and least squares. device/qr/reflector.hpp makes the reflections for every way.

// Forming Q, and products with it.
//% unit "geqrf/unmqr.cu"
// Many reflections at once through gemm, for the factorisation and for those.
//% unit "geqrf/block_reflector.cu"
// Column pivoting.
//% unit "geqrf/geqp3.cu"
// Least squares, of full rank and of any.
//% unit "geqrf/gels.cu"
// All of those in a CPU's vector code.
//% unit "geqrf/lanes.cpp"
// Batches in either layout, with results that go elsewhere.
//% unit "geqrf/into.cpp"
// The same with Q and R as whole matrices.
//% unit "geqrf/fused.cu"
// One matrix.
//% unit "geqrf/single.cpp"
// A panel on the host as its Householder vectors.
//% unit "geqrf/panel_q.cpp"

//% output interface "kernels"
#include "runtime/core/strided_batch.hpp"
#include "runtime/device/launch.hpp"
#include "runtime/scalar.hpp"
#include "templates/device/small_orders.hpp"

namespace tephra::z {

/// A batch to factor. Each member gets min(m, n) taus, and an info of 0.
struct GeqrfArgs {
    Batch<Scalar> A;
    Batch<Scalar> taus;
    int* info;

    // Of the kernels, only those that work on chip take these.

    StridedBatch<Scalar> source{};  ///< if given, the matrices are read from here
    bool by_rows = false;           ///< A's ld is that of its rows

    /// From `source`, if that is given, into `factors`.
    static GeqrfArgs of(const Operand<Scalar>& factors, const Batch<Scalar>& taus, int* info,
                        const StridedBatch<Scalar>& source = {}) {
        const Batch<Scalar>& stored = factors.stored;
        return {{stored.starts(), factors.rows(), factors.cols(), stored.ld, stored.count},
                taus,
                info,
                source,
                factors.transposed()};
    }

    [[nodiscard]] StridedBatch<Scalar> factors() const {
        return StridedBatch<Scalar>::of(A.starts(), A.ld, by_rows ? MagmaTrans : MagmaNoTrans);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<Scalar> operator[](Index b) const {
        const Strided<Scalar> stored = A[b].strided();
        return by_rows ? stored.transpose() : stored;
    }

    /// `own` is member b.
    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<Scalar> input(Index b, Strided<Scalar> own) const {
        return source.given() ? source[b] : own;
    }
};

/// Q = H(1) H(2) ..., as geqrf leaves it.
struct Reflections {
    StridedBatch<Scalar> V;
    Batch<Scalar> taus;
    int rows;
    bool conjugated = false;  ///< it stands for the conjugate of that product

    [[nodiscard]] TEPHRA_HOST_DEVICE int steps() const { return taus.rows; }
    [[nodiscard]] int count() const { return taus.count; }

    /// Those from step `first` on, which leave the rows before it alone.
    [[nodiscard]] Reflections part(int first, int length) const {
        return {V.from(first, first), taus.row_range(first, length), rows - first, conjugated};
    }

    [[nodiscard]] Reflections members(Range some) const {
        return {V.members(some), taus.members(some), rows, conjugated};
    }
};

namespace geqrf {

/// The kernel behind the ways named smallsq and bordered.
namespace small {

constexpr int largest_bordered = 40;

/// `blocks` should share a multiprocessor's shared memory.
void factor(const GeqrfArgs& task, int blocks, const Queue& queue);

/// The matrices that share a block.
int per_block(int m, int n, int blocks, const Queue& queue);

}  // namespace small

/// The entries of a panel that a thread should have, and the rows that each of several blocks
/// should have.
struct PanelShares {
    int entries;
    int rows;
};

namespace kernels {

/// 0 if shared memory holds none.
int slab_width(int m, int n, device::Occupancy wanted, const Queue& queue);

/// Returns whether shared memory holds a slab.
bool factor_by_slabs(const GeqrfArgs& task, device::Occupancy wanted, const Queue& queue);

/// Returns whether the shared memory of one block, or of several, holds a matrix.
bool factor_panel_on_chip(const GeqrfArgs& task, PanelShares shares, const Queue& queue);

/// For a narrow one of any height. Returns false if scratch memory is short.
bool factor_panel_in_place(const GeqrfArgs& task, PanelShares shares, const Queue& queue);

void factor_unblocked(const GeqrfArgs& task, const Queue& queue);

}  // namespace kernels
}  // namespace geqrf
}  // namespace tephra::z

//% output interface
#include <algorithm>
#include <climits>

#include "generated/geqrf_kernels.hpp"
#include "runtime/queue.hpp"

//% include "geqrf/parameters.hpp"

namespace tephra::z::geqrf {

/// For a batch that is not empty.
void factor(const GeqrfArgs& task, const Queue& queue);

/// Whether an entry is so large that LAPACK, which adds a column's norm to its first entry, may
/// overflow where a Reflector does not.
bool is_near_overflow(Matrix<Scalar> a, int rows, int cols);

/// The widest block of reflections that LAPACK takes.
constexpr Index lapack_block = 64;

/// With less workspace than is wanted, LAPACK takes narrower blocks.
constexpr int lwork_for(Index wanted) {
    return static_cast<int>(std::min<Index>(wanted, INT_MAX));
}

}  // namespace tephra::z::geqrf

//% output kernels "blocks"
#include "generated/geqrf_kernels.hpp"

//% include "geqrf/unblocked.cuh"
//% include "geqrf/slabs.cuh"

//% output kernels "panel"
#include "generated/geqrf_kernels.hpp"

//% include "geqrf/panel.cuh"

//% output kernels "small"
#include "generated/geqrf_kernels.hpp"

//% include "geqrf/tiny.cuh"
//% include "geqrf/small.cuh"

//% output host
#include "generated/geqrf.hpp"
#include "runtime/batched.hpp"

//% include "geqrf/host.hpp"
//% include "geqrf/drivers.hpp"

namespace tephra::z::geqrf {
namespace {

int call(const char* routine, Addressing addressing, const GeqrfArgs& task, magma_queue_t queue) {
    const Batch<Scalar>& A = task.A;
    return guarded_batch({routine}, queue, task.info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.cols > 0 && A.count > 0;
        ArgumentList check(addressing);
        check.size("m", A.rows);
        check.size("n", A.cols);
        check.output("dA", "ldda", A, work);
        check.output("dtau", nullptr, task.taus, work);
        check.pointer("info_array", task.info, work);
        check.batch_count(A.count);
        if (!work) return set_info(task.info, A.count, 0, q);

        factor(task, q);
    });
}

}  // namespace

/// Factors each m x n matrix of a batch as A = Q R. Only enqueues.
///
/// dA_array    The matrices, with leading dimension ldda >= max(1, m). Each is overwritten by R
///             and, below the diagonal, by the vectors v of Q = H(1) H(2) ..., where
///             H(k) = I - tau(k) v v^H. Entry k of v is 1, and those above it are 0.
/// dtau_array  For each matrix, min(m, n) taus.
/// info_array  For each matrix 0: QR cannot fail.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zgeqrf_batched(magma_int_t m, magma_int_t n, Scalar** dA_array,
                                            magma_int_t ldda, Scalar** dtau_array,
                                            magma_int_t* info_array, magma_int_t batchCount,
                                            magma_queue_t queue) {
    return call(__func__, Addressing::pointers,
                {{dA_array, m, n, ldda, batchCount},
                 vectors(dtau_array, std::min(m, n), batchCount),
                 info_array},
                queue);
}

/// magma_zgeqrf_batched for a strided batch.
extern "C" magma_int_t tephra_zgeqrf_batched_strided(magma_int_t m, magma_int_t n, Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     Scalar* dtau, int64_t stride_tau,
                                                     magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided,
                {{spaced(dA, strideA), m, n, ldda, batchCount},
                 vectors(spaced(dtau, stride_tau), std::min(m, n), batchCount),
                 info_array},
                queue);
}

}  // namespace tephra::z::geqrf

//% include "geqrf/getters.hpp"
