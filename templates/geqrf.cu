// Householder QR of a batch. device/qr/reflector.hpp makes the reflections for every way.

// Batches in either layout, with results that go elsewhere.
//% unit "geqrf/into.cpp"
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

    // Only the kernels that work on chip take these.

    StridedBatch<Scalar> source{};  ///< if given, the matrices are read from here
    bool by_rows = false;           ///< A's ld is that of its rows

    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<Scalar> operator[](Index b) const {
        const Strided<Scalar> stored = A[b].strided();
        return by_rows ? stored.transpose() : stored;
    }

    /// `own` is member b.
    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<Scalar> input(Index b, Strided<Scalar> own) const {
        return source.given() ? source[b] : own;
    }
};

namespace geqrf {

/// The kernel behind the way named smallsq.
namespace small {

/// `blocks` should share a multiprocessor's shared memory.
void factor(const GeqrfArgs& task, int blocks, const Queue& queue);

/// The matrices that share a block.
int per_block(int m, int n, int blocks, const Queue& queue);

}  // namespace small

namespace kernels {

/// 0 if shared memory holds none.
int slab_width(int m, int n, device::Occupancy wanted, const Queue& queue);

/// Returns whether shared memory holds a slab.
bool factor_by_slabs(const GeqrfArgs& task, device::Occupancy wanted, const Queue& queue);

void factor_unblocked(const GeqrfArgs& task, const Queue& queue);

}  // namespace kernels
}  // namespace geqrf
}  // namespace tephra::z

//% output interface
#include <array>

#include "generated/geqrf_kernels.hpp"
#include "runtime/queue.hpp"
#include "runtime/tuning.hpp"

namespace tephra::z::geqrf {

/// By max(m, n). A way that cannot take the shape gives way to slabs, and that to unblocked. On a
/// CPU, slabs is LAPACK, and the others are loops on OpenMP's threads.
enum class Variant { slabs, smallsq, unblocked };
inline constexpr std::array<std::string_view, 3> variants{"slabs", "smallsq", "unblocked"};
inline constinit tuning::Parameter variant({"geqrf_batched", precision, "variant", variants});

/// By m: the warps of a block that has a slab, and the blocks that should share a multiprocessor's
/// shared memory. More blocks have narrower slabs.
inline constexpr std::array<std::string_view, 4> warp_counts{"4", "1", "2", "8"};
inline constinit tuning::Parameter warps({"geqrf_batched", precision, "warps", warp_counts});
inline constexpr std::array<std::string_view, 8> block_counts{"1", "2", "3",  "4",
                                                              "6", "8", "12", "16"};
inline constinit tuning::Parameter blocks({"geqrf_batched", precision, "blocks", block_counts});

inline device::Occupancy occupancy_for(int m, const Queue& queue) {
    return {warps.number(queue.device, m), blocks.number(queue.device, m)};
}

/// By max(m, n): the smallsq blocks that should share a multiprocessor's shared memory.
inline constexpr std::array<std::string_view, 4> small_block_counts{"12", "4", "8", "24"};
inline constinit tuning::Parameter small_blocks({"geqrf_batched", precision, "trays",
                                                 small_block_counts});

// For a batch that is not empty.

void factor(const GeqrfArgs& task, const Queue& queue);

/// By one kernel that works on chip, if this is a GPU and the tables choose that. Returns whether
/// it did.
bool factor_on_chip(const GeqrfArgs& task, const Queue& queue);

}  // namespace tephra::z::geqrf

//% output kernels "blocks"
#include "generated/geqrf_kernels.hpp"

//% include "geqrf/unblocked.cuh"
//% include "geqrf/slabs.cuh"

//% output kernels "small"
#include "generated/geqrf_kernels.hpp"

//% include "geqrf/tiny.cuh"
//% include "geqrf/small.cuh"

//% output host
#include "generated/geqrf.hpp"
#include "runtime/batched.hpp"

//% include "geqrf/host.hpp"

namespace tephra::z::geqrf {
namespace {

Variant variant_for(int m, int n, const Queue& queue) {
    return static_cast<Variant>(variant.choice(queue.device, std::max(m, n)));
}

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

bool factor_on_chip([[maybe_unused]] const GeqrfArgs& task, [[maybe_unused]] const Queue& queue) {
    bool factored = false;
    const auto by_kernel = [&] {
        const Variant chosen = variant_for(task.A.rows, task.A.cols, queue);
        const int order = std::max(task.A.rows, task.A.cols);
        if (takes_smallsq(chosen, order)) {
            variant.took(Variant::smallsq);
            small::factor(task, small_blocks.number(queue.device, order), queue);
            factored = true;
        } else if (chosen != Variant::unblocked) {
            factored = kernels::factor_by_slabs(task, occupancy_for(task.A.rows, queue), queue);
            if (factored) variant.took(Variant::slabs);
        }
    };
    run_step(by_kernel, [] {});
    return factored;
}

void factor(const GeqrfArgs& task, const Queue& queue) {
    if (factor_on_chip(task, queue)) return;
    const auto unblocked = [&] {
        variant.took(Variant::unblocked);
        kernels::factor_unblocked(task, queue);
    };
    run_step(unblocked, [&] {
        (variant_for(task.A.rows, task.A.cols, queue) == Variant::slabs ? by_lapack
                                                                        : by_loops)(task);
    });
}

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
