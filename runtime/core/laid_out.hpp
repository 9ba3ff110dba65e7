// A batch that comes with a tephra_layout_t.
#pragma once

#include "runtime/views.hpp"

namespace tephra {

struct Extents {
    int rows;
    int cols;
    int count;
};

/// An input's entries are const.
template <class Entry>
struct LaidOut {
    using T = std::remove_const_t<Entry>;

    Entry* first;
    tephra_layout_t layout;

    /// A single column with no gaps is seen as stored by columns, whichever order it was given.
    [[nodiscard]] Operand<T> view(Extents extents) const {
        const auto [rows, cols, count] = extents;
        const Starts<T> starts = spaced(first, layout.stride);
        if (layout.order != MagmaRowMajor) return {{starts, rows, cols, layout.ld, count}};
        if (cols == 1 && layout.ld == 1) return {{starts, rows, 1, greater(rows, 1), count}};
        return {{starts, cols, rows, layout.ld, count}, MagmaTrans};
    }
};

template <class Entry>
LaidOut(Entry*, tephra_layout_t) -> LaidOut<Entry>;

/// A triangle that is stored by rows is the other one.
template <class T>
magma_uplo_t stored_triangle(magma_uplo_t uplo, const Operand<T>& A) {
    return (uplo == MagmaUpper) != A.transposed() ? MagmaUpper : MagmaLower;
}

/// Whether two strided batches of one shape have each entry in the same place.
template <class T>
bool is_same_view(const Operand<T>& A, const Operand<T>& B) {
    const auto down = [](const Operand<T>& X) { return X.transposed() ? X.stored.ld : 1; };
    const auto across = [](const Operand<T>& X) { return X.transposed() ? 1 : X.stored.ld; };
    return A.stored.first == B.stored.first && (A.rows() <= 1 || down(A) == down(B)) &&
           (A.cols() <= 1 || across(A) == across(B)) &&
           (A.stored.count <= 1 || A.stored.stride() == B.stored.stride());
}

}  // namespace tephra
