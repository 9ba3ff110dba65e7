// The entry points of ungqr and unmqr.

#include "runtime/batched.hpp"

namespace tephra::z::unmqr {
namespace {

int form(const char* routine, Addressing addressing, const Batch<Scalar>& A,
         const Batch<Scalar>& taus, int* info, magma_queue_t queue) {
    return guarded_batch({routine}, queue, info, A.count, [&](const Queue& q) {
        const bool work = A.rows > 0 && A.cols > 0 && A.count > 0;
        ArgumentList check(addressing);
        check.size("m", A.rows);
        check.between("n", A.cols, 0, A.rows);
        check.between("k", taus.rows, 0, A.cols);
        check.output("dA", "ldda", A, work);
        check.input("dtau", nullptr, taus, work && taus.rows > 0);
        check.pointer("info_array", info, work);
        check.batch_count(A.count);

        const auto view = StridedBatch<Scalar>::of({A});
        if (work) apply({{view, taus, A.rows}, false, view, A.cols, true}, q);
        set_info(info, A.count, 0, q);
    });
}

/// In LAPACK's terms and order.
struct Product {
    magma_side_t side;
    magma_trans_t trans;
    Starts<Scalar> A;
    int lda;
    Batch<Scalar> taus;
    Batch<Scalar> C;

    [[nodiscard]] int order() const { return side == MagmaLeft ? C.rows : C.cols; }

    [[nodiscard]] UnmqrArgs from_the_left() const {
        const bool left = side == MagmaLeft;
        const bool transposed = (trans != MagmaNoTrans) == left;
        const bool conjugated = (trans == MagmaConjTrans) != transposed;
        const auto view = StridedBatch<Scalar>::of({C});
        return {{StridedBatch<Scalar>::of(A, lda), taus, order(), conjugated},
                transposed,
                left ? view : view.transpose(),
                left ? C.cols : C.rows};
    }
};

/// MAGMA's form has a workspace after C. `bytes` is its size.
int multiply(const char* routine, Addressing addressing, const Product& product, int64_t* bytes,
             int* info, magma_queue_t queue) {
    const Batch<Scalar>& C = product.C;
    const bool is_query = bytes != nullptr && *bytes < 0;
    return guarded_batch({routine}, queue, is_query ? nullptr : info, C.count, [&](const Queue& q) {
        const int k = product.taus.rows;
        const bool work = !is_query && C.rows > 0 && C.cols > 0 && k > 0 && C.count > 0;
        ArgumentList check(addressing);
        check.one_of("side", product.side, {MagmaLeft, MagmaRight});
        check.transpose("trans", product.trans);
        check.size("m", C.rows);
        check.size("n", C.cols);
        check.between("k", k, 0, product.order());
        check.input("dA", "ldda", product.A, product.order(), product.lda, work);
        check.input("dtau", nullptr, product.taus, work);
        check.output("dC", "lddc", C, work);
        if (addressing == Addressing::pointers) {
            check.next();  // device_work
            check.pointer("lwork_device", bytes);
        }
        check.pointer("info_array", info, work);
        check.batch_count(C.count);

        if (is_query) *bytes = 0;
        if (work) apply(product.from_the_left(), q);
        if (!is_query) set_info(info, C.count, 0, q);
    });
}

}  // namespace

/// Forms the first n columns of each Q of a batch, from the output of magma_zgeqrf_batched or
/// tephra_zgeqp3_batched. With m >= n >= k, n = k gives the thin Q, and n = m all of it. Only
/// enqueues.
///
/// k           The reflections of which Q is the product.
/// dA_array    The m x n matrices, with ldda >= max(1, m). Their first k columns have the vectors
///             below the diagonal, and the rest is not read. Each is overwritten by Q.
/// dtau_array  For each matrix, k taus. Not changed.
/// info_array  For each matrix 0.
///
/// Returns 0, or an error that info_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t tephra_zungqr_batched(magma_int_t m, magma_int_t n, magma_int_t k,
                                             Scalar** dA_array, magma_int_t ldda,
                                             Scalar** dtau_array, magma_int_t* info_array,
                                             magma_int_t batchCount, magma_queue_t queue) {
    return form(__func__, Addressing::pointers, {dA_array, m, n, ldda, batchCount},
                vectors(dtau_array, k, batchCount), info_array, queue);
}

/// tephra_zungqr_batched for a strided batch.
extern "C" magma_int_t tephra_zungqr_batched_strided(magma_int_t m, magma_int_t n, magma_int_t k,
                                                     Scalar* dA, magma_int_t ldda, int64_t strideA,
                                                     const Scalar* dtau, int64_t stride_tau,
                                                     magma_int_t* info_array,
                                                     magma_int_t batchCount, magma_queue_t queue) {
    return form(__func__, Addressing::strided, {spaced(dA, strideA), m, n, ldda, batchCount},
                vectors(spaced(dtau, stride_tau), k, batchCount), info_array, queue);
}

/// Overwrites each m x n matrix C of a batch with op(Q) C or C op(Q), for the Q that
/// magma_zgeqrf_batched or tephra_zgeqp3_batched has left. Only enqueues.
///
/// side          MagmaLeft, for a Q of order m, or MagmaRight, for one of order n.
/// trans         MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// k             The reflections of which Q is the product, at most its order.
/// dA_array      Their vectors, below the diagonal of k columns, with ldda >= max(1, Q's order).
///               Not changed.
/// dtau_array    For each matrix, k taus. Not changed.
/// dC_array      The matrices, with lddc >= max(1, m).
/// device_work   Not used, and may be NULL.
/// lwork_device  On the host. If *lwork_device < 0 the call only sets it to 0, and the other
///               pointers may be NULL.
/// dinfo_array   For each matrix 0.
///
/// Returns 0, or an error that dinfo_array gets too: minus the position of a bad argument, or a
/// MAGMA_ERR code.
extern "C" magma_int_t magma_zunmqr_batched(magma_side_t side, magma_trans_t trans, magma_int_t m,
                                            magma_int_t n, magma_int_t k, Scalar** dA_array,
                                            magma_int_t ldda, Scalar** dtau_array,
                                            Scalar** dC_array, magma_int_t lddc, void* device_work,
                                            int64_t* lwork_device, magma_int_t* dinfo_array,
                                            magma_int_t batchCount, magma_queue_t queue) {
    static_cast<void>(device_work);
    return multiply(__func__, Addressing::pointers,
                    {side,
                     trans,
                     dA_array,
                     ldda,
                     vectors(dtau_array, k, batchCount),
                     {dC_array, m, n, lddc, batchCount}},
                    lwork_device, dinfo_array, queue);
}

/// magma_zunmqr_batched for a strided batch, and with no workspace.
extern "C" magma_int_t tephra_zunmqr_batched_strided(
    magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k,
    const Scalar* dA, magma_int_t ldda, int64_t strideA, const Scalar* dtau, int64_t stride_tau,
    Scalar* dC, magma_int_t lddc, int64_t strideC, magma_int_t* info_array, magma_int_t batchCount,
    magma_queue_t queue) {
    return multiply(__func__, Addressing::strided,
                    {side,
                     trans,
                     spaced(dA, strideA),
                     ldda,
                     vectors(spaced(dtau, stride_tau), k, batchCount),
                     {spaced(dC, strideC), m, n, lddc, batchCount}},
                    nullptr, info_array, queue);
}

}  // namespace tephra::z::unmqr
