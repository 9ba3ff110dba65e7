// Complex syrk: one triangle of a product with its own transpose. The real one is herk.

namespace tephra::z::gemm {
namespace {

/// The request's B is its A.
void syrk_by_vendor(magma_uplo_t uplo, const Request& r, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) {
        return cuda::check(cublasZsyrk(cuda::blas_handle<Scalar>(queue), cublas_uplo_const(uplo),
                                       cublas_trans_const(r.trans_a), r.n, r.k, &r.alpha, r.A.first,
                                       r.lda, &r.beta, r.C.first, r.ldc));
    }
#endif
    each_by_host_blas(1, {r.A.first, r.C.first}, queue, [uplo, r](Index /*b*/) {
        blasf77_zsyrk(lapack_uplo_const(uplo), lapack_trans_const(r.trans_a), &r.n, &r.k, &r.alpha,
                      r.A.first, &r.lda, &r.beta, r.C.first, &r.ldc);
    });
}

void multiply_triangle(magma_uplo_t uplo, const Request& request, const Queue& queue) {
    GemmArgs task = request.products();
    task.lower_only = true;
    if (uplo == MagmaUpper) task.C = task.C.transpose();
    if (variant_for(task, queue) == Variant::vendor && is_safe_for_vendor(request) &&
        blas::is_usable(queue)) {
        variant.took(Variant::vendor);
        return syrk_by_vendor(uplo, request, queue);
    }
    multiply_without_vendor(task, queue);
}

void call_syrk(const char* routine, magma_uplo_t uplo, magma_trans_t trans, int n, int k,
               Scalar alpha, const Scalar* A, int lda, Scalar beta, Scalar* C, int ldc,
               magma_queue_t queue) {
    guarded({routine}, queue, [&](const Queue& q) {
        const bool plain = trans == MagmaNoTrans;
        ArgumentList check;
        check.triangle(uplo);
        check.one_of("trans", trans, {MagmaNoTrans, MagmaTrans});
        check.size("n", n);
        check.size("k", k);
        check.next();  // alpha
        check.matrix("A", A, n > 0 && k > 0 && alpha != Scalar{}, "ldda", lda, plain ? n : k);
        check.next();  // beta
        check.matrix("C", C, n > 0, "lddc", ldc, n);
        if (n == 0) return;
        multiply_triangle(uplo,
                          {trans, plain ? MagmaTrans : MagmaNoTrans, n, n, k, alpha, spaced(A), lda,
                           spaced(A), lda, beta, spaced(C), ldc},
                          q);
    });
}

}  // namespace

/// Sets C = alpha A A^T + beta C, or C = alpha A^T A + beta C, for a symmetric C. It is magma_zherk
/// with nothing conjugated: trans is MagmaNoTrans or MagmaTrans, and alpha and beta are complex.
extern "C" void magma_zsyrk(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k,
                            Scalar alpha, const Scalar* dA, magma_int_t ldda, Scalar beta,
                            Scalar* dC, magma_int_t lddc, magma_queue_t queue) {
    call_syrk(__func__, uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc, queue);
}

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signature

/// The same as magma_zsyrk.
extern "C" void magmablas_zsyrk(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n,
                                magma_int_t k, Scalar alpha, Scalar* dA, magma_int_t ldda,
                                Scalar beta, Scalar* dC, magma_int_t lddc, magma_queue_t queue) {
    call_syrk(__func__, uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc, queue);
}

// NOLINTEND(readability-non-const-parameter)

}  // namespace tephra::z::gemm
