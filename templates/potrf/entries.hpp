// The public functions.

#include "runtime/batched.hpp"

namespace tephra::z::potrf {
namespace {

struct WorkBytes {
    int host;
    int device;
};

WorkBytes work_bytes(const Task& task, const Queue& queue) {
    return {static_cast<int>(staged_entries(task, queue) * sizeof(Scalar)),
            task.mode == MagmaHybrid ? 0 : static_cast<int>(sizeof(int))};
}

}  // namespace

/// Factors one Hermitian positive definite matrix on the device, as A = L L^H or A = U^H U. No part
/// of the work goes to the host. Finished on return.
///
/// uplo  MagmaLower or MagmaUpper: the triangle that holds A. The other is not read or written.
/// dA    n x n, with leading dimension ldda >= max(1, n). The triangle is overwritten by L or U.
/// info  On the host, and also returned: 0; the order of the first leading minor that is not
///       positive; minus the position of a bad argument; or a MAGMA_ERR code.
extern "C" magma_int_t magma_zpotrf_native(magma_uplo_t uplo, magma_int_t n, Scalar* dA,
                                           magma_int_t ldda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        return factor({as_lower(uplo, dA, ldda), n}, queue);
    });
}

/// magma_zpotrf_native, or the same with the diagonal blocks factored on the host: whichever the
/// tuning table names for this device and order.
extern "C" magma_int_t magma_zpotrf_gpu(magma_uplo_t uplo, magma_int_t n, Scalar* dA,
                                        magma_int_t ldda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        return factor({as_lower(uplo, dA, ldda), n, faster_mode(n, queue)}, queue);
    });
}

/// magma_zpotrf_gpu with the caller's choices.
///
/// nb    The width of a panel, from 1.
/// mode  MagmaNative, or MagmaHybrid to factor each panel's diagonal block on the host while the
///       device updates the rest. Those blocks are of order 8192 at most.
extern "C" magma_int_t magma_zpotrf_expert_gpu(magma_uplo_t uplo, magma_int_t n, Scalar* dA,
                                               magma_int_t ldda, magma_int_t* info, magma_int_t nb,
                                               magma_mode_t mode) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        check.at_least("nb", nb, 1);
        check.mode(mode);
        return factor({as_lower(uplo, dA, ldda), n, mode, nb}, queue);
    });
}

