// Products of halves, summed in single precision: by tensor cores on a GPU, and elsewhere by the
// host's sgemm on widened copies, so that the accuracy is the same everywhere.

//% precisions none
//% output interface
#include "runtime/core/half.hpp"
#include "runtime/queue.hpp"
#include "templates/blas/vendor_gemm.hpp"

namespace tephra {

/// C = beta C - op(A) op(B).
void subtract_halves(const Gemm<Half, float>& gemm, float beta, const Queue& queue);

}  // namespace tephra

//% output host
#include <vector>

#include "generated/blas_half.hpp"
#include "runtime/core/entrywise.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "runtime/cuda/blas.hpp"
#endif

// A build with c and without s has no declaration of it in magma_lapack.h.
// NOLINTNEXTLINE(readability-identifier-naming): Fortran's name
extern "C" void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*,
                       const float*, const int*, const float*, const int*, const float*, float*,
                       const int*);

namespace tephra {
namespace {

constexpr float minus_one = -1;

/// A tight copy of the matrix whose op is rows x cols.
struct Widened {
    Widened(Matrix<Half> source, magma_trans_t trans, int rows, int cols)
        : ld(trans == MagmaNoTrans ? rows : cols), entries(Index{rows} * cols) {
        entrywise_on_host({ld, trans == MagmaNoTrans ? cols : rows},
                          [&](Index i, Index j) { matrix()(i, j) = to_float(source(i, j)); });
    }

    Matrix<float> matrix() { return {entries.data(), ld}; }

    int ld;
    std::vector<float> entries;
};

void subtract_widened(const Gemm<Half, float>& g, float beta) {
    for (Index b = 0; b < g.count; ++b) {
        Widened A(g.A.from(b * g.a_stride, 0), g.trans_a, g.m, g.k);
        Widened B(g.B.from(b * g.b_stride, 0), g.trans_b, g.k, g.n);
        sgemm_(lapack_trans_const(g.trans_a), lapack_trans_const(g.trans_b), &g.m, &g.n, &g.k,
               &minus_one, A.entries.data(), &A.ld, B.entries.data(), &B.ld, &beta,
               g.C.data + b * g.c_stride, &g.C.ld);
    }
}

}  // namespace

void subtract_halves(const Gemm<Half, float>& g, float beta, const Queue& queue) {
#ifdef MAGMA_HAVE_CUDA
    if (cuda::in_use()) {
        return cuda::check(cublasGemmStridedBatchedEx(
            cuda::blas_handle<Half>(queue), cublas_trans_const(g.trans_a),
            cublas_trans_const(g.trans_b), g.m, g.n, g.k, &minus_one, g.A.data, CUDA_R_16F, g.A.ld,
            g.a_stride, g.B.data, CUDA_R_16F, g.B.ld, g.b_stride, &beta, g.C.data, CUDA_R_32F,
            g.C.ld, g.c_stride, g.count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    }
#endif
    backend().run_on_host([=] { subtract_widened(g, beta); }, {g.A.data, g.B.data, g.C.data},
                          queue.stream);
}

}  // namespace tephra
