// The public functions.

#include "runtime/core/single.hpp"

namespace tephra::z::potrf {
namespace {

/// The layout in which the lower triangle, as Oriented shows it, is dealt out by rows.
Dealt dealt_for_rows(magma_uplo_t uplo) {
    return uplo == MagmaLower ? Dealt::rows : Dealt::columns;
}

/// Returns the layout without the devices that have
/// nothing.
Cyclic check_shares(ArgumentList& check, Scalar* const* shares, int ld, const DealtMatrix& matrix) {
    require::pointers(check.next(), "d_lA", shares, matrix.devices_used());
    check.leading_dimension("ldda", ld, matrix.most_rows());
    return {matrix.layout.block, matrix.devices_used()};
}

int call_for_square(const char* routine, int ngpu, magma_uplo_t uplo, Dealt dealt, int n,
                    Scalar* const* shares, int ld, int* info) {
    return guarded_info({routine}, info, [&](const Queue& queue) {
        ArgumentList check;
        check.device_count(ngpu);
        check.triangle(uplo);
        check.size("n", n);
        const Cyclic layout =
            check_shares(check, shares, ld, {{public_block(n), ngpu}, dealt, n, n});
        check.pointer("info", info, n > 0);
        if (n == 0) return 0;

        backend().synchronize(queue.stream);
        if (layout.devices == 1) {
            const DeviceScope scope(0);
            return factor({as_lower(uplo, shares[0], ld), n}, without_handles(nullptr));
        }
        const int pitch = pitch_for(n);
        Team team({0, layout.devices}, n);
        team.each([&](Worker& worker) {
            worker.A = as_lower(uplo, shares[worker.rank], ld);
            worker.slots = worker.allocate(slots_each * Index{layout.block} * pitch);
        });
        return dealt == dealt_for_rows(uplo)
                   ? factor_in_rounds(team, ByRows{layout, {0, n}, n, pitch}, n)
                   : factor_in_rounds(team, ByColumns{layout, n, pitch}, n);
    });
}

std::vector<std::array<Queue, 3>> require_queues(int position, magma_queue_t queues[][3],
                                                 int devices) {
    require::pointer(position, "queues", static_cast<const void*>(queues), devices > 0);
    std::vector<std::array<Queue, 3>> plain(devices);
    for (int device = 0; device < devices; ++device) {
        for (int q = 0; q < 3; ++q)
            plain[device][q] = without_handles(queues[device][q], device, position);
    }
    return plain;
}

void require_events(int position, magma_event_t events[][5], int devices) {
    require::pointer(position, "events", static_cast<const void*>(events), devices > 0);
    for (int device = 0; device < devices; ++device)
        require::pointer(position, "an event", events[device][0]);
}

/// Leaves the triangle of a finished panel on the host.
void copy_factor(Team& team, ByRows plan, TriangleTransfer<Scalar> transfer) {
    const Range square{0, plan.columns};
    plan.transfer = &transfer;
    team.each([&](const Worker& worker) { plan.download(worker, square, square); });
    team.synchronize();
    transfer.unpack(square);
}

}  // namespace

/// magma_zpotrf_native for a matrix that is dealt out to devices 0 to ngpu - 1, in blocks of
/// nb = magma_get_zpotrf_nb(n). It follows the earlier work of their default streams and the
/// current device's, and is finished on return. Each takes 2 nb n entries of workspace.
///
/// uplo  MagmaLower, and the rows are dealt out, as by magma_zsetmatrix_1D_row_bcyclic; or
///       MagmaUpper, and the columns are, as by magma_zsetmatrix_1D_col_bcyclic.
/// d_lA  On the host: each device's share. One that has no block may be NULL.
/// ldda  At least the rows of device 0's share, and 1.
extern "C" magma_int_t magma_zpotrf_mgpu(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n,
                                         Scalar* d_lA[], magma_int_t ldda, magma_int_t* info) {
    return call_for_square(__func__, ngpu, uplo, dealt_for_rows(uplo), n, d_lA, ldda, info);
}

/// magma_zpotrf_mgpu for a matrix whose columns are dealt out, whichever triangle holds it. So
/// ldda >= max(1, n).
extern "C" magma_int_t magma_zpotrf_mgpu_right(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n,
                                               Scalar* d_lA[], magma_int_t ldda,
                                               magma_int_t* info) {
    return call_for_square(__func__, ngpu, uplo, Dealt::columns, n, d_lA, ldda, info);
}

/// magma_zpotrf_mgpu for the first k = min(m, n) columns of L, or rows of U, with the caller's
/// block, workspace, queues and events. It follows the queues' earlier work, and is finished on
/// return.
///
/// m, n          With MagmaLower m >= n, and [A11; A21] becomes [L11; A21 L11^-H]. With MagmaUpper
///               n >= m, and [A11 A12] becomes [U11, U11^-H A12].
/// nb            The layout's block, from 1. The panel starts at (0, 0) of device 0.
/// d_lP, lddp    Each device's workspace: 2 nb lddp entries, with lddp >= k. Not used if device 0
///               has the whole panel.
/// A, lda, h     If h nb >= k, the triangle of the k x k factor is also left on the host, at
///               A(off_i, off_j), with lda >= off_i + k. Otherwise A is not used.
/// queues        Three on each device. The second and third gain from a high priority.
/// events        Five of each device, of which the first is used.
/// info          As for magma_zpotrf_native. A failed minor counts from the panel's corner.
extern "C" magma_int_t magma_zpotrf3_mgpu(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t m,
                                          magma_int_t n, magma_int_t off_i, magma_int_t off_j,
                                          magma_int_t nb, Scalar* d_lA[], magma_int_t ldda,
                                          Scalar* d_lP[], magma_int_t lddp, Scalar* A,
                                          magma_int_t lda, magma_int_t h, magma_queue_t queues[][3],
                                          magma_event_t events[][5], magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& /*queue*/) {
        ArgumentList check;
        check.device_count(ngpu);
        check.triangle(uplo);
        check.at_least("m", m, uplo == MagmaLower ? std::max(n, 0) : 0);
        check.at_least("n", n, uplo == MagmaUpper ? m : 0);
        check.size("off_i", off_i);
        check.size("off_j", off_j);
        check.at_least("nb", nb, 1);
        const Cyclic layout =
            check_shares(check, d_lA, ldda, {{nb, ngpu}, dealt_for_rows(uplo), m, n});
        const int k = std::min(m, n);
        const bool several = layout.devices > 1;
        const bool to_host = k > 0 && Index{h} * nb >= k;
        require::pointers(check.next(), "d_lP", d_lP, several ? layout.devices : 0);
        check.at_least("lddp", lddp, several ? k : INT_MIN);
        check.pointer("A", A, to_host);
        check.at_least("lda", lda, to_host ? Index{off_i} + k : INT_MIN);
        check.size("h", h);
        const auto borrowed = require_queues(check.next(), queues, layout.devices);
        require_events(check.next(), events, layout.devices);
        check.pointer("info", info, k > 0);
        if (layout.devices < 1) return 0;

        StagedCopies copies(A, 0);
        std::vector<Scalar> squares(to_host ? TriangleTransfer<Scalar>::buffer_entries(k, copies)
                                            : 0);
        Team team;
        for (int device = 0; device < layout.devices; ++device) {
            team.add(std::max(m, n), borrowed[device], events[device][0]);
            team[device].A = as_lower(uplo, d_lA[device], ldda);
            team[device].slots = several ? d_lP[device] : nullptr;
        }
        const ByRows plan{layout, {0, std::max(m, n)}, k, lddp};
        const int failed = factor_in_rounds(team, plan, k);
        if (to_host) {
            const View corner = as_lower(uplo, &Matrix<Scalar>{A, lda}(off_i, off_j), lda);
            copy_factor(team, plan, {corner, nb, squares.data(), copies});
        }
        return failed;
    });
}

/// magma_zpotrf on devices 0 to ngpu - 1, for a matrix that need not fit in their memory. It passes
/// through in slabs, as large as their free memory and TEPHRA_DEVICE_MEMORY_LIMIT allow. The copies
/// are hidden behind the work best if A is pinned.
///
/// info  As for magma_zpotrf_native. It is MAGMA_ERR_DEVICE_ALLOC, and A is as it was, if a device
///       has no room for 96 rows.
extern "C" magma_int_t magma_zpotrf_m(magma_int_t ngpu, magma_uplo_t uplo, magma_int_t n, Scalar* A,
                                      magma_int_t lda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check;
        check.device_count(ngpu);
        check.triangle(uplo);
        check.size("n", n);
        check.matrix("A", A, n > 0, "lda", lda, n);
        check.pointer("info", info, n > 0);
        if (n == 0) return 0;

        backend().synchronize(queue.stream);
        const View matrix = as_lower(uplo, A, lda);
        // Where the host is the device, copies serve only to try a limit out.
        if (!memory_limit() && !backend().runs_kernels()) return factor_on_host(matrix, n);
        return factor_in_slabs(matrix, n, {0, ngpu}, WithoutRoom::fail);
    });
}

}  // namespace tephra::z::potrf
