// Chooses the way in which triangular systems are solved.

#include <algorithm>

#include "generated/blas.hpp"
#include "generated/smallsq.hpp"
#include "magma_lapack.h"
#include "runtime/blas_call.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/single.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "runtime/cuda/blas.hpp"
#endif

namespace tephra::z::trsm {
namespace {

#ifdef MAGMA_HAVE_CUDA
cublasStatus_t by_cublas(const Request& r, cublasHandle_t handle) {
    const cublasSideMode_t side = cublas_side_const(r.side);
    const cublasFillMode_t fill = cublas_uplo_const(r.uplo);
    const cublasOperation_t op = cublas_trans_const(r.trans);
    const cublasDiagType_t diag = cublas_diag_const(r.diag);
    if (r.B.pointers == nullptr) {
        return cublasZtrsm(handle, side, fill, op, diag, r.m, r.n, &r.alpha, r.A.first, r.lda,
                           r.B.first, r.ldb);
    }
    return cublasZtrsmBatched(handle, side, fill, op, diag, r.m, r.n, &r.alpha, r.A.pointers, r.lda,
                              r.B.pointers, r.ldb, r.count);
}
#endif

void by_vendor(const Request& r, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    const auto take = [&](const Request& part) {
        cuda::check(by_cublas(part, cuda::blas_handle(queue)));
    };
    if (cuda::in_use()) return for_each_cublas_part(r, take, &Request::A, &Request::B);
#endif
    each_by_host_blas(r.count, {r.A.first, r.B.first}, queue, [r](Index b) {
        blasf77_ztrsm(lapack_side_const(r.side), lapack_uplo_const(r.uplo),
                      lapack_trans_const(r.trans), lapack_diag_const(r.diag), &r.m, &r.n, &r.alpha,
                      r.A[b], &r.lda, r.B[b], &r.ldb);
    });
}

void by_loops(const TriangularSystems& task) {
    for_each_member(task.count, [&](Index b) {
        const Strided<Scalar> L = task.L[b];
        for (int j = 0; j < task.cols; ++j) {
            const Strided<Scalar> x = task.X[b].from(0, j);
            for (int i = 0; i < task.n; ++i) {
                Scalar entry = task.entering(x(i, 0));
                for (int k = 0; k < i; ++k)
                    entry = subtract_product(entry, L(i, k), task.leaving(x(k, 0)));
                x(i, 0) = task.leaving(task.unit ? entry : entry / L(i, i));
            }
        }
    });
}

/// The rows from `first` on become alpha times themselves, less the share of those before.
Products update_from(const TriangularSystems& task, int first) {
    return {.A = task.L.from(first, 0),
            .B = task.X,
            .C = task.X.from(first, 0),
            .m = task.n - first,
            .n = task.cols,
            .k = first,
            .count = task.count,
            .alpha = MAGMA_Z_NEG_ONE,
            .beta = task.alpha,
            .conjugates_a = task.conjugates};
}

Way way_for(const TriangularSystems& task, const Queue& queue) {
    return static_cast<Way>(way.choice(queue.device, task.n));
}

/// Halves the triangle until it is no larger than `leaf`, and a kernel can hold it.
void by_halves(const TriangularSystems& task, int leaf, const Queue& queue) {
    bool solved = true;
    const auto by_one_kernel = [&] {
        if (smallsq::takes(way_for(task, queue), task.n)) return smallsq::trsm(task, queue);
        solved = task.n <= leaf && kernels::solve_by_slabs(task, queue);
    };
    run_step(by_one_kernel, [&] { by_loops(task); });
    if (solved) return;

    TriangularSystems early = task;
    early.n = round_up(task.n / 2, smallsq::largest_order);
    by_halves(early, leaf, queue);
    gemm::multiply_without_vendor(update_from(task, early.n), queue);

    TriangularSystems late = task;
    late.L = task.L.from(early.n, early.n);
    late.X = task.X.from(early.n, 0);
    late.n = task.n - early.n;
    late.alpha = MAGMA_Z_ONE;
    by_halves(late, leaf, queue);
}

}  // namespace

TriangularSystems Request::systems() const {
    // X op(A) = B says that op(A)^T X^T = B^T.
    const bool left = side == MagmaLeft;
    const bool transposed = (trans != MagmaNoTrans) == left;
    TriangularSystems task{
        .L = StridedBatch<Scalar>::of(A, lda, transposed ? MagmaTrans : MagmaNoTrans),
        .X = StridedBatch<Scalar>::of(B, ldb, left ? MagmaNoTrans : MagmaTrans),
        .n = left ? m : n,
        .cols = left ? n : m,
        .count = count,
        .alpha = alpha,
        .unit = diag == MagmaUnit,
        .conjugates = trans == MagmaConjTrans};
    if ((uplo == MagmaUpper) != transposed) {
        task.L = task.L.reversed(task.n);
        task.X = task.X.upside_down(task.n);
    }
    return task;
}

void solve(const Request& request, const Queue& queue) {
    const TriangularSystems task = request.systems();
    if (task.alpha == Scalar{}) return gemm::multiply_without_vendor(update_from(task, 0), queue);
    const Way chosen = way_for(task, queue);
    const auto on_device = [&] {
        const bool vendors =
            chosen == Way::vendor || task.count <= few.number(queue.device, task.n);
        const bool safe = std::max(request.lda, request.ldb) <= blas::safe_triangle_ld;
        if (vendors && safe && blas::is_usable(queue)) {
            way.took(Way::vendor);
            return by_vendor(request, queue);
        }
        way.took(smallsq::takes(chosen, task.n) ? Way::smallsq : Way::slabs);
        by_halves(task, triangle.number(queue.device, task.n), queue);
    };
    const auto on_host = [&] {
        if (chosen == Way::smallsq) return by_loops(task);
        way.took(Way::vendor);
        by_vendor(request, queue);
    };
    run_step(on_device, on_host);
}

}  // namespace tephra::z::trsm
