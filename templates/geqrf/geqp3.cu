// QR with column pivoting.
//
// The pivots of a tall matrix are those of its R, so they can be chosen on that small triangle. The
// columns then go through plain QR in their order, which spreads their rows over the device.

//% output interface "kernels"
#include "generated/geqrf_kernels.hpp"
#include "templates/device/qr/pivoted.hpp"

namespace tephra::z::geqrf {

/// A job of teams.cuh, which works on a copy.
struct Pivoting {
    Batch<Scalar> A;
    Batch<int> pivots;
    Batch<Scalar> taus;  ///< if not given, A is an upper triangle, and only its pivots are wanted
    int count = A.count;

    [[nodiscard]] TEPHRA_HOST_DEVICE int ld() const { return A.rows | 1; }
    [[nodiscard]] Index entries(int /*threads*/) const {
        return (Index{ld()} + PivotingSpace<Scalar>::arrays) * A.cols;
    }

    template <class Team>
    TEPHRA_HOST_DEVICE void operator()(const Team& team, Scalar* memory, Index b,
                                       bool shadow) const {
        const Matrix<Scalar> a = A[b];
        const Strided<Scalar, typename Team::Offset> copy{memory, 1, ld()};
        const PivotingSpace<Scalar> space(copy.from(0, A.cols).data, A.cols);
        const bool whole = taus.given();
        for_each_team_entry(team, A.rows, A.cols, [&](int i, int j) {
            copy(i, j) = whole || i <= j ? a(i, j) : Scalar{};
        });
        team.sync();
        factor_with_pivoting(team, copy, A.rows, A.cols, 0, space);
        if (shadow) return;
        for (int j = team.rank; j < A.cols; j += team.size) pivots[b][j] = space.order[j] + 1;
        if (!whole) return;
        for (int k = team.rank; k < taus.rows; k += team.size) taus[b][k] = space.taus[k];
        for_each_team_entry(team, A.rows, A.cols, [&](int i, int j) { a(i, j) = copy(i, j); });
    }
};

struct GatherColumns {
    Batch<Scalar> source;
    Batch<int> pivots;
    Batch<Scalar> target;

    TEPHRA_HOST_DEVICE void operator()(Index b, int i, int j) const {
        target[b](i, j) = source[b](i, pivots[b][j] - 1);
    }
};

/// The pivots of matrices that have no rows.
struct CountColumns {
    Batch<int> pivots;

    TEPHRA_HOST_DEVICE void operator()(Index b, int j, int /*only*/) const { pivots[b][j] = j + 1; }
};

namespace kernels {
void factor_with_pivots(const Pivoting& job, int entries_each, const Queue& queue);
}

}  // namespace tephra::z::geqrf

//% output interface
#include "generated/geqrf.hpp"
#include "generated/geqrf_geqp3_kernels.hpp"

namespace tephra::z::geqp3 {

/// By m. triangle needs twice as many rows as columns, and else gives way to columns.
enum class Variant { columns, triangle };
inline constexpr std::array<std::string_view, 2> variants{"columns", "triangle"};
inline constinit tuning::Parameter variant({"geqp3_batched", precision, "variant", variants});

/// By max(m, n): the entries that each thread should have, of a matrix in shared memory. gelsy's
/// triangles follow it too.
inline constexpr std::array<std::string_view, 4> entry_counts{"32", "16", "64", "128"};
inline constinit tuning::Parameter entries({"geqp3_batched", precision, "entries", entry_counts});

}  // namespace tephra::z::geqp3

//% output kernels "teams"
#include "generated/geqrf_geqp3_kernels.hpp"
#include "runtime/core/striped.hpp"
#include "runtime/device/entrywise.hpp"

//% include "geqrf/teams.cuh"

namespace tephra::z::geqrf::kernels {

void factor_with_pivots(const Pivoting& job, int entries_each, const Queue& queue) {
    run_by_columns(job, job.A.rows, job.A.cols, entries_each, queue);
}

}  // namespace tephra::z::geqrf::kernels

TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::geqrf::GatherColumns>);
TEPHRA_ENTRYWISE(tephra::StripedEntries<tephra::z::geqrf::CountColumns>);

//% output host
#include "generated/geqrf_geqp3.hpp"

#include <vector>

#include "generated/geqrf_lanes.hpp"
#include "generated/util_moves.hpp"
#include "magma_lapack.h"
#include "runtime/batched.hpp"
#include "runtime/core/stripes.hpp"

//% include "geqrf/host_teams.hpp"

