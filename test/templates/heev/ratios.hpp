// The measures of eigenvalues and of the SVD, in extended precision.

namespace tephra::z::testing {
namespace {

using Precise = std::conditional_t<is_complex<Scalar>, Wide, long double>;
using Column = std::vector<Precise>;
using Values = std::vector<long double>;

//% if complex
inline Precise precise(Scalar x) {
    return widen_scalar(x);
}

inline Precise conjugate(Precise x) {
    return std::conj(x);
}
//% else
inline Precise precise(Scalar x) {
    return x;
}

inline Precise conjugate(Precise x) {
    return x;
}
//% endif

inline Entries adjoint(const Entries& A) {
    return Entries::tabulate(A.cols, A.rows, [&](int i, int j) { return conj(A(j, i)); });
}

inline Values values_of(const Member& output) {
    return {output.values.entries.begin(), output.values.entries.end()};
}

/// A x, with as many columns of A as x has entries.
inline Column times(const Entries& A, const Column& x) {
    Column y(A.rows);
    for (int j = 0; j < std::ssize(x); ++j) {
        if (x[j] == Precise{}) continue;
        for (int i = 0; i < A.rows; ++i) y[i] += precise(A(i, j)) * x[j];
    }
    return y;
}

inline Column adjoint_times(const Entries& A, const Column& x) {
    Column y(A.cols);
    for (int j = 0; j < A.cols; ++j) {
        Precise sum = 0;
        for (int i = 0; i < A.rows; ++i) sum += precise(conj(A(i, j))) * x[i];
        y[j] = sum;
    }
    return y;
}

inline long double one_norm_of(const Entries& A) {
    long double norm = 0;
    for (int j = 0; j < A.cols; ++j) {
        long double sum = 0;
        for (int i = 0; i < A.rows; ++i) sum += modulus(precise(A(i, j)));
        norm = worse(norm, sum);
    }
    return norm;
}

inline long double distance(const Column& x, const Column& y) {
    long double sum = 0;
    for (std::size_t i = 0; i < x.size(); ++i) sum += modulus(x[i] - y[i]);
    return sum;
}

/// The unit vectors to which an error with n columns is applied. A few columns are taken one by
/// one, which gives its 1-norm. Of many, the first and the last are, and random signs mix all.
inline std::vector<Column> probes(int n) {
    constexpr int few = 24;
    std::vector<Column> all;
    for (int j = 0; j < n; j += n <= few ? 1 : n - 1) all.emplace_back(n)[j] = 1;
    Random random(n);
    const long double size = 1 / std::sqrt(static_cast<long double>(n));
    for (int round = 0; round < 2 && n > few; ++round) {
        for (Precise& entry : all.emplace_back(n)) entry = random() % 2 == 0 ? size : -size;
    }
    return all;
}

/// The n of n eps. LAPACK's is the longer side, which for a very tall matrix in single precision
/// would pass almost anything.
inline long double order_of(const Entries& A) {
    const auto [shorter, longer] = std::minmax(A.rows, A.cols);
    return std::max<long double>(shorter, std::sqrt(longer));
}

/// |I - Q^H Q| / (n eps).
inline double orthogonality_ratio(const Entries& Q) {
    long double error = 0;
    for (const Column& x : probes(Q.cols))
        error = worse(error, distance(adjoint_times(Q, times(Q, x)), x));
    return in_roundoffs<Scalar>(error, order_of(Q));
}

/// |A - U diag(values) V^H| / (n |A| eps), as in LAPACK's het21 and bdt01.
inline double residual_ratio(const Entries& A, const Entries& U, const Values& values,
                             const Entries& V) {
    long double error = 0;
    for (const Column& x : probes(A.cols)) {
        Column y = adjoint_times(V, x);
        y.resize(values.size());
        for (std::size_t k = 0; k < y.size(); ++k) y[k] *= values[k];
        error = worse(error, distance(times(U, y), times(A, x)));
    }
    return in_roundoffs<Scalar>(error, order_of(A) * one_norm_of(A));
}

/// The worst error in A's values, over n eps times the largest.
inline double values_ratio(const Entries& A, const Values& values, const Values& answer) {
    if (values.size() != answer.size()) return NAN;
    long double error = 0;
    long double largest = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
        error = worse(error, std::abs(values[k] - answer[k]));
        largest = worse(largest, std::abs(answer[k]));
    }
    return in_roundoffs<Scalar>(error, order_of(A) * largest);
}

template <class T>
bool is_all_nan(const Dense<T>& X) {
    return std::ranges::all_of(X.entries, [](T x) { return std::isnan(real(x)); });
}

}  // namespace
}  // namespace tephra::z::testing
