// The host forms of the steps that follow a panel. The interface says what each does.

#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::host {
namespace {

using getrf::Swaps;
using getrf::Triangles;

void swap_rows(const Batch<Scalar>& B, const Swaps& swaps, Skip skip) {
    for_each_member(B.count, [=](Index b) {
        if (skip(b) || swaps.pivots.rejects(b, B[b], B.rows, B.cols)) return;
        for (int j = 0; j < B.cols; ++j) swaps.apply(swaps.pivots[b].data, &B[b](0, j));
    });
}

/// Solves with one triangle of op(a), for all the columns of x.
void sweep(Operand<Scalar> LU, Matrix<Scalar> a, bool lower, Matrix<Scalar> x, int columns) {
    const int n = LU.stored.rows;
    const bool unit = lower != LU.transposed();
    for (int step = 0; step < n; ++step) {
        const int k = lower ? step : n - 1 - step;
        const int begin = lower ? k + 1 : 0;
        const int end = lower ? n : k;
        for (int j = 0; j < columns; ++j) {
            if (!unit) x(k, j) /= LU.entry(a, k, k);
            const Scalar known = x(k, j);
            for (int i = begin; i < end; ++i)
                x(i, j) = subtract_product(x(i, j), LU.entry(a, i, k), known);
        }
    }
}

void substitute(const Operand<Scalar>& LU, Triangles triangles, const Pivots& pivots,
                const Batch<Scalar>& B, Skip skip) {
    const Swaps swaps{pivots, 0, B.rows, LU.transposed()};
    const bool pivoted = triangles == Triangles::both && pivots.given();
    for_each_member(B.count, [=](Index b) {
        if (skip(b) || (pivoted && pivots.rejects(b, B[b], B.rows, B.cols))) return;
        const auto swap = [&] {
            for (int j = 0; j < B.cols && pivoted; ++j) swaps.apply(pivots[b].data, &B[b](0, j));
        };
        if (!swaps.undo) swap();
        if (triangles != Triangles::upper) sweep(LU, LU.stored[b], true, B[b], B.cols);
        if (triangles != Triangles::lower) sweep(LU, LU.stored[b], false, B[b], B.cols);
        if (swaps.undo) swap();
    });
}

/// BLAS brings its own threads, and some builds of it may not be called from ours.
void update(const Operand<Scalar>& A, const Batch<Scalar>& B, const Batch<Scalar>& C, Skip skip) {
    const Scalar one = MAGMA_Z_ONE;
    const Scalar minus_one = MAGMA_Z_NEG_ONE;
    for (Index b = 0; b < C.count; ++b) {
        if (skip(b)) continue;
        blasf77_zgemm(lapack_trans_const(A.trans), MagmaNoTransStr, &C.rows, &C.cols, &B.rows,
                      &minus_one, A.stored[b].data, &A.stored.ld, B[b].data, &B.ld, &one, C[b].data,
                      &C.ld);
    }
}

}  // namespace
}  // namespace tephra::z::host
