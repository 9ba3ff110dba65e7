// Hermitian positive definite matrices, and the measures of their Cholesky factors.
#pragma once

#include "test/support/residuals.hpp"

namespace tephra::test {

inline bool is_in(magma_uplo_t uplo, int i, int j) {
    return uplo == MagmaLower ? i >= j : i <= j;
}

/// The whole matrix that a triangle stands for.
template <class T>
Dense<T> hermitian(magma_uplo_t uplo, const Dense<T>& A) {
    return Dense<T>::tabulate(A.rows, A.cols, [&](int i, int j) {
        if (i == j) return make_scalar<T>(real(A(i, i)));
        return is_in(uplo, i, j) ? A(i, j) : conj(A(j, i));
    });
}

/// Spoils all that a routine must not read: the other triangle, and the diagonal's imaginary parts.
template <class T>
Dense<T> triangle(magma_uplo_t uplo, const Dense<T>& A) {
    constexpr auto nan = std::numeric_limits<RealOf<T>>::signaling_NaN();
    return Dense<T>::tabulate(A.rows, A.cols, [&](int i, int j) {
        if (i == j) return make_scalar<T>(real(A(i, i)), nan);
        return is_in(uplo, i, j) ? A(i, j) : make_scalar<T>(nan, nan);
    });
}

template <class T>
bool same_other_triangle(magma_uplo_t uplo, const Dense<T>& A, const Dense<T>& B) {
    const auto other = [&](const Dense<T>& X) {
        return Dense<T>::tabulate(X.rows, X.cols,
                                  [&](int i, int j) { return is_in(uplo, i, j) ? T{} : X(i, j); });
    };
    return same_bits(other(A).entries, other(B).entries);
}

/// A diagonal that makes a Hermitian matrix with parts uniform in [-1, 1] definite, and not much
/// more: the rest has eigenvalues within 2 sqrt(2 n / 3) of zero.
template <class T>
T definite_diagonal(int n) {
    return make_scalar<T>(2 * std::sqrt(static_cast<RealOf<T>>(n)) + 2);
}

/// From a matrix of such random entries.
template <class T>
Dense<T> definite(Dense<T> A) {
    for (int k = 0; k < A.rows; ++k) A(k, k) = definite_diagonal<T>(A.rows);
    return hermitian(MagmaLower, A);
}

/// Its eigenvalues fall geometrically from 1 to 1 / condition. Random reflections hide them.
template <class T>
Dense<T> with_condition(int n, double condition, Random& random) {
    using Exact = std::complex<double>;
    Dense<Exact> A(n, n);
    for (int k = 0; k < n; ++k) A(k * 7919 % n, k * 7919 % n) = std::pow(condition, -k / (n - 1.0));
    for (int round = 0; round < 24; ++round) {
        // A = H A H, with H = I - 2 v v^H, is A - v w^H - w v^H.
        const Dense<Wide> drawn = widen(Dense<T>::random(n, 1, random));
        std::vector<Exact> v(drawn.entries.begin(), drawn.entries.end());
        std::vector<Exact> w(n);
        double length = 0;
        for (const Exact entry : v) length += std::norm(entry);
        for (Exact& entry : v) entry /= std::sqrt(length);
        Exact form = 0;
        for (int i = 0; i < n; ++i) {
            for (int k = 0; k < n; ++k) w[i] += std::conj(A(k, i)) * v[k];
            form += std::conj(v[i]) * w[i];
        }
        for (int i = 0; i < n; ++i) w[i] = 2.0 * (w[i] - form * v[i]);
        A = Dense<Exact>::tabulate(n, n, [&](int i, int j) {
            return A(i, j) - v[i] * std::conj(w[j]) - w[i] * std::conj(v[j]);
        });
    }
    return hermitian(MagmaLower, Dense<T>::tabulate(n, n, [&](int i, int j) {
                         return make_scalar<T>(static_cast<RealOf<T>>(A(i, j).real()),
                                               static_cast<RealOf<T>>(A(i, j).imag()));
                     }));
}

/// D A D, where D(k, k) = scale(k).
template <class T, class Scale>
Dense<T> graded(const Dense<T>& A, Scale scale) {
    return Dense<T>::tabulate(A.rows, A.cols,
                              [&](int i, int j) { return A(i, j) * scale(i) * scale(j); });
}

/// A(i, j) = min(i, j), counting from 1. Its factor is ones, and no step to that rounds.
template <class T>
Dense<T> staircase(int n) {
    return Dense<T>::tabulate(n, n, [](int i, int j) {
        return make_scalar<T>(static_cast<RealOf<T>>(std::min(i, j) + 1));
    });
}

/// x^H y, for widened vectors of T. It is most of these tests' time, and std::complex is slow.
template <class T>
Wide inner_product(const Wide* x, const Wide* y, int count) {
    long double re = 0;
    long double im = 0;
    for (int k = 0; k < count; ++k) {
        re += x[k].real() * y[k].real();
        if constexpr (is_complex<T>) {
            re += x[k].imag() * y[k].imag();
            im += x[k].real() * y[k].imag() - x[k].imag() * y[k].real();
        }
    }
    return {re, im};
}

struct CholeskyError {
    long double normwise;  ///< |A - L L^H| / |A|

    /// The largest |A - L L^H|(i, j) / sqrt(A(i, i) A(j, j)), which sees an error in a small row
    /// too.
    long double scaled;
};

/// In the leading minor of this order. In a large one only some columns count.
template <class T>
CholeskyError cholesky_error(magma_uplo_t uplo, const Dense<T>& A, const Dense<T>& factor,
                             int order) {
    const Dense<Wide> a = widen(hermitian(uplo, A));
    const Dense<Wide> U = widen(factor, uplo == MagmaLower ? MagmaConjTrans : MagmaNoTrans);
    CholeskyError error{};
    long double norm = std::numeric_limits<long double>::min();
    for (int j = order - 1; j >= 0; j -= order <= 200 ? 1 : order / 40 | 1) {
        long double error_sum = 0;
        long double sum = 0;
        for (int i = 0; i < order; ++i) {
            Wide residual = a(i, j);
            residual -= inner_product<T>(&U(0, i), &U(0, j), std::min(i, j) + 1);
            const long double size = std::sqrt(std::norm(residual));
            error.scaled = worse(error.scaled, size / std::sqrt(a(i, i).real() * a(j, j).real()));
            error_sum += size;
            sum += std::sqrt(std::norm(a(i, j)));
        }
        error.normwise = worse(error.normwise, error_sum);
        norm = worse(norm, sum);
    }
    error.normwise /= norm;
    return error;
}

/// The worse of those in units of n eps. The first is LAPACK's pot01.
template <class T>
double cholesky_ratio(magma_uplo_t uplo, const Dense<T>& A, const Dense<T>& factor, int order) {
    const CholeskyError error = cholesky_error(uplo, A, factor, order);
    return in_roundoffs<T>(worse(error.normwise, error.scaled), order);
}

}  // namespace tephra::test
