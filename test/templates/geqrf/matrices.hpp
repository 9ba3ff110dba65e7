// The matrices and the measures that the suites of QR's relatives share.

//% include "contract/matrices.hpp"

namespace tephra::z::testing {
namespace {

/// With random errors of 2^exponent times its largest part.
inline Entries disturbed(const Entries& A, int exponent, Random& random) {
    const Entries noise = Entries::random(A.rows, A.cols, random);
    const Real size = std::ldexp(largest_part(A), exponent);
    return Entries::tabulate(A.rows, A.cols,
                             [&](int i, int j) { return A(i, j) + noise(i, j) * size; });
}

/// From columns whose squares underflow to ones whose squares overflow.
inline Real grade_of(int column) {
    return std::ldexp(Real(1), (column * 3 % 7 - 3) * (Limits::max_exponent / 5));
}

inline Entries graded(const Entries& A) {
    return Entries::tabulate(A.rows, A.cols, [&](int i, int j) { return A(i, j) * grade_of(j); });
}

inline Entries with_entry(Entries A, Real value) {
    A(A.rows / 2, A.cols / 3) = make_scalar<Scalar>(value);
    return A;
}

/// A matrix whose factors can be represented, but may be hard to find.
struct Awkward {
    const char* name;
    Entries A;
};

inline std::vector<Awkward> awkward_matrices(int m, int n, Random& random) {
    const Entries A = Entries::random(m, n, random);
    const Entries deficient = of_rank(m, n, (std::min(m, n) + 1) / 2, random);
    return {{"graded", graded(A)},
            {"nearly dependent", disturbed(deficient, -Limits::digits / 2, random)},
            {"deficient", deficient},
            {"zero", Entries(m, n)},
            {"zero column", with_zero_column(A, n / 2)},
            {"tiny", just_below(Limits::min_exponent + Limits::digits / 2, A)},
            {"subnormal", just_below(Limits::min_exponent - 6, A)},
            {"huge", just_below(Limits::max_exponent - 4 - std::ilogb(m) / 2, A)}};
}

/// Euclid's, of the rows from `first` up to `end`.
inline long double length_of(const Dense<Wide>& A, int j, int first, int end) {
    long double squares = 0;
    for (int i = first; i < end; ++i) squares += std::norm(A(i, j));
    return std::sqrt(squares);
}

inline long double length_of(const Dense<Wide>& A, int j) {
    return length_of(A, j, 0, A.rows);
}

/// Of column i of A and column j of B.
inline Wide inner_product(const Dense<Wide>& A, int i, const Dense<Wide>& B, int j) {
    Wide sum = 0;
    for (int k = 0; k < A.rows; ++k) sum += std::conj(A(k, i)) * B(k, j);
    return sum;
}

/// In units of sqrt(terms) roundoffs. LAPACK's ratios allow `terms` of them, which for a very tall
/// matrix in single precision would pass almost anything.
inline double ratio_of(long double error, long double scale, int terms) {
    return in_roundoffs<Scalar>(error, scale * std::sqrt(std::max(terms, 1)));
}

/// The worst column's distance from that of the answer, as such a ratio.
inline double distance_ratio(const Entries& X, const Entries& answer, int terms) {
    const Dense<Wide> expected = widen(answer);
    const auto errors = Dense<Wide>::tabulate(
        answer.rows, X.cols, [&](int i, int j) { return widen_scalar(X(i, j)) - expected(i, j); });
    long double worst = 0;
    for (int j = 0; j < X.cols; ++j)
        worst = worse(worst, ratio_of(length_of(errors, j), length_of(expected, j), terms));
    return static_cast<double>(worst);
}

/// Between the columns that are checked. An error in a reflection shows in all that follow it.
inline int sample_step(int cols, Index work_for_each) {
    return column_step(cols, 32 * work_for_each);
}

/// The two ratios of LAPACK's qrt01, for factors in the storage of geqrf.
inline void verify_factors(const Entries& A, const Entries& QR, const Entries& tau) {
    const Reflectors reflectors(QR, tau);
    const int step = sample_step(A.cols, Index{4} * A.rows * tau.rows);
    BOOST_TEST(reflectors.residual_ratio(A, step) < ratio_limit * coarseness(A));
    BOOST_TEST(reflectors.orthogonality_ratio(1 + A.rows / 2) < ratio_limit);
}

}  // namespace
}  // namespace tephra::z::testing
