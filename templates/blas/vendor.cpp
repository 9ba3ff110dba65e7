// The vendor's BLAS, for drivers: cuBLAS on a GPU, and elsewhere the host's, in its turn on the
// queue. Making a cuBLAS handle blocks, so no batched factorisation uses it on a GPU.

//% output interface
#include "runtime/queue.hpp"
#include "templates/blas/vendor_gemm.hpp"

namespace tephra::z::blas {

/// cuBLAS 13.0 reads astray in an upper triangle whose leading dimension is near 2^28. No solve
/// gives it one beyond this.
constexpr int safe_triangle_ld = 1 << 24;

/// Whether the calls below go to cuBLAS.
bool is_cublas();

/// Gets the queue what it needs for the calls below, so that they do not fail for lack of it.
void prepare(const Queue& queue);

/// False while the queue's work is being captured in a graph, to which cuBLAS would add
/// allocation nodes.
bool is_usable(const Queue& queue);

/// C = alpha op(A) op(B) + beta C.
void multiply(const Gemm<Scalar, Scalar>& gemm, Scalar alpha, Scalar beta, const Queue& queue);

void subtract(const Gemm<Scalar, Scalar>& gemm, const Queue& queue);

/// The same at once, on host memory.
void subtract_on_host(const Gemm<Scalar, Scalar>& gemm);

/// C = alpha op(A) op(A)^H + beta C, in the triangle `uplo` of the n x n C.
void rank_update(magma_uplo_t uplo, magma_trans_t trans, int n, int k, Real alpha, Matrix<Scalar> A,
                 Real beta, Matrix<Scalar> C, const Queue& queue);

/// B = op(T)^-1 B, where T is the n x n triangle `uplo` of A, and B has `cols` columns.
void solve(magma_uplo_t uplo, magma_trans_t trans, int n, int cols, Matrix<Scalar> A,
           Matrix<Scalar> B, const Queue& queue);

/// C -= A B, where the triangle `uplo` gives the Hermitian n x n A, and B has `cols` columns.
void subtract_hermitian(magma_uplo_t uplo, int n, int cols, Matrix<Scalar> A, Matrix<Scalar> B,
                        Matrix<Scalar> C, const Queue& queue);

}  // namespace tephra::z::blas

//% output host
#include "generated/blas_vendor.hpp"
#include "magma_lapack.h"

#ifdef MAGMA_HAVE_CUDA
#include "runtime/cuda/blas.hpp"
#endif

namespace tephra::z::blas {
namespace {

const Scalar one = MAGMA_Z_ONE;
const Scalar minus_one = MAGMA_Z_NEG_ONE;

void multiply_on_host(const Gemm<Scalar, Scalar>& g, Scalar alpha, Scalar beta) {
    for (Index b = 0; b < g.count; ++b) {
        blasf77_zgemm(lapack_trans_const(g.trans_a), lapack_trans_const(g.trans_b), &g.m, &g.n,
                      &g.k, &alpha, g.A.data + b * g.a_stride, &g.A.ld, g.B.data + b * g.b_stride,
                      &g.B.ld, &beta, g.C.data + b * g.c_stride, &g.C.ld);
    }
}

}  // namespace

bool is_cublas() {
#ifdef MAGMA_HAVE_CUDA
    return cuda::in_use();
#else
    return false;
#endif
}

void prepare([[maybe_unused]] const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) cuda::blas_handle<Scalar>(queue);
#endif
}

bool is_usable(const Queue& queue) {
    return !backend().is_capturing(queue.stream);
}

void multiply(const Gemm<Scalar, Scalar>& g, Scalar alpha, Scalar beta, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) {
        auto* const handle = cuda::blas_handle<Scalar>(queue);
        const cublasOperation_t op_a = cublas_trans_const(g.trans_a);
        const cublasOperation_t op_b = cublas_trans_const(g.trans_b);
        if (g.count == 1) {
            return cuda::check(cublasZgemm(handle, op_a, op_b, g.m, g.n, g.k, &alpha, g.A.data,
                                           g.A.ld, g.B.data, g.B.ld, &beta, g.C.data, g.C.ld));
        }
        return cuda::check(cublasZgemmStridedBatched(
            handle, op_a, op_b, g.m, g.n, g.k, &alpha, g.A.data, g.A.ld, g.a_stride, g.B.data,
            g.B.ld, g.b_stride, &beta, g.C.data, g.C.ld, g.c_stride, g.count));
    }
