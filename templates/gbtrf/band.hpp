// LAPACK's band storage for LU: entry (i, j) is in row kl + ku + i - j of column j. Row swaps give
// U another kl diagonals, the fill, for which the top kl rows are kept.
#pragma once

#include "runtime/views.hpp"

namespace tephra {

/// The entries (i, j) with i - j from `first` to `last`. Those above the main one are negative.
struct Diagonals {
    int first;
    int last;

    [[nodiscard]] TEPHRA_HOST_DEVICE int count() const { return last - first + 1; }
};

/// The shape of an m x n band matrix that is not empty. Diagonals that miss it are not counted.
struct Band {
    int m;
    int n;
    int below;
    int above;
    int reach;  ///< U's diagonals above the main one

    Band(int rows, int cols, int kl, int ku, int ld)
        : m(rows),
          n(cols),
          below(lesser(kl, m - 1)),
          above(lesser(ku, n - 1)),
          reach(lesser(kl + ku, n - 1)),
          main_row_(kl + ku),
          ld_(ld) {}

    /// Seen with one less for its leading dimension, the storage is an ordinary matrix, of which
    /// only the band may be touched.
    template <class T>
    [[nodiscard]] TEPHRA_HOST_DEVICE Matrix<T> matrix(T* storage) const {
        return {storage + main_row_, ld_ - 1};
    }

    /// In entries, from the start of the storage to (i, j).
    [[nodiscard]] TEPHRA_HOST_DEVICE Index offset(Index i, Index j) const {
        return main_row_ + i + j * (ld_ - 1);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE Diagonals input() const { return {-above, below}; }
    [[nodiscard]] TEPHRA_HOST_DEVICE Diagonals fill() const { return {-reach, -above - 1}; }
    [[nodiscard]] TEPHRA_HOST_DEVICE Diagonals factors() const { return {-reach, below}; }

    [[nodiscard]] TEPHRA_HOST_DEVICE bool has(Index i, Index j) const {
        return i >= 0 && i < m && j >= 0 && j < n;
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE int steps() const { return lesser(m, n); }

    /// The rows below step k's pivot, and the columns on its right, that the step can change.
    [[nodiscard]] TEPHRA_HOST_DEVICE int rows_after(int k) const {
        return lesser(below, m - 1 - k);
    }

    [[nodiscard]] TEPHRA_HOST_DEVICE int columns_after(int k) const {
        return lesser(reach, n - 1 - k);
    }

    /// Those up to the last that the factors reach.
    [[nodiscard]] TEPHRA_HOST_DEVICE int columns_used() const {
        return steps() + columns_after(steps() - 1);
    }

private:
    int main_row_;
    int ld_;
};

}  // namespace tephra
