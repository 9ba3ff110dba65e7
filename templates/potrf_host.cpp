// Cholesky of a matrix on the host: its triangle goes to the device, is factored, and comes back.

#include <algorithm>
#include <vector>

#include "generated/potrf.hpp"
#include "runtime/buffer.hpp"
#include "runtime/copy.hpp"
#include "runtime/entrywise.hpp"
#include "runtime/single.hpp"

namespace tephra::z::potrf {
namespace {

/// Moves a triangle by block columns. The squares on the diagonal pass through a buffer on the
/// host, so that the other triangle is left alone there.
class TriangleFerry {
public:
    TriangleFerry(View host, View device, int n, const Queue& queue)
        : host_(host), device_(device), n_(n), queue_(queue), squares_(Index{width} * n) {}

    /// A copy that an error left under way must not outlive its memory.
    ~TriangleFerry() {
        guarded({"work memory"}, [&] { backend().synchronize(queue_.stream); });
    }

    TriangleFerry(const TriangleFerry&) = delete;
    TriangleFerry& operator=(const TriangleFerry&) = delete;

    void upload() {
        for_each_block([&](int j, int cols) {
            entrywise_on_host(triangle_of(cols), CopyEntry{square_at(j), host_.from(j, j)});
            copy(device_.from(j, j), square_at(j), cols, cols);
            copy(device_.from(j + cols, j), host_.from(j + cols, j), n_ - j - cols, cols);
        });
    }

    void download() {
        for_each_block([&](int j, int cols) {
            copy(square_at(j), device_.from(j, j), cols, cols);
            copy(host_.from(j + cols, j), device_.from(j + cols, j), n_ - j - cols, cols);
        });
        backend().synchronize(queue_.stream);
        for_each_block([&](int j, int cols) {
            entrywise_on_host(triangle_of(cols), CopyEntry{host_.from(j, j), square_at(j)});
        });
    }

private:
    static constexpr int width = 128;

    template <class Visit>
    void for_each_block(Visit visit) const {
        for (int j = 0; j < n_; j += width) visit(j, std::min(width, n_ - j));
    }

    [[nodiscard]] Entries triangle_of(int order) const {
        return Entries::lower_triangle(order, host_.transposed);
    }

    View square_at(int j) {
        return {{squares_.data() + Index{j} * width, width}, host_.transposed};
    }

    void copy(View target, View source, int rows, int cols) const {
        if (host_.transposed) std::swap(rows, cols);
        copy_block(target.stored, source.stored, rows, cols, queue_);
    }

    View host_;
    View device_;
    int n_;
    const Queue& queue_;
    std::vector<Scalar> squares_;
};

/// Callers of the expert routine give device memory only for more than two panels.
bool is_large(int n, const Queue& queue) {
    return n > 2 * hybrid_stride.number(queue.device, n);
}

int factor_on_device(View A, int n, Matrix<Scalar> room, const Queue& queue) {
    const View copy{room, A.transposed};
    backend().synchronize(queue.stream);  // its earlier work may be what fills A
    TriangleFerry ferry(A, copy, n, queue);
    ferry.upload();
    const int info = factor({copy, n, faster_mode(n, queue)}, queue);
    ferry.download();
    return info;
}

}  // namespace

/// magma_zpotrf_gpu for a matrix on the host, which is quicker to move if it is pinned. A small
/// one, or one for which the device has no room, is factored where it is.
extern "C" magma_int_t magma_zpotrf(magma_uplo_t uplo, magma_int_t n, Scalar* A, magma_int_t lda,
                                    magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        require_matrix(uplo, n, A, lda);
        require::pointer(5, "info", info, n > 0);
        const View matrix = as_lower(uplo, A, lda);
        if (is_large(n, queue) && backend().runs_kernels()) {
            try {
                const int ld = round_up(n, 32);
                const Buffer<Scalar> room(Memory::device, Index{ld} * n);
                return factor_on_device(matrix, n, {room.data(), ld}, queue);
            } catch (const Error& error) {
                // A is as it was: no device memory is taken once the factor starts to come back.
                if (error.code() != MAGMA_ERR_DEVICE_ALLOC) throw;
            }
        }
        backend().synchronize(queue.stream);
        return factor_on_host(matrix, n);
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
    return guarded_info({__func__}, info, [&](const Queue& default_queue) {
        const bool large = is_large(n, default_queue);
        require_matrix(uplo, n, A, lda);
        require::pointer(5, "dA", dA, large);
        if (large) require::leading_dimension(6, "ldda", ldda, n);
        require::pointer(7, "info", info, n > 0);
        require::pointer(8, "queues", queues, large);

        const View matrix = as_lower(uplo, A, lda);
        if (!large || !backend().runs_kernels()) return factor_on_host(matrix, n);
        on_queue(queues[1], [](const Queue& other) { backend().synchronize(other.stream); });
        const Queue queue = without_handles(queues[0]);
        const DeviceScope scope(queue.device);
        return factor_on_device(matrix, n, {dA, ldda}, queue);
    });
}

}  // namespace tephra::z::potrf