/// magma_zpotrf_expert_gpu with the caller's workspace, events and queues. It follows the earlier
/// work of both queues, and is NOT finished on return: wait for either queue before using dA or
/// freeing the workspace.
///
/// info          With MagmaNative it is a copy on the first queue. If it is pinned, neither it nor
///               the value returned tells of a failed minor before that wait. If it is not, CUDA
///               makes the call wait.
/// recnb         The most columns of a panel that one kernel takes, from 1.
/// host_work     *lwork_host bytes on the host, best pinned.
/// device_work   *lwork_device bytes on the device.
/// events        Two, of the queues' device.
/// queues        Two, on one device. The panels go on the second, which gains from a high priority.
///
/// If *lwork_host or *lwork_device is negative, both are set to the bytes that these n, mode and nb
/// need (unless n is 0), and nothing else is done or checked.
extern "C" magma_int_t magma_zpotrf_expert_gpu_work(
    magma_uplo_t uplo, magma_int_t n, Scalar* dA, magma_int_t ldda, magma_int_t* info,
    magma_mode_t mode, magma_int_t nb, magma_int_t recnb, void* host_work, magma_int_t* lwork_host,
    void* device_work, magma_int_t* lwork_device, magma_event_t events[2],
    magma_queue_t queues[2]) {
    const Task task{as_lower(uplo, dA, ldda), std::max(n, 0), mode, nb, recnb};
    if (info != nullptr) *info = 0;
    const int code = guarded({__func__}, [&] {
        const WorkBytes needed = work_bytes(task, without_handles(nullptr));
        if (lwork_host != nullptr && lwork_device != nullptr &&
            (*lwork_host < 0 || *lwork_device < 0)) {
            if (n != 0) *lwork_host = needed.host;
            if (n != 0) *lwork_device = needed.device;
            return;
        }
        ArgumentList check = check_matrix(uplo, n, dA, ldda);
        check.pointer("info", info, n > 0);
        check.mode(mode);
        check.at_least("nb", nb, 1);
        check.at_least("recnb", recnb, 1);
        if (n == 0) return;
        check.pointer("host_work", host_work, needed.host > 0);
        check.pointer("lwork_host", lwork_host);
        require::at_least(check.last(), "*lwork_host", *lwork_host, needed.host);
        check.pointer("device_work", device_work, needed.device > 0);
        check.pointer("lwork_device", lwork_device);
        require::at_least(check.last(), "*lwork_device", *lwork_device, needed.device);
        check.pointer("events", events);
        for (int k = 0; k < 2; ++k) require::pointer(check.last(), "an event", events[k]);
        check.pointer("queues", queues);
        const Queue bulk = without_handles(queues[0]);
        const Queue ahead = without_handles(queues[1]);
        require::between(check.last(), "the second queue's device", ahead.device, bulk.device,
                         bulk.device);

        const QueueScope scope(bulk);
        const auto join = [&] {
            backend().record(events[0], bulk.stream);
            backend().record(events[1], ahead.stream);
            backend().wait(ahead.stream, events[0]);
            backend().wait(bulk.stream, events[1]);
        };
        int* const device_info = static_cast<int*>(device_work);
        *info = factor_with_look_ahead(
            task, {}, {bulk, ahead, join, device_info, static_cast<Scalar*>(host_work)});
        if (mode == MagmaNative) copy_block<int>({info, 1}, {device_info, 1}, 1, 1, bulk);
        join();
    });
    if (info == nullptr) return code;
    if (code != MAGMA_SUCCESS) *info = code;
    return *info;
}

/// magma_zpotrf_native for callers that build a blocked Cholesky of their own. It only enqueues,
/// and can be captured in a graph.
///
/// recnb   The most columns that one kernel takes, from 1.
/// gbstep  The columns of the caller's matrix that come before dA.
/// dinfo   On the device, and zeroed by the caller. If it is still 0, it takes gbstep plus the
///         order of the first leading minor that is not positive. If the call fails, it takes the
///         code.
/// info    On the host, and also returned: 0, minus the position of a bad argument, or a MAGMA_ERR
///         code.
extern "C" magma_int_t magma_zpotrf_rectile_native(magma_uplo_t uplo, magma_int_t n,
                                                   magma_int_t recnb, Scalar* dA, magma_int_t ldda,
                                                   magma_int_t gbstep, magma_int_t* dinfo,
                                                   magma_int_t* info, magma_queue_t queue) {
    const int code = guarded_batch({__func__}, queue, dinfo, 1, [&](const Queue& q) {
        ArgumentList check;
        check.triangle(uplo);
        check.size("n", n);
        check.at_least("recnb", recnb, 1);
        check.matrix("dA", dA, n > 0, "ldda", ldda, n);
        check.size("gbstep", gbstep);
        check.pointer("dinfo", dinfo, n > 0);
        check.pointer("info", info, n > 0);
        if (n == 0) return;
        const Task task{as_lower(uplo, dA, ldda), n, MagmaNative, n, recnb};
        Panels({task, nullptr, q}, dinfo, gbstep).factor({0, n});
    });
    if (info != nullptr) *info = code;
    return code;
}

/// A width of panel that suits device 0, for the routines that take an nb. It is also the
/// block by which a matrix must be dealt out for magma_zpotrf_mgpu.
extern "C" magma_int_t magma_get_zpotrf_nb(magma_int_t n) {
    return guarded_value({__func__}, 256, [&] { return public_block(n); });
}

/// The same, which is also the block of magma_zpotrf_mgpu_right's layout.
extern "C" magma_int_t magma_get_zpotrf_right_nb(magma_int_t n) {
    return guarded_value({__func__}, 256, [&] { return public_block(n); });
}

}  // namespace tephra::z::potrf
