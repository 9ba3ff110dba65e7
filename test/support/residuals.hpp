// LAPACK's test ratios, computed in extended precision. The benchmark uses them too.
#pragma once

#include <complex>
#include <limits>

#include "test/support/dense.hpp"

namespace tephra::test {

/// A result passes if its ratio is below this, which a NaN is not.
constexpr double ratio_limit = 30;

using Wide = std::complex<long double>;

template <class T>
Dense<Wide> widen(const Dense<T>& a, magma_trans_t trans = MagmaNoTrans) {
    const bool plain = trans == MagmaNoTrans;
    return Dense<Wide>::tabulate(
        plain ? a.rows : a.cols, plain ? a.cols : a.rows, [&](int i, int j) {
            const T entry = plain ? a(i, j) : a(j, i);
            return Wide(real(entry), trans == MagmaConjTrans ? -imag(entry) : imag(entry));
        });
}

inline long double column_norm(const Dense<Wide>& a, int j) {
    long double sum = 0;
    for (int i = 0; i < a.rows; ++i) sum += std::sqrt(std::norm(a(i, j)));
    return sum;
}

/// The larger, or NaN if either is.
inline long double worse(long double a, long double b) {
    return std::isnan(b) || b > a ? b : a;
}

inline long double one_norm(const Dense<Wide>& a) {
    long double norm = 0;
    for (int j = 0; j < a.cols; ++j) norm = worse(norm, column_norm(a, j));
    return norm;
}

template <class T>
double in_roundoffs(long double error, long double scale) {
    return error == 0 ? 0
                      : static_cast<double>(error / scale /
                                            (std::numeric_limits<RealOf<T>>::epsilon() / 2));
}

inline bool pivots_in_range(const std::vector<int>& pivots, int m) {
    for (int k = 0; k < static_cast<int>(pivots.size()); ++k) {
        if (pivots[k] <= k || pivots[k] > m) return false;
    }
    return true;
}

/// |P'A - LU| / (n |A| eps), as in LAPACK's get01. With a step, only the last column and every
/// step-th before it count.
template <class T>
double lu_ratio(const Dense<T>& A, const Dense<T>& LU, const std::vector<int>& pivots,
                int step = 1) {
    if (!pivots_in_range(pivots, A.rows)) return NAN;
    Dense<Wide> residual = widen(A);
    const long double norm = one_norm(residual);
    const Dense<Wide> factors = widen(LU);
    const int steps = static_cast<int>(pivots.size());
    long double error = 0;
    for (int j = A.cols - 1; j >= 0; j -= step) {
        for (int k = 0; k < steps; ++k) std::swap(residual(k, j), residual(pivots[k] - 1, j));
        for (int k = 0; k < steps && k <= j; ++k) {
            residual(k, j) -= factors(k, j);
            for (int i = k + 1; i < A.rows; ++i) residual(i, j) -= factors(i, k) * factors(k, j);
        }
        error = worse(error, column_norm(residual, j));
    }
    return in_roundoffs<T>(error, A.cols * norm);
}

/// The largest |residual| / (norm |x|) of any column, in roundoffs.
template <class T>
double worst_ratio(const Dense<Wide>& residual, long double norm, const Dense<Wide>& x) {
    long double worst = 0;
    for (int j = 0; j < x.cols; ++j)
        worst = worse(worst, in_roundoffs<T>(column_norm(residual, j), norm * column_norm(x, j)));
    return static_cast<double>(worst);
}

/// The worst column's |b - op(A) x| / (|op(A)| |x| eps), as in LAPACK's get02.
template <class T>
double solve_ratio(magma_trans_t trans, const Dense<T>& A, const Dense<T>& B, const Dense<T>& X) {
    const Dense<Wide> a = widen(A, trans);
    const Dense<Wide> x = widen(X);
    Dense<Wide> residual = widen(B);
    for (int j = 0; j < B.cols; ++j) {
        for (int k = 0; k < a.cols; ++k) {
            for (int i = 0; i < a.rows; ++i) residual(i, j) -= a(i, k) * x(k, j);
        }
    }
    return worst_ratio<T>(residual, one_norm(a), x);
}

}  // namespace tephra::test
