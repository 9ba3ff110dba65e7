// One algorithm for both triangles of a Hermitian matrix.
//
// If A = U^H U, then its transpose is L L^H with L = U^T. So the upper triangle, read transposed
// and not conjugated, is the lower triangle of a problem with the same answer.
#pragma once

#include "runtime/core/strided_batch.hpp"

namespace tephra {

/// A matrix as it is stored, or its transpose.
template <class T>
struct Oriented {
    Matrix<T> stored;
    bool transposed = false;

    TEPHRA_HOST_DEVICE T& operator()(Index i, Index j) const {
        return stored(transposed ? j : i, transposed ? i : j);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Oriented from(Index i, Index j) const {
        return {stored.from(transposed ? j : i, transposed ? i : j), transposed};
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Oriented transpose() const { return {stored, !transposed}; }

    /// The same entries, for loops that should not ask which way round they are.
    [[nodiscard]] TEPHRA_HOST_DEVICE Strided<T> strided() const {
        return {stored.data, transposed ? stored.ld : 1, transposed ? 1 : stored.ld};
    }

    /// The stored triangle that this shows as the lower one.
    [[nodiscard]] magma_uplo_t uplo() const { return transposed ? MagmaUpper : MagmaLower; }
};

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
