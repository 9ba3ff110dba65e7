// The host forms of the steps that follow a panel. The interface says what each does.

#include "magma_lapack.h"
#include "runtime/cpu/parallel.hpp"

namespace tephra::z::host {
namespace {

using getrf::Swaps;

void swap_rows(const Batch<Scalar>& B, const Swaps& swaps, Skip skip) {
    for_each_member(B.count, [=](Index b) {
        if (skip(b) || swaps.pivots.rejects(b, B[b], B.rows, B.cols)) return;
        for (int j = 0; j < B.cols; ++j) swaps.apply(swaps.pivots[b].data, &B[b](0, j));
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
