// The public forms of gemv, and the choice between our kernel and the vendor's.

#include <algorithm>
#include <climits>

#include "generated/blas_vendor.hpp"
#include "magma_lapack.h"
#include "templates/blas/call.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "runtime/cuda/blas.hpp"
#endif

namespace tephra::z::gemv {
namespace {

/// In BLAS's terms and order.
struct Request {
    magma_trans_t trans;
    int m;
    int n;
    Scalar alpha;
    Starts<Scalar> A;
    int lda;
    Starts<Scalar> x;
    int incx;
    Scalar beta;
    Starts<Scalar> y;
    int incy;
    int count = 1;

    [[nodiscard]] GemmArgs products() const {
        using View = StridedBatch<Scalar>;
        const int rows = trans == MagmaNoTrans ? m : n;
        const int cols = trans == MagmaNoTrans ? n : m;
        return {.A = View::of(A, lda, trans),
                .B = View::vectors(x, cols, incx),
                .C = View::vectors(y, rows, incy),
                .m = rows,
                .n = 1,
                .k = alpha != Scalar{} ? cols : 0,
                .count = count,
                .alpha = alpha,
                .beta = beta,
                .conjugates_a = trans == MagmaConjTrans};
    }
};

#ifdef MAGMA_HAVE_CUDA
cublasStatus_t by_cublas(const Request& r, cublasHandle_t handle) {
    const cublasOperation_t op = cublas_trans_const(r.trans);
    if (r.y.is_listed()) {
        return cublasZgemvBatched(handle, op, r.m, r.n, &r.alpha, r.A.pointers, r.lda, r.x.pointers,
                                  r.incx, &r.beta, r.y.pointers, r.incy, r.count);
    }
    if (r.count == 1) {
        return cublasZgemv(handle, op, r.m, r.n, &r.alpha, r.A.first, r.lda, r.x.first, r.incx,
                           &r.beta, r.y.first, r.incy);
    }
    return cublasZgemvStridedBatched(handle, op, r.m, r.n, &r.alpha, r.A.first, r.lda, r.A.stride(),
                                     r.x.first, r.incx, r.x.stride(), &r.beta, r.y.first, r.incy,
                                     r.y.stride(), r.count);
}
#endif

void by_vendor(const Request& r, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    const auto take = [&](const Request& part) {
        cuda::check(by_cublas(part, cuda::blas_handle<Scalar>(queue)));
    };
    if (cuda::in_use()) return for_each_cublas_part(r, take, &Request::A, &Request::x, &Request::y);
#endif
    each_by_host_blas(r.count, {r.A.first, r.x.first, r.y.first}, queue, [r](Index b) {
        blasf77_zgemv(lapack_trans_const(r.trans), &r.m, &r.n, &r.alpha, r.A[b], &r.lda, r.x[b],
                      &r.incx, &r.beta, r.y[b], &r.incy);
    });
}

void multiply(const Request& request, const Queue& queue) {
    const GemmArgs task = request.products();
    const bool vendors = suits_the_vendor(task, queue) && blas::is_usable(queue);
    variant.took(vendors ? Variant::vendor : Variant::dots);
    vendors ? by_vendor(request, queue) : gemm::multiply_without_vendor(task, queue);
}

void call(const char* routine, Addressing addressing, const Request& r, magma_queue_t queue) {
    guarded({routine}, queue, [&](const Queue& q) {
        const bool work = r.m > 0 && r.n > 0 && r.count > 0;
        const bool reads = work && r.alpha != Scalar{};
        const int y_length = r.trans == MagmaNoTrans ? r.m : r.n;
        ArgumentList check(addressing);
        check.transpose("trans", r.trans);
        check.size("m", r.m);
        check.size("n", r.n);
        check.next();  // alpha
        check.input("dA", "ldda", r.A, r.m, r.lda, reads);
        check.vector("dx", "incx", r.x, r.incx, reads);
        check.next();  // beta
        check.vector("dy", "incy", r.y, r.incy, work);
        if (work)
            check.keep_apart("dy", 1, y_length, std::abs(Index{r.incy}), r.y.stride(), r.count);
        check.batch_count(r.count);
        if (work) multiply(r, q);
    });
}

}  // namespace

bool suits_the_vendor(const GemmArgs& task, const Queue& queue) {
    // OpenBLAS works out in an int where a backward vector starts, and counts in reals.
    const Index farthest =
        std::max((1 - Index{task.k}) * task.B.row_step, (1 - Index{task.m}) * task.C.row_step);
    if (task.k == 0 || farthest > INT_MAX / 2) return false;
    const int size = std::max(task.m, task.k);
    const auto chosen = static_cast<Variant>(variant.choice(queue.device, size));
    return chosen == Variant::vendor || (chosen == Variant::mixed && task.A.column_step != 1) ||
           task.count <= max_batch.number(queue.device, size);
}

//% for library in ["magma", "magmablas"]
//% if library == "magma"
/// Sets y = alpha op(A) x + beta y. Only enqueues, but a large product may first have to start
/// cuBLAS. Errors go to magma_xerbla.
///
/// trans       MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// dA          m x n, with ldda >= max(1, m). As in BLAS, y is left alone if m or n is 0.
/// dx, dy      x and A are not read if alpha is 0, nor y if beta is.
/// incx, incy  The steps between their entries. With a negative one, the last entry comes first.
//% else
/// The same as magma_zgemv.
//% endif
extern "C" void $library$_zgemv(magma_trans_t trans, magma_int_t m, magma_int_t n, Scalar alpha,
                                const Scalar* dA, magma_int_t ldda, const Scalar* dx,
                                magma_int_t incx, Scalar beta, Scalar* dy, magma_int_t incy,
                                magma_queue_t queue) {
    call(__func__, Addressing::single,
         {trans, m, n, alpha, spaced(dA), ldda, spaced(dx), incx, beta, spaced(dy), incy}, queue);
}

//% endfor
/// magma_zgemv for each member of a batch, whose operands three arrays of pointers give.
extern "C" void magmablas_zgemv_batched(magma_trans_t trans, magma_int_t m, magma_int_t n,
                                        Scalar alpha, const Scalar* const* dA_array,
                                        magma_int_t ldda, const Scalar* const* dx_array,
                                        magma_int_t incx, Scalar beta, Scalar** dy_array,
                                        magma_int_t incy, magma_int_t batchCount,
                                        magma_queue_t queue) {
    call(__func__, Addressing::pointers,
         {trans, m, n, alpha, dA_array, ldda, dx_array, incx, beta, dy_array, incy, batchCount},
         queue);
}

/// magma_zgemv for a batch in which each operand starts a stride of entries after the one before.
/// With a stride of 0, all members have the same A, or the same x.
extern "C" void magmablas_zgemv_batched_strided(magma_trans_t trans, magma_int_t m, magma_int_t n,
                                                Scalar alpha, const Scalar* dA, magma_int_t ldda,
                                                magma_int_t strideA, const Scalar* dx,
                                                magma_int_t incx, magma_int_t stridex, Scalar beta,
                                                Scalar* dy, magma_int_t incy, magma_int_t stridey,
                                                magma_int_t batchCount, magma_queue_t queue) {
    call(__func__, Addressing::strided,
         {trans, m, n, alpha, spaced(dA, strideA), ldda, spaced(dx, stridex), incx, beta,
          spaced(dy, stridey), incy, batchCount},
         queue);
}

}  // namespace tephra::z::gemv
