// Cholesky of a matrix on the host: its triangle goes to the device, is factored, and comes back.

#include <algorithm>
#include <vector>

#include "generated/potrf_mgpu.hpp"
#include "runtime/core/buffer.hpp"
#include "runtime/core/single.hpp"
#include "runtime/distributed/triangle_transfer.hpp"

namespace tephra::z::potrf {
namespace {

/// Callers of the expert routine give device memory only for more than two panels.
bool is_large(int n) {
    return n > 2 * public_block(n);
}

int factor_on_device(View A, int n, Matrix<Scalar> room, const Queue& queue) {
    constexpr int columns_in_a_copy = 512;
    const View copy{room, A.transposed};
    const Range all{0, n};
    StagedCopies copies(A.stored.data, ring_bytes(queue.device, n));
    std::vector<Scalar> squares(TriangleTransfer<Scalar>::buffer_entries(n, copies));
    TriangleTransfer transfer(A, columns_in_a_copy, squares.data(), copies);
    backend().synchronize(queue.stream);  // its earlier work may be what fills A
    transfer.pack(all);
    try {
        transfer.upload(copy, all, all, queue);
        const int info = factor({copy, n, faster_mode(n, queue)}, queue);
        transfer.download(copy, all, all, queue);
        backend().synchronize(queue.stream);
        transfer.unpack(all);
        return info;
    } catch (...) {
        backend().synchronize(queue.stream);  // a copy under way must not outlive its memory
        throw;
    }
}

}  // namespace

/// magma_zpotrf_gpu for a matrix on the host, which is quicker to move if it is pinned. A small
/// one is factored where it is. One that does not fit in the current device's free memory, or in
/// TEPHRA_DEVICE_MEMORY_LIMIT, passes through it as for magma_zpotrf_m; with no room for
/// 256 rows, the host factors it.
extern "C" magma_int_t magma_zpotrf(magma_uplo_t uplo, magma_int_t n, Scalar* A, magma_int_t lda,
                                    magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_matrix(uplo, n, A, lda);
        check.pointer("info", info, n > 0);
        const View matrix = as_lower(uplo, A, lda);
        memory_limit();  // a bad one is reported at any order
        backend().synchronize(queue.stream);
        if (!is_large(n) || !backend().runs_kernels()) return factor_on_host(matrix, n);

        const int ld = pitch_for(n);
        const auto rows_that_fit = static_cast<Index>(memory_to_spare() / sizeof(Scalar) / ld);
        if (rows_that_fit < std::min(n, blocks_in_a_good_slab * alignment))
            return factor_on_host(matrix, n);
        if (rows_that_fit >= n) {
            try {
                const Buffer<Scalar> room(Memory::device, Index{ld} * n);
                return factor_on_device(matrix, n, {room.data(), ld}, queue);
            } catch (const Error& error) {
                // A is as it was: no device memory is taken once the factor starts to come back.
                if (error.code() != MAGMA_ERR_DEVICE_ALLOC) throw;
            }
        }
        return factor_in_slabs(matrix, n, {queue.device, queue.device + 1}, WithoutRoom::use_host);
    });
}

/// magma_zpotrf with the caller's device memory and queues. Finished on return.
///
/// dA      Room for n columns on the queues' device, with ldda >= n. What it holds is lost.
/// queues  Two, whose earlier work comes first.
///
/// If n <= 2 * magma_get_zpotrf_nb(n), dA and queues are not used, and may be NULL.
extern "C" magma_int_t magma_zpotrf_expert(magma_uplo_t uplo, magma_int_t n, Scalar* A,
                                           magma_int_t lda, Scalar* dA, magma_int_t ldda,
                                           magma_int_t* info, magma_queue_t* queues) {
    return guarded_info({__func__}, info, [&](const Queue& /*default_queue*/) {
        const bool large = is_large(n);
        ArgumentList check = check_matrix(uplo, n, A, lda);
        check.pointer("dA", dA, large);
        check.at_least("ldda", ldda, large ? n : INT_MIN);
        check.pointer("info", info, n > 0);
        check.pointer("queues", queues, large);

        const View matrix = as_lower(uplo, A, lda);
        if (!large || !backend().runs_kernels()) return factor_on_host(matrix, n);
        on_queue(queues[1], [](const Queue& other) { backend().synchronize(other.stream); });
        const Queue queue = without_handles(queues[0]);
        const QueueScope scope(queue);
        return factor_on_device(matrix, n, {dA, ldda}, queue);
    });
}

}  // namespace tephra::z::potrf
