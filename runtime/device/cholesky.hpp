// Cholesky of a slab, and the solve that goes with it. Both go by octets: a thread works through
// eight entries of a row in registers, and then the block updates the rest by tiles.
#pragma once

#include "runtime/device/tile.hpp"

namespace tephra::device {

/// The rows below an octet's diagonal square that one warp takes. Its first lanes take the square.
constexpr int rows_below_octet = warp_size - octet;

/// Factors the square whose rows the first eight lanes hold, and solves for the other lanes' rows.
/// A row's diagonal entry is left as its pivot. Returns the first pivot that is not positive, from
/// 1, or 9 if there is none.
template <class T>
TEPHRA_DEVICE int cholesky_octet(Run<T, octet>& row) {
    using Real = RealOf<T>;
    int first_bad = octet + 1;
    TEPHRA_UNROLL
    for (int k = 0; k < octet; ++k) {
        // The column is sent unscaled, so that its shuffles need not wait for the root.
        const T entry = row[k];
        const Real pivot = shuffle(real(entry), k);
        const Real scale = pivot > 0 ? inverse_root(pivot) : 0;
        if (!(pivot > 0)) first_bad = lesser(first_bad, k + 1);
        row[k] = lane() == k ? make_scalar<T>(pivot) : entry * scale;
        TEPHRA_UNROLL
        for (int j = k + 1; j < octet; ++j)
            row[j] = subtract_product(row[j], row[k], conj(shuffle(entry, j) * scale));
    }
    return first_bad;
}

/// One warp's share of the octet of columns that starts at `first`: see cholesky_slab. Returns as
/// cholesky_octet.
template <class T>
TEPHRA_DEVICE int cholesky_columns(Slab<T> A, Slab<T> U, int n, int first, int own_warp) {
    const bool below = lane() >= octet;
    const int i = first + lane() + (below ? own_warp * rows_below_octet : 0);
    Run<T, octet> row{};
    if (i < n) row = A.run(i, first);
    const int first_bad = cholesky_octet(row);
    // Other warps may still be reading the square, so it goes to U alone.
    if (i < n && below) A.run(i, first) = row;
    if (i < n && (below || own_warp == 0)) {
        TEPHRA_UNROLL
        for (int k = 0; k < octet; ++k) U(first + k, i) = conj(row[k]);
    }
    return first_bad;
}

/// The block sets the upper triangle of U so that U^H U is the n x n matrix whose lower triangle is
/// in A, and spoils A. It needs a warp for every rows_below_octet rows. Ends with a barrier.
///
/// The first warp gets the first pivot that is not positive, from 1, or 0. Such a pivot stays on
/// U's diagonal, and the rest of its row is zero.
template <class T>
TEPHRA_DEVICE int cholesky_slab(Slab<T> A, Slab<T> U, int n) {
    const int own_warp = warp();
    int failed = 0;
    for (int first = 0, next = octet; first < n; first = next, next += octet) {
        if (own_warp == 0 || next + own_warp * rows_below_octet < n) {
            const int bad = first + cholesky_columns(A, U, n, first, own_warp);
            if (failed == 0 && bad <= lesser(next, n)) failed = bad;
        }
        sync_block();
        if (next >= n) break;
        subtract_octet_product(A.from(next, next), A.from(next, first), U.from(first, next),
                               n - next, n - next);
        sync_block();
    }
    for (int k = thread(); k < n; k += thread_count()) {
        const auto pivot = real(U(k, k));
        U(k, k) = make_scalar<T>(pivot > 0 ? std::sqrt(pivot) : pivot);
    }
    sync_block();
    return failed;
}

/// The block sets X = X U^-1, for an n x n U from cholesky_slab and X of `rows` rows, with a
/// thread for each. `inverses` is shared memory for U's diagonal, in whole octets. Ends with a
/// barrier.
template <class T>
TEPHRA_DEVICE void solve_from_right(Slab<T> X, int rows, Slab<T> U, int n, RealOf<T>* inverses) {
    for (int k = thread(); k < n; k += thread_count())
        inverses[k] = real(U(k, k)) > 0 ? 1 / real(U(k, k)) : 0;
    sync_block();
    for (int first = 0, next = octet; first < n; first = next, next += octet) {
        if (const int i = thread(); i < rows) {
            Run<T, octet> row = X.run(i, first);
            TEPHRA_UNROLL
            for (int k = 0; k < octet; ++k) {
                const Run<T, octet> u = U.run(first + k, first);
                row[k] = row[k] * inverses[first + k];
                TEPHRA_UNROLL
                for (int j = k + 1; j < octet; ++j) row[j] = subtract_product(row[j], row[k], u[j]);
            }
            X.run(i, first) = row;
        }
        sync_block();
        if (next >= n) break;
        subtract_octet_product(X.from(0, next), X.from(0, first), U.from(first, next), rows,
                               n - next);
        sync_block();
    }
}

}  // namespace tephra::device
