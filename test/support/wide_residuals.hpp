// Test ratios for products, inverses and QR, in extended precision. The benchmark uses them too.
// With a step, only the last column and every step-th before it count.
#pragma once

#include "test/support/residuals.hpp"

namespace tephra::test {

template <class T>
Wide widen_scalar(T x) {
    return {real(x), imag(x)};
}

inline long double modulus(Wide x) {
    return std::sqrt(std::norm(x));
}

/// The worst entry's error in result = alpha A B + beta C, in units of the bound for a sum in any
/// order: k + 2 roundoffs of the terms' sizes (Higham, Accuracy and Stability, 3.5), and 2 sqrt(2)
/// times that if complex (3.13). It must not exceed 1. A term whose factor is 0 is left out.
template <class T>
double product_ratio(T alpha, const Dense<Wide>& A, const Dense<Wide>& B, T beta, const Dense<T>& C,
                     const Dense<T>& result, int step = 1) {
    const int k = alpha != T{} ? A.cols : 0;
    Dense<long double> sizes(A.rows, k);
    std::transform(A.entries.begin(), A.entries.begin() + Index{A.rows} * k, sizes.entries.begin(),
                   modulus);
    long double worst = 0;
    std::vector<Wide> sum(C.rows);
    std::vector<long double> size(C.rows);
    for (int j = C.cols - 1; j >= 0; j -= step) {
        for (int i = 0; i < C.rows; ++i) {
            sum[i] = beta != T{} ? widen_scalar(beta) * widen_scalar(C(i, j)) : Wide();
            size[i] = modulus(sum[i]);
        }
        for (int l = 0; l < k; ++l) {
            const Wide factor = widen_scalar(alpha) * B(l, j);
            const long double factor_size = modulus(factor);
            for (int i = 0; i < C.rows; ++i) {
                sum[i] += A(i, l) * factor;
                size[i] += sizes(i, l) * factor_size;
            }
        }
        for (int i = 0; i < C.rows; ++i) {
            const long double error = modulus(widen_scalar(result(i, j)) - sum[i]);
            worst = worse(worst, in_roundoffs<T>(error, (k + 2) * size[i]));
        }
    }
    return static_cast<double>(worst) / (is_complex<T> ? 2 * std::sqrt(2) : 1);
}

/// The triangular matrix that trsm sees in A.
template <class T>
Dense<T> triangular(magma_uplo_t uplo, magma_diag_t diag, const Dense<T>& A) {
    return Dense<T>::tabulate(A.rows, A.cols, [&](int i, int j) {
        if (i == j && diag == MagmaUnit) return make_scalar<T>(1);
        return i == j || (i > j) == (uplo == MagmaLower) ? A(i, j) : T{};
    });
}

/// |alpha b - A x| / (|A| |x| eps) for the worst column, as in LAPACK's trt02.
template <class T>
double triangular_ratio(T alpha, const Dense<Wide>& A, const Dense<Wide>& B, const Dense<Wide>& X,
                        int step = 1) {
    const long double norm = one_norm(A);
    long double worst = 0;
    Dense<Wide> residual(B.rows, 1);
    for (int j = B.cols - 1; j >= 0; j -= step) {
        for (int i = 0; i < A.rows; ++i) residual(i, 0) = widen_scalar(alpha) * B(i, j);
        for (int k = 0; k < A.cols; ++k) {
            for (int i = 0; i < A.rows; ++i) residual(i, 0) -= A(i, k) * X(k, j);
        }
        worst = worse(worst, in_roundoffs<T>(column_norm(residual, 0), norm * column_norm(X, j)));
    }
    return static_cast<double>(worst);
}

/// |I - X A| / (n |A| |X| eps), as in LAPACK's get03.
template <class T>
double inverse_ratio(const Dense<T>& A, const Dense<T>& X, int step = 1) {
    const Dense<Wide> a = widen(A);
    const Dense<Wide> x = widen(X);
    long double error = 0;
    for (int j = A.cols - 1; j >= 0; j -= step) {
        Dense<Wide> residual(A.rows, 1);
        residual(j, 0) = 1;
        for (int k = 0; k < A.rows; ++k) {
            for (int i = 0; i < A.rows; ++i) residual(i, 0) -= x(i, k) * a(k, j);
        }
        error = worse(error, column_norm(residual, 0));
    }
    return in_roundoffs<T>(error, A.rows * one_norm(a) * one_norm(x));
}

/// What geqrf leaves: R, and Q as a product of reflectors I - tau v v^H.
template <class T>
class Reflectors {
public:
    Reflectors(const Dense<T>& QR, const Dense<T>& tau) : QR_(widen(QR)), tau_(widen(tau)) {}

    /// |R - Q^H A| / (m |A| eps), the first ratio of LAPACK's qrt01.
    [[nodiscard]] double residual_ratio(const Dense<T>& A, int step = 1) const {
        Dense<Wide> residual = widen(A);
        const long double norm = one_norm(residual);
        long double error = 0;
        for (int j = A.cols - 1; j >= 0; j -= step) {
            apply_adjoint(&residual(0, j));
            for (int i = 0; i <= j && i < A.rows; ++i) residual(i, j) -= QR_(i, j);
            error = worse(error, column_norm(residual, j));
        }
        return in_roundoffs<T>(error, A.rows * norm);
    }

    /// |I - Q^H Q| / (m eps), the second.
    [[nodiscard]] double orthogonality_ratio(int step = 1) const {
        long double error = 0;
        for (int j = QR_.rows - 1; j >= 0; j -= step) {
            Dense<Wide> column(QR_.rows, 1);
            column(j, 0) = 1;
            for (int k = tau_.rows - 1; k >= 0; --k) reflect(k, tau_(k, 0), &column(0, 0));
            apply_adjoint(&column(0, 0));
            column(j, 0) -= 1;
            error = worse(error, column_norm(column, 0));
        }
        return in_roundoffs<T>(error, QR_.rows);
    }

private:
    void reflect(int k, Wide tau, Wide* x) const {
        Wide weight = x[k];
        for (int i = k + 1; i < QR_.rows; ++i) weight += std::conj(QR_(i, k)) * x[i];
        weight *= tau;
        x[k] -= weight;
        for (int i = k + 1; i < QR_.rows; ++i) x[i] -= QR_(i, k) * weight;
    }

    void apply_adjoint(Wide* x) const {
        for (int k = 0; k < tau_.rows; ++k) reflect(k, std::conj(tau_(k, 0)), x);
    }

    Dense<Wide> QR_;
    Dense<Wide> tau_;
};

}  // namespace tephra::test