#endif
    backend().run_on_host([=] { multiply_on_host(g, alpha, beta); }, {g.A.data, g.B.data, g.C.data},
                          queue.stream);
}

void subtract(const Gemm<Scalar, Scalar>& gemm, const Queue& queue) {
    multiply(gemm, minus_one, one, queue);
}

void subtract_on_host(const Gemm<Scalar, Scalar>& gemm) {
    multiply_on_host(gemm, minus_one, one);
}

void rank_update(magma_uplo_t uplo, magma_trans_t trans, int n, int k, Real alpha, Matrix<Scalar> A,
                 Real beta, Matrix<Scalar> C, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) {
        return cuda::check(cublasZherk(cuda::blas_handle<Scalar>(queue), cublas_uplo_const(uplo),
                                       cublas_trans_const(trans), n, k, &alpha, A.data, A.ld, &beta,
                                       C.data, C.ld));
    }
#endif
    const auto on_host = [=] {
        blasf77_zherk(lapack_uplo_const(uplo), lapack_trans_const(trans), &n, &k, &alpha, A.data,
                      &A.ld, &beta, C.data, &C.ld);
    };
    backend().run_on_host(on_host, {A.data, C.data}, queue.stream);
}

void solve(magma_uplo_t uplo, magma_trans_t trans, int n, int cols, Matrix<Scalar> A,
           Matrix<Scalar> B, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) {
        auto* const handle = cuda::blas_handle<Scalar>(queue);
        const cublasFillMode_t fill = cublas_uplo_const(uplo);
        const cublasOperation_t op = cublas_trans_const(trans);
        if (cols == 1) {
            return cuda::check(
                cublasZtrsv(handle, fill, op, CUBLAS_DIAG_NON_UNIT, n, A.data, A.ld, B.data, 1));
        }
        return cuda::check(cublasZtrsm(handle, CUBLAS_SIDE_LEFT, fill, op, CUBLAS_DIAG_NON_UNIT, n,
                                       cols, &one, A.data, A.ld, B.data, B.ld));
    }
#endif
    const auto on_host = [=] {
        blasf77_ztrsm(MagmaLeftStr, lapack_uplo_const(uplo), lapack_trans_const(trans),
                      MagmaNonUnitStr, &n, &cols, &one, A.data, &A.ld, B.data, &B.ld);
    };
    backend().run_on_host(on_host, {A.data, B.data}, queue.stream);
}

void subtract_hermitian(magma_uplo_t uplo, int n, int cols, Matrix<Scalar> A, Matrix<Scalar> B,
                        Matrix<Scalar> C, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) {
        auto* const handle = cuda::blas_handle<Scalar>(queue);
        const cublasFillMode_t fill = cublas_uplo_const(uplo);
        if (cols == 1) {
            return cuda::check(
                cublasZhemv(handle, fill, n, &minus_one, A.data, A.ld, B.data, 1, &one, C.data, 1));
        }
        return cuda::check(cublasZhemm(handle, CUBLAS_SIDE_LEFT, fill, n, cols, &minus_one, A.data,
                                       A.ld, B.data, B.ld, &one, C.data, C.ld));
    }
#endif
    const auto on_host = [=] {
        blasf77_zhemm(MagmaLeftStr, lapack_uplo_const(uplo), &n, &cols, &minus_one, A.data, &A.ld,
                      B.data, &B.ld, &one, C.data, &C.ld);
    };
    backend().run_on_host(on_host, {A.data, B.data, C.data}, queue.stream);
}

}  // namespace tephra::z::blas
