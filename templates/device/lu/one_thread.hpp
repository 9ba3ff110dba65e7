// LU of a small square matrix by one thread. Every index is known at compile time, so that the
// matrix can stay in registers.
#pragma once

#include "templates/device/divide.hpp"

namespace tephra::device {

/// Swaps row k with row `other`, which is not above it.
template <class T, int Rows, int Cols>
TEPHRA_HOST_DEVICE void swap_rows(T (&a)[Rows][Cols], int k, int other) {
    if (other == k) return;
    TEPHRA_UNROLL
    for (int i = k + 1; i < Rows; ++i) {
        TEPHRA_UNROLL
        for (int j = 0; j < Cols; ++j) {
            const T upper = a[k][j];
            const T lower = a[i][j];  // or nvcc indexes the rows, and puts them in memory
            a[k][j] = i == other ? lower : upper;
            a[i][j] = i == other ? upper : lower;
        }
    }
}

template <class T, int Order>
TEPHRA_HOST_DEVICE int pivot_row(const T (&a)[Order][Order], int k) {
    using Candidate = PivotCandidate<RealOf<T>>;
    Candidate best = Candidate::of(a[k][k], k, k);
    TEPHRA_UNROLL
    for (int i = k + 1; i < Order; ++i)
        best = Candidate::better(best, Candidate::of(a[i][k], i, k));
    return best.row;
}

/// Turns column k into multipliers, for any pivot. A zero divides nothing, as in LAPACK.
template <class T, int Order>
TEPHRA_HOST_DEVICE void divide_column(T (&a)[Order][Order], int k) {
    const T pivot = a[k][k];
    if (is_moderate(pivot)) {
        const T its_inverse = inverse(pivot);
        TEPHRA_UNROLL
        for (int i = k + 1; i < Order; ++i) a[i][k] = multiplier_for(a[i][k], pivot, its_inverse);
    } else if (pivot != T{}) {
        TEPHRA_UNROLL
        for (int i = k + 1; i < Order; ++i) a[i][k] = divide_by_extreme(a[i][k], pivot);
    }
}

/// Returns info. `partners` gets the row that each step swaps with, from 0.
template <bool Pivoting, class T, int Order>
TEPHRA_HOST_DEVICE int lu_in_thread(T (&a)[Order][Order], int (&partners)[Order]) {
    int info = 0;
    TEPHRA_UNROLL
    for (int k = 0; k < Order; ++k) {
        partners[k] = Pivoting ? pivot_row(a, k) : k;
        swap_rows(a, k, partners[k]);
        if (info == 0 && a[k][k] == T{}) info = k + 1;
        divide_column(a, k);
        TEPHRA_UNROLL
        for (int i = k + 1; i < Order; ++i) {
            TEPHRA_UNROLL
            for (int j = k + 1; j < Order; ++j)
                a[i][j] = subtract_product(a[i][j], a[i][k], a[k][j]);
        }
    }
    return info;
}

}  // namespace tephra::device
