// The public functions.

#include "runtime/core/argument_list.hpp"

namespace tephra::z::herk {
namespace {

void check_options(ArgumentList& check, magma_uplo_t uplo, magma_trans_t trans) {
    check.triangle(uplo);
    check.transpose("trans", trans);
    if (is_complex<Scalar> && trans == MagmaTrans)
        throw Error(-check.last(),
                    "trans is MagmaTrans but must be MagmaNoTrans or MagmaConjTrans");
}

/// For a call whose matrices have one size.
void check_alike(Addressing addressing, const Updates& call, int largest = INT_MAX) {
    const int n = call.n.common;
    const int k = call.k.common;
    const bool work = n > 0 && call.count > 0;
    ArgumentList check(addressing);
    check_options(check, call.uplo, call.trans);
    require::size(check.position(), "n", n);
    check.between("n", n, 0, largest);
    check.size("k", k);
    check.next();  // alpha
    check.input("dA", "ldda", call.A, call.trans == MagmaNoTrans ? n : k, call.lda.common,
                work && k > 0 && call.alpha != 0);
    check.next();  // beta
    check.output("dC", "lddc", Batch<Scalar>{call.C, n, n, call.ldc.common, call.count}, work);
    check.batch_count(call.count);
}

int call_for_batch(const char* routine, Addressing addressing, const Updates& updates,
                   magma_queue_t queue) {
    return guarded({routine}, queue, [&](const Queue& q) {
        check_alike(addressing, updates);
        update_batch(updates, q);
    });
}

template <class T>
PerMember<T> once(T value) {
    return {nullptr, value};
}

void call_for_one(const char* routine, int largest, magma_uplo_t uplo, magma_trans_t trans, int n,
                  int k, Real alpha, const Scalar* A, int lda, Real beta, Scalar* C, int ldc,
                  magma_queue_t queue) {
    guarded({routine}, queue, [&](const Queue& q) {
        const Updates single{uplo,      trans,     once(n), once(k),   alpha,
                             spaced(A), once(lda), beta,    spaced(C), once(ldc)};
        check_alike(Addressing::single, single, largest);
        update_one(single, q);
    });
}

}  // namespace

/// Sets C = alpha A A^H + beta C, or C = alpha A^H A + beta C, for a Hermitian C. Only enqueues,
/// but a large update may first have to start cuBLAS. Errors go to magma_xerbla.
///
/// uplo   MagmaLower or MagmaUpper: the triangle that holds C. The other is not read or written.
/// trans  MagmaNoTrans for an n x k A, or MagmaConjTrans for a k x n one. In the real precisions
///        MagmaTrans means the same.
/// dA     Not read if alpha is 0. Its leading dimension is ldda >= max(1, its rows).
/// dC     n x n, with lddc >= max(1, n). Not read if beta is 0. Its diagonal comes out real,
///        unless beta is 1 and alpha or k is 0: as in BLAS, C is then left alone.
extern "C" void magma_zherk(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k,
                            Real alpha, const Scalar* dA, magma_int_t ldda, Real beta, Scalar* dC,
                            magma_int_t lddc, magma_queue_t queue) {
    call_for_one(__func__, INT_MAX, uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc, queue);
}

// NOLINTBEGIN(readability-non-const-parameter): MAGMA's signatures

/// Another name for magma_zherk.
extern "C" void magmablas_zherk(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n,
                                magma_int_t k, Real alpha, Scalar* dA, magma_int_t ldda, Real beta,
                                Scalar* dC, magma_int_t lddc, magma_queue_t queue) {
    call_for_one(__func__, INT_MAX, uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc, queue);
}

/// magma_zherk for n up to 32. Its sums have a fixed order, so every run gives the same bits.
///
/// nthread_blocks  Not used: the routine takes as many blocks as fill the device.
extern "C" void magmablas_zherk_small_reduce(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n,
                                             magma_int_t k, Real alpha, Scalar* dA,
                                             magma_int_t ldda, Real beta, Scalar* dC,
                                             magma_int_t lddc, magma_int_t nthread_blocks,
                                             magma_queue_t queue) {
    MAGMA_UNUSED(nthread_blocks);
    call_for_one(__func__, largest_skinny, uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc,
                 queue);
}

//% for library in ["magma", "magmablas"]
/// magma_zherk for each of batchCount pairs of matrices. Only enqueues.
extern "C" void $library$_zherk_batched(magma_uplo_t uplo, magma_trans_t trans, magma_int_t n,
                                        magma_int_t k, Real alpha, Scalar const* const* dA_array,
                                        magma_int_t ldda, Real beta, Scalar** dC_array,
                                        magma_int_t lddc, magma_int_t batchCount,
                                        magma_queue_t queue) {
    call_for_batch(__func__, Addressing::pointers,
                   {uplo, trans, once(n), once(k), alpha, dA_array, once(ldda), beta, dC_array,
                    once(lddc), batchCount},
                   queue);
}

//% endfor
/// magma_zherk for a strided batch. With a strideA of 0, all members have the same A.
///
/// Returns 0, minus the position of a bad argument, or a MAGMA_ERR code.
extern "C" magma_int_t tephra_zherk_batched_strided(magma_uplo_t uplo, magma_trans_t trans,
                                                    magma_int_t n, magma_int_t k, Real alpha,
                                                    const Scalar* dA, magma_int_t ldda,
                                                    int64_t strideA, Real beta, Scalar* dC,
                                                    magma_int_t lddc, int64_t strideC,
                                                    magma_int_t batchCount, magma_queue_t queue) {
    return call_for_batch(__func__, Addressing::strided,
                          {uplo, trans, once(n), once(k), alpha, spaced(dA, strideA), once(ldda),
                           beta, spaced(dC, strideC), once(lddc), batchCount},
                          queue);
}

/// magmablas_zherk_batched for members that each have their own sizes, zero included. Only
/// enqueues.
///
/// n, k, ldda, lddc  On the device, batchCount of each. Not changed. A member with a bad entry or a
///                   NULL matrix is left alone, and the error handler hears of it by the next
///                   magma_queue_sync.
extern "C" void magmablas_zherk_vbatched(magma_uplo_t uplo, magma_trans_t trans, magma_int_t* n,
                                         magma_int_t* k, Real alpha, Scalar const* const* dA_array,
                                         magma_int_t* ldda, Real beta, Scalar** dC_array,
                                         magma_int_t* lddc, magma_int_t batchCount,
                                         magma_queue_t queue) {
    guarded({__func__}, queue, [&](const Queue& q) {
        const Updates updates{uplo,   trans, {n},      {k},    alpha,     dA_array,
                              {ldda}, beta,  dC_array, {lddc}, batchCount};
        const bool work = batchCount > 0;
        ArgumentList check;
        check_options(check, uplo, trans);
        check.pointer("n", n, work);
        check.pointer("k", k, work);
        check.next();  // alpha
        check.pointer("dA_array", dA_array, work && alpha != 0);
        check.pointer("ldda", ldda, work);
        check.next();  // beta
        check.pointer("dC_array", dC_array, work);
        check.pointer("lddc", lddc, work);
        check.batch_count(batchCount);
        update_varied(updates, q);
    });
}

// NOLINTEND(readability-non-const-parameter)

}  // namespace tephra::z::herk
