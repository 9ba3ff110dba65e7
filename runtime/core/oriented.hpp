// One algorithm for both triangles of a Hermitian matrix.
//
// If A = U^H U, then its transpose is L L^H with L = U^T. So the upper triangle, read transposed
// and not conjugated, is the lower triangle of a problem with the same answer.
#pragma once

#include "runtime/core/strided_batch.hpp"

namespace tephra {

/// The stored triangle that A shows as the lower one.
template <class T>
magma_uplo_t uplo_of(Oriented<T> A) {
    return A.transposed ? MagmaUpper : MagmaLower;
}

template <class T>
Oriented<T> as_lower(magma_uplo_t uplo, T* data, int ld) {
    return {{data, ld}, uplo == MagmaUpper};
}

/// Of a view that has one step of 1.
template <class T>
TEPHRA_HOST_DEVICE Oriented<T> oriented(Strided<T> A) {
    return {{A.data, A.by_rows() ? A.row_step : A.column_step}, A.by_rows()};
}

/// The batch whose first member starts at A(0, 0), and each next one so much further on in A.
template <class T>
StridedBatch<T> pieces(Oriented<T> A, Index down = 0, Index across = 0) {
    const Strided<T> view = A.strided();
    return {spaced(view.data, down * view.row_step + across * view.column_step), view.row_step,
            view.column_step};
}

/// A rows x cols view of memory with no gaps.
template <class T>
Oriented<T> packed(T* data, int rows, int cols, bool transposed) {
    return {{data, transposed ? cols : rows}, transposed};
}

}  // namespace tephra
