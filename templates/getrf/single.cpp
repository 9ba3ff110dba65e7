// LU and its solves for one matrix on the device. These are finished on return, so unlike the
// batched routines they can leave their products to cuBLAS.
//
// They run on the default stream, and so follow all earlier work on it and on the library's queues.

#include <algorithm>

#include "generated/blas_vendor.hpp"
#include "generated/getrf.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/core/single.hpp"

namespace tephra::z::getrf {
namespace {

/// For blocks of single matrices. Empty on the other back ends.
Product by_cublas() {
    if (!blas::is_cublas()) return {};
    return [](const Operand<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C,
              const Queue& queue) {
        blas::subtract({A.trans, MagmaNoTrans, C.rows, C.cols, B.rows, A.stored[0], B[0], C[0]},
                       queue);
    };
}

/// The pivots on the device, and after them the info.
class DevicePivots {
public:
    DevicePivots(int steps, const Queue& queue)
        : steps_(steps), queue_(queue), memory_(steps + Index{1}, queue) {}

    [[nodiscard]] Batch<int> batch() const { return vectors(spaced(memory_.data()), steps_, 1); }
    [[nodiscard]] int* info() const { return memory_.data() + steps_; }

    void upload(const int* pivots) const { copy(memory_.data(), pivots, steps_); }
    void download(int* pivots) const { copy(pivots, memory_.data(), steps_); }

    [[nodiscard]] int download_info() const {
        int value = 0;
        copy(&value, info(), 1);
        return value;
    }

private:
    void copy(int* target, const int* source, int count) const {
        const std::size_t bytes = count * sizeof(int);
        backend().copy({target, bytes, source, bytes, bytes, 1}, queue_.stream);
        backend().synchronize(queue_.stream);
    }

    int steps_;
    const Queue& queue_;
    Scratch<int> memory_;
};

/// Returns LAPACK's info. With a null `ipiv` it swaps no rows.
int factor_one(const Batch<Scalar>& A, const DevicePivots& pivots, int* ipiv, const Queue& queue) {
    factor({A, ipiv != nullptr ? pivots.batch() : no_pivots, pivots.info()}, queue, by_cublas());
    if (ipiv != nullptr) pivots.download(ipiv);
    return pivots.download_info();
}

void solve_one(magma_trans_t trans, const Batch<Scalar>& LU, const DevicePivots& pivots,
               const Batch<Scalar>& B, const Queue& queue) {
    solve({LU, trans}, pivots.batch(), B, Skip{}, queue, by_cublas());
    backend().synchronize(queue.stream);
}

ArgumentList check_matrix(int m, int n, const Scalar* dA, int ldda) {
    ArgumentList check;
    check.size("m", m);
    check.size("n", n);
    check.matrix("dA", dA, m > 0 && n > 0, "ldda", ldda, m);
    return check;
}

int factor_matrix(int m, int n, Scalar* dA, int ldda, int* ipiv, const Queue& queue) {
    if (m == 0 || n == 0) return 0;
    return factor_one(batch_of_one(dA, m, n, ldda), DevicePivots(std::min(m, n), queue), ipiv,
                      queue);
}

}  // namespace

//% for name in ["native", "gpu"]
/// Factors one m x n matrix on the device as A = P L U, with partial pivoting. Finished on return.
//% if name == "gpu"
/// The same as magma_zgetrf_native: no part of the work goes to the host.
//% endif
///
/// dA    With leading dimension ldda >= max(1, m). Overwritten by U and, below the diagonal, by L
///       without its diagonal of ones.
/// ipiv  On the host: min(m, n) pivots. Row i was swapped with row ipiv[i - 1], from 1.
/// info  On the host, and also returned: 0; the first i at which U(i, i) is exactly zero; minus the
///       position of a bad argument; or a MAGMA_ERR code.
extern "C" magma_int_t magma_zgetrf_$name$(magma_int_t m, magma_int_t n, Scalar* dA,
                                           magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_matrix(m, n, dA, ldda);
        check.pointer("ipiv", ipiv, m > 0 && n > 0);
        check.pointer("info", info, m > 0 && n > 0);
        return factor_matrix(m, n, dA, ldda, ipiv, queue);
    });
}

//% endfor
/// magma_zgetrf_gpu without pivoting: see magma_zgetrf_nopiv_batched.
extern "C" magma_int_t magma_zgetrf_nopiv_gpu(magma_int_t m, magma_int_t n, Scalar* dA,
                                              magma_int_t ldda, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check = check_matrix(m, n, dA, ldda);
        check.pointer("info", info, m > 0 && n > 0);
        return factor_matrix(m, n, dA, ldda, nullptr, queue);
    });
}

/// Solves op(A) X = B from the output of magma_zgetrf_gpu. Finished on return.
///
/// trans  MagmaNoTrans, MagmaTrans or MagmaConjTrans.
/// dA     The n x n factors, with leading dimension ldda >= max(1, n). Not changed.
/// ipiv   On the host: their pivots. Counting from 1, the i-th is from i to n.
/// dB     The n x nrhs right-hand sides, with lddb >= max(1, n). Overwritten by X.
/// info   On the host, and also returned: 0, minus the position of a bad argument, or a MAGMA_ERR
///        code.
extern "C" magma_int_t magma_zgetrs_gpu(magma_trans_t trans, magma_int_t n, magma_int_t nrhs,
                                        Scalar* dA, magma_int_t ldda, magma_int_t* ipiv, Scalar* dB,
                                        magma_int_t lddb, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        const bool work = n > 0 && nrhs > 0;
        ArgumentList check;
        check.transpose("trans", trans);
        check.size("n", n);
        check.size("nrhs", nrhs);
        check.matrix("dA", dA, work, "ldda", ldda, n);
        check.pointer("ipiv", ipiv, work);
        for (int k = 0; work && k < n; ++k)
            require::between(check.last(), "an entry of ipiv", ipiv[k], k + 1, n);
        check.matrix("dB", dB, work, "lddb", lddb, n);
        check.pointer("info", info, work);
        if (!work) return 0;

        const DevicePivots pivots(n, queue);
        pivots.upload(ipiv);
        solve_one(trans, batch_of_one(dA, n, n, ldda), pivots, batch_of_one(dB, n, nrhs, lddb),
                  queue);
        return 0;
    });
}

/// Solves A X = B: magma_zgetrf_gpu, then magma_zgetrs_gpu, whose arguments these are. As in
/// LAPACK, a singular A is factored and B is kept.
extern "C" magma_int_t magma_zgesv_gpu(magma_int_t n, magma_int_t nrhs, Scalar* dA,
                                       magma_int_t ldda, magma_int_t* ipiv, Scalar* dB,
                                       magma_int_t lddb, magma_int_t* info) {
    return guarded_info({__func__}, info, [&](const Queue& queue) {
        ArgumentList check;
        check.size("n", n);
        check.size("nrhs", nrhs);
        check.matrix("dA", dA, n > 0, "ldda", ldda, n);
        check.pointer("ipiv", ipiv, n > 0);
        check.matrix("dB", dB, n > 0 && nrhs > 0, "lddb", lddb, n);
        check.pointer("info", info, n > 0);
        if (n == 0) return 0;

        const Batch<Scalar> A = batch_of_one(dA, n, n, ldda);
        const Batch<Scalar> B = batch_of_one(dB, n, nrhs, lddb);
        const DevicePivots pivots(n, queue);
        const int first_zero = factor_one(A, pivots, ipiv, queue);
        if (first_zero == 0) solve_one(MagmaNoTrans, A, pivots, B, queue);
        return first_zero;
    });
}

}  // namespace tephra::z::getrf