namespace tephra::z::geqp3 {
namespace {

using geqrf::Pivoting;

/// For whole matrices.
void by_lapack(const Pivoting& job, const Queue& queue) {
    const Batch<Scalar>& A = job.A;
    const int size = geqrf::lwork_for((A.cols + Index{1}) * (geqrf::lapack_block + 2));
    std::vector<Scalar> work(size);
    //% if complex
    std::vector<Real> norms(Index{2} * A.cols);
    //% endif
    for (int b = 0; b < A.count; ++b) {
        if (const Range own{b, b + 1}; geqrf::is_near_overflow(A[b], A.rows, A.cols)) {
            geqrf::run_on_host(
                Pivoting{A.members(own), job.pivots.members(own), job.taus.members(own)}, queue);
            continue;
        }
        int info = 0;
        std::fill_n(job.pivots[b].data, A.cols, 0);
        lapackf77_zgeqp3(&A.rows, &A.cols, A[b].data, &A.ld, job.pivots[b].data, job.taus[b].data,
                         work.data(), &size,
                         //% if complex
                         norms.data(),
                         //% endif
                         &info);
    }
}

void by_columns(const Pivoting& job, const Queue& queue) {
    const Batch<Scalar>& A = job.A;
    const int each = entries.number(queue.device, std::max(A.rows, A.cols));
    run_step([&] { geqrf::kernels::factor_with_pivots(job, each, queue); },
             [&] {
                 if (host_qr::factor_with_pivots(job, queue)) return;
                 if (job.taus.given() && geqrf::suits_lapack(A.rows, A.cols, queue))
                     return by_lapack(job, queue);
                 geqrf::run_on_host(job, queue);
             });
}

void by_triangle(const Pivoting& job, int* info, const Queue& queue) {
    const Batch<Scalar>& A = job.A;
    const moves::ByColumns saved({{{}, A.rows, A.cols, A.rows, A.count}}, {A}, MagmaFull, queue);
    geqrf::factor({A, job.taus, info}, queue);
    by_columns({A.row_range(0, A.cols), job.pivots, {}}, queue);
    for_each_entry({A.rows, A.cols, A.count}, false,
                   geqrf::GatherColumns{saved.batch(), job.pivots, A}, queue);
    geqrf::factor({A, job.taus, info}, queue);
}

void factor(const Pivoting& job, int* info, const Queue& queue) {
    const Batch<Scalar>& A = job.A;
    const auto chosen = static_cast<Variant>(variant.choice(queue.device, A.rows));
    if (chosen == Variant::columns || A.cols > A.rows / 2) {
        variant.took(Variant::columns);
        by_columns(job, queue);
        return set_info(info, A.count, 0, queue);
    }
    variant.took(Variant::triangle);
    moves::for_each_part(A.count, Index{A.rows} * A.cols, queue, [&](Range some) {
        by_triangle({A.members(some), job.pivots.members(some), job.taus.members(some)},
                    info + some.begin, queue);
    });
}

int call(const char* routine, Addressing addressing, const Pivoting& job, int* info,
         magma_queue_t queue) {
    const Batch<Scalar>& A = job.A;
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.cols > 0 && A.count > 0;
        ArgumentList check(addressing);
        check.size("m", A.rows);
        check.size("n", A.cols);
        check.output("dA", "ldda", A, work);
        check.output("djpvt", nullptr, job.pivots,
                     A.cols > 0 && A.count > 0 && (work || job.pivots.given()));
        check.output("dtau", nullptr, job.taus, work);
        check.pointer("info_array", info, work);
        check.batch_count(A.count);
        if (work) return factor(job, info, q);

        if (A.count > 0 && job.pivots.given())
            for_each_entry({A.cols, 1, A.count}, false, geqrf::CountColumns{job.pivots}, q);
        set_info(info, A.count, 0, q);
    });
}

}  // namespace

/// Factors each m x n matrix of a batch as A P = Q R. Each step takes the first of the columns
/// whose remaining part has the largest norm, so R's diagonal does not grow in size, but for
/// rounding. Only enqueues.
///
/// dA_array     The matrices, with ldda >= max(1, m). Overwritten as by magma_zgeqrf_batched.
/// djpvt_array  For each matrix n entries: column j of A P is column jpvt[j] of A, counting from 1.
///              Unlike LAPACK's they are not read, so no column can be held in front.
/// dtau_array   For each matrix, min(m, n) taus.
/// info_array   For each matrix 0.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zgeqp3_batched(magma_int_t m, magma_int_t n, Scalar** dA_array,
                                             magma_int_t ldda, magma_int_t** djpvt_array,
                                             Scalar** dtau_array, magma_int_t* info_array,
                                             magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::pointers,
                {{dA_array, m, n, ldda, batchCount},
                 vectors(djpvt_array, n, batchCount),
                 vectors(dtau_array, std::min(m, n), batchCount)},
                info_array, queue);
}

/// tephra_zgeqp3_batched for a strided batch.
extern "C" magma_int_t tephra_zgeqp3_batched_strided(magma_int_t m, magma_int_t n, Scalar* dA,
                                                     magma_int_t ldda, int64_t strideA,
                                                     magma_int_t* djpvt, int64_t stride_jpvt,
                                                     Scalar* dtau, int64_t stride_tau,
                                                     magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return call(__func__, Addressing::strided,
                {{spaced(dA, strideA), m, n, ldda, batchCount},
                 vectors(spaced(djpvt, stride_jpvt), n, batchCount),
                 vectors(spaced(dtau, stride_tau), std::min(m, n), batchCount)},
                info_array, queue);
}

}  // namespace tephra::z::geqp3
