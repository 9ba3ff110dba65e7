// Band matrices on the host, and LAPACK's test ratios for them. The benchmark uses them too.
#pragma once

#include "test/support/residuals.hpp"

namespace tephra::test {

struct Bandwidths {
    int kl;
    int ku;

    /// Of LAPACK's storage for LU.
    [[nodiscard]] int height() const { return 2 * kl + ku + 1; }
};

/// An m x n matrix or its factors, in that storage.
template <class T>
struct Banded {
    int m;
    Bandwidths widths;
    Dense<T> storage;

    /// entry(i, j) gives the band. `fill` and `corner` go in the places that are not input: those
    /// that U will take, and those outside the matrix.
    template <class Entry>
    static Banded tabulate(int m, int n, Bandwidths widths, T fill, T corner, Entry entry) {
        return {m, widths, Dense<T>::tabulate(widths.height(), n, [&](int r, int j) -> T {
                    const int i = j + r - widths.kl - widths.ku;
                    if (i < 0 || i >= m) return corner;
                    return r < widths.kl ? fill : entry(i, j);
                })};
    }

    [[nodiscard]] int n() const { return storage.cols; }
    T& operator()(int i, int j) { return storage(widths.kl + widths.ku + i - j, j); }
    const T& operator()(int i, int j) const { return storage(widths.kl + widths.ku + i - j, j); }
    [[nodiscard]] Wide wide(int i, int j) const {
        return {real((*this)(i, j)), imag((*this)(i, j))};
    }

    // Column j has entries of the matrix from top(j), and of U from factor_top(j), up to end(j).

    [[nodiscard]] int top(int j) const { return std::max(j - widths.ku, 0); }
    [[nodiscard]] int factor_top(int j) const { return top(j - widths.kl); }
    [[nodiscard]] int end(int j) const { return std::min(j + widths.kl + 1, m); }

    /// Calls visit(i, j, entry) for the band of op(A).
    template <class Visit>
    void for_each(magma_trans_t trans, Visit visit) const {
        for (int j = 0; j < n(); ++j) {
            for (int i = top(j); i < end(j); ++i) {
                const Wide entry = trans == MagmaConjTrans ? std::conj(wide(i, j)) : wide(i, j);
                trans == MagmaNoTrans ? visit(i, j, entry) : visit(j, i, entry);
            }
        }
    }

    [[nodiscard]] long double one_norm(magma_trans_t trans = MagmaNoTrans) const {
        std::vector<long double> sums(std::max(m, n()));
        for_each(trans, [&](int, int j, Wide entry) { sums[j] += std::sqrt(std::norm(entry)); });
        return std::ranges::max(sums);
    }
};

inline bool pivots_in_band(const std::vector<int>& pivots, int m, int kl) {
    for (int k = 0; k < static_cast<int>(pivots.size()); ++k) {
        if (pivots[k] <= k || pivots[k] > std::min(k + 1 + kl, m)) return false;
    }
    return true;
}

/// |A - LU| / (n |A| eps), as in LAPACK's gbt01, but with no more than 100 for n. With a step, only
/// the last column and every step-th before it count.
template <class T>
double lu_ratio(const Banded<T>& A, const Banded<T>& LU, const std::vector<int>& pivots,
                int step = 1) {
    if (!pivots_in_band(pivots, A.m, A.widths.kl)) return NAN;
    long double error = 0;
    for (int j = A.n() - 1; j >= 0; j -= step) {
        const int top = A.factor_top(j);
        std::vector<Wide> column(std::max(A.end(j) - top, 0));
        for (int i = top; i <= j && i < A.m; ++i) column[i - top] = LU.wide(i, j);
        for (int k = std::min(j, A.m - 1); k >= top; --k) {
            for (int i = k + 1; i < A.end(k); ++i)
                column[i - top] += LU.wide(i, k) * column[k - top];
            std::swap(column[k - top], column[pivots[k] - 1 - top]);
        }
        for (int i = A.top(j); i < A.end(j); ++i) column[i - top] -= A.wide(i, j);
        long double sum = 0;
        for (const Wide entry : column) sum += std::sqrt(std::norm(entry));
        error = worse(error, sum);
    }
    return in_roundoffs<T>(error, std::min(A.n(), 100) * A.one_norm());
}

template <class T>
double solve_ratio(magma_trans_t trans, const Banded<T>& A, const Dense<T>& B, const Dense<T>& X) {
    const Dense<Wide> x = widen(X);
    Dense<Wide> residual = widen(B);
    A.for_each(trans, [&](int i, int k, Wide entry) {
        for (int j = 0; j < B.cols; ++j) residual(i, j) -= entry * x(k, j);
    });
    return worst_ratio<T>(residual, A.one_norm(trans), x);
}

/// Where column j of a square matrix may get an entry that outweighs the rest. Those entries form a
/// permutation, of cycles up to kl + 1 long. So the matrix needs swaps, but is well conditioned,
/// which a long random band is not.
inline int heavy_row(int j, int n, Bandwidths widths) {
    if (widths.ku == 0) return j;
    const int period = widths.kl + 1 + widths.kl / 2;
    const int place = j % period;
    const int first = j - (place <= widths.kl ? place : place - widths.kl - 1);
    const int length = place <= widths.kl ? widths.kl + 1 : widths.kl / 2;
    return j > first ? j - 1 : std::min(first + length, n) - 1;
}

}  // namespace tephra::test
