// The host forms of the steps, on the host's BLAS. Its potrf is not used: OpenBLAS's takes a NaN
// for a positive pivot.

#include "generated/blas_vendor.hpp"
#include "magma_lapack.h"

namespace tephra::z::potrf {
namespace host {
namespace {

/// B = B L^-H, for the n x n triangle L.
void solve_rows(View L, int n, View B, int rows) {
    const Scalar one = MAGMA_Z_ONE;
    blasf77_ztrsm(L.transposed ? MagmaLeftStr : MagmaRightStr, lapack_uplo_const(uplo_of(L)),
                  MagmaConjTransStr, MagmaNonUnitStr, L.transposed ? &n : &rows,
                  L.transposed ? &rows : &n, &one, L.stored.data, &L.stored.ld, B.stored.data,
                  &B.stored.ld);
}

void update(const Update& whole) {
    const Real one = 1;
    const Real minus_one = -1;
    for (Index group = 0; group < whole.groups(); ++group) {
        const auto [C, L, rows, cols, depth, order, down, across] = whole.part(group);
        blasf77_zherk(lapack_uplo_const(uplo_of(C)),
                      C.transposed ? MagmaConjTransStr : MagmaNoTransStr, &cols, &depth, &minus_one,
                      L.stored.data, &L.stored.ld, &one, C.stored.data, &C.stored.ld);
        if (rows > cols)
            blas::subtract_on_host(Product{{cols, rows}, {0, cols}, {0, depth}}.as_gemm(C, L));
    }
}

int factor_by_halves(View A, int n, int leaf) {
    if (n <= leaf) return factor_by_columns(A, n);

    const int half = round_up(n / 2, 8);
    if (const int failed = factor_by_halves(A, half, leaf); failed != 0) return failed;
    solve_rows(A, half, A.from(half, 0), n - half);
    update({A.from(half, half), A.from(half, 0), n - half, n - half, half});
    const int failed = factor_by_halves(A.from(half, half), n - half, leaf);
    return failed != 0 ? half + failed : 0;
}

void factor_panel(const Panel& panel) {
    const int failed = panel.factored ? 0 : factor_on_host(panel.diagonal, panel.n);
    if (failed != 0 && *panel.info == 0) *panel.info = panel.earlier_columns + failed;
    if (failed == 0) solve_rows(panel.diagonal, panel.n, panel.below, panel.rows_below);
}

}  // namespace
}  // namespace host

int factor_by_columns(View A, int n) {
    for (int j = 0; j < n; ++j) {
        for (int k = 0; k < j; ++k) {
            const Scalar known = conj(A(j, k));
            for (int i = j; i < n; ++i) A(i, j) = subtract_product(A(i, j), A(i, k), known);
        }
        const Real pivot = real(A(j, j));
        A(j, j) = make_scalar<Scalar>(pivot > 0 ? std::sqrt(pivot) : pivot);
        if (!(pivot > 0)) return j + 1;
        for (int i = j + 1; i < n; ++i) A(i, j) /= real(A(j, j));
    }
    return 0;
}

int factor_on_host(View A, int n) {
    return host::factor_by_halves(A, n, loops.number(tuning::device_if_any(), n));
}

}  // namespace tephra::z::potrf
