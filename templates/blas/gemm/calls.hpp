// The public forms of gemm.

namespace tephra::z::gemm {
namespace {

void call(const char* routine, Addressing addressing, const Request& r, magma_queue_t queue) {
    guarded({routine}, queue, [&](const Queue& q) {
        const bool work = r.m > 0 && r.n > 0 && r.count > 0;
        const bool reads = work && r.k > 0 && r.alpha != Scalar{};
        const int a_rows = r.trans_a == MagmaNoTrans ? r.m : r.k;
        const int b_rows = r.trans_b == MagmaNoTrans ? r.k : r.n;
        ArgumentList check(addressing);
        check.transpose("transA", r.trans_a);
        check.transpose("transB", r.trans_b);
        check.size("m", r.m);
        check.size("n", r.n);
        check.size("k", r.k);
        check.next();  // alpha
        check.input("dA", "ldda", r.A, a_rows, r.lda, reads);
        check.input("dB", "lddb", r.B, b_rows, r.ldb, reads);
        check.next();  // beta
        check.output("dC", "lddc", Batch<Scalar>{r.C, r.m, r.n, r.ldc, r.count}, work);
        check.batch_count(r.count);
        multiply(r, q);
    });
}

}  // namespace

//% for library in ["magma", "magmablas"]
//% if library == "magma"
/// Sets C = alpha op(A) op(B) + beta C. Only enqueues, but a large product may first have to start
/// cuBLAS. Errors go to magma_xerbla.
///
/// transA, transB  MagmaNoTrans, MagmaTrans or MagmaConjTrans. op(A) is m x k, and op(B) is k x n.
/// dA, dB          Not read if alpha is 0. Each leading dimension is at least max(1, its rows).
/// dC              m x n, with lddc >= max(1, m). Not read if beta is 0.
//% else
/// The same as magma_zgemm.
//% endif
extern "C" void $library$_zgemm(magma_trans_t transA, magma_trans_t transB, magma_int_t m,
                                magma_int_t n, magma_int_t k, Scalar alpha, const Scalar* dA,
                                magma_int_t ldda, const Scalar* dB, magma_int_t lddb, Scalar beta,
                                Scalar* dC, magma_int_t lddc, magma_queue_t queue) {
    call(__func__, Addressing::single,
         {transA, transB, m, n, k, alpha, spaced(dA), ldda, spaced(dB), lddb, beta, spaced(dC),
          lddc},
         queue);
}

/// magma_zgemm for each member of a batch, whose matrices three arrays of pointers give.
extern "C" void $library$_zgemm_batched(magma_trans_t transA, magma_trans_t transB, magma_int_t m,
                                        magma_int_t n, magma_int_t k, Scalar alpha,
                                        const Scalar* const* dA_array, magma_int_t ldda,
                                        const Scalar* const* dB_array, magma_int_t lddb,
                                        Scalar beta, Scalar** dC_array, magma_int_t lddc,
                                        magma_int_t batchCount, magma_queue_t queue) {
    call(__func__, Addressing::pointers,
         {transA, transB, m, n, k, alpha, dA_array, ldda, dB_array, lddb, beta, dC_array, lddc,
          batchCount},
         queue);
}

//% endfor
/// magma_zgemm for a batch in which each matrix starts a stride of entries after the one before.
/// With a stride of 0, all members have the same A, or the same B.
extern "C" void magmablas_zgemm_batched_strided(magma_trans_t transA, magma_trans_t transB,
                                                magma_int_t m, magma_int_t n, magma_int_t k,
                                                Scalar alpha, const Scalar* dA, magma_int_t ldda,
                                                magma_int_t strideA, const Scalar* dB,
                                                magma_int_t lddb, magma_int_t strideB, Scalar beta,
                                                Scalar* dC, magma_int_t lddc, magma_int_t strideC,
                                                magma_int_t batchCount, magma_queue_t queue) {
    call(__func__, Addressing::strided,
         {transA, transB, m, n, k, alpha, spaced(dA, strideA), ldda, spaced(dB, strideB), lddb,
          beta, spaced(dC, strideC), lddc, batchCount},
         queue);
}

}  // namespace tephra::z::gemm
