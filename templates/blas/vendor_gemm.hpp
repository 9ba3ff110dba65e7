// A matrix product in BLAS's terms, whichever library is to carry it out.
#pragma once

#include "runtime/core/oriented.hpp"
#include "runtime/scalar.hpp"

namespace tephra {

/// The operands of op(A) op(B) and the m x n C that takes it, `count` times over.
template <class In, class Out>
struct Gemm {
    magma_trans_t trans_a;
    magma_trans_t trans_b;
    int m;
    int n;
    int k;
    Matrix<In> A;
    Matrix<In> B;
    Matrix<Out> C;
    int count = 1;
    Index a_stride = 0;  ///< from one product's A to the next's
    Index b_stride = 0;
    Index c_stride = 0;

    /// A B^H, for views that are all transposed or all not. Each further product's A and B are
    /// `step` rows lower, and its C as many rows lower and columns to the right.
    static Gemm of(Oriented<In> A, Oriented<In> B, Oriented<Out> C, int m, int n, int k,
                   int count = 1, int step = 0) {
        constexpr magma_trans_t adjoint = is_complex<Out> ? MagmaConjTrans : MagmaTrans;
        Gemm gemm = C.transposed
                        ? Gemm{adjoint, MagmaNoTrans, n, m, k, B.stored, A.stored, C.stored}
                        : Gemm{MagmaNoTrans, adjoint, m, n, k, A.stored, B.stored, C.stored};
        gemm.count = count;
        gemm.a_stride = gemm.b_stride = C.transposed ? A.stored.distance(0, step) : step;
        gemm.c_stride = C.stored.distance(step, step);
        return gemm;
    }
};

}  // namespace tephra
