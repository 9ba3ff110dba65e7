// The matrices and the measures that the suites of QR's relatives share.

#include <numeric>

#include "test/support/against_lapack.hpp"

//% include "contract/costs.hpp"

namespace tephra::z::testing {
namespace {

inline Entries transposed(const Entries& A) {
    return Entries::tabulate(A.cols, A.rows, [&](int i, int j) { return A(j, i); });
}

/// Its top left corner, or itself among more rows and columns of `filler`.
inline Entries resized(const Entries& A, int rows, int cols, Scalar filler = {}) {
    return Entries::tabulate(
        rows, cols, [&](int i, int j) { return i < A.rows && j < A.cols ? A(i, j) : filler; });
}

inline Entries product(const Entries& A, const Entries& B) {
    Entries C(A.rows, B.cols);
    for (int j = 0; j < B.cols; ++j) {
        for (int k = 0; k < A.cols; ++k) {
            for (int i = 0; i < A.rows; ++i) C(i, j) += A(i, k) * B(k, j);
        }
    }
    return C;
}

inline Real largest_part(const Entries& A) {
    Real largest = 0;
    for (const Scalar x : A.entries)
        largest = std::max({largest, std::abs(real(x)), std::abs(imag(x))});
    return largest;
}

/// A times the power of two that puts its largest part just below 2^exponent.
inline Entries just_below(int exponent, Entries A) {
    int own = 0;
    std::frexp(largest_part(A), &own);
    for (Scalar& entry : A.entries) entry = scaled(entry, exponent - own);
    return A;
}

/// Small integers, which stay exact in products and as subnormals. The matrix is well conditioned,
/// since one entry in each row or column outweighs the rest.
inline Entries integers(int m, int n, Random& random) {
    const int order = std::min(m, n);
    const int shift = uniform(random, 0, order);
    Entries A = Entries::tabulate(m, n, [&](int, int) {
        const auto re = static_cast<Real>(uniform(random, -2, 2));
        return make_scalar<Scalar>(re, static_cast<Real>(uniform(random, -2, 2)));
    });
    const Real weight = std::ceil(6 * std::sqrt(static_cast<Real>(order)));
    for (int k = 0; k < order; ++k) A((k + shift) % order, k) += make_scalar<Scalar>(weight);
    return A;
}

inline Entries shuffled_columns(const Entries& A, Random& random) {
    std::vector<int> order(A.cols);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    return Entries::tabulate(A.rows, A.cols, [&](int i, int j) { return A(i, order[j]); });
}

/// Of exactly this rank, and with no small singular values but its zeros.
inline Entries of_rank(int m, int n, int rank, Random& random) {
    const Entries left = integers(m, rank, random);
    return product(left, shuffled_columns(integers(rank, n, random), random));
}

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

inline Entries with_zero_column(Entries A, int j) {
    std::fill_n(&A(0, j), A.rows, Scalar{});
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

/// How many times coarser than roundoff the numbers of this matrix's size are spaced.
inline double coarseness(const Entries& A) {
    const Real largest = largest_part(A);
    return largest > 0 ? std::max<double>(1, Limits::min() / largest) : 1;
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

/// Entry by entry, to within a few roundoffs of entries that are near 1.
inline bool is_near(const Entries& X, const Entries& answer) {
    return std::ranges::equal(X.entries, answer.entries, [](Scalar x, Scalar y) {
        return abs1(x - y) <= ratio_limit * Limits::epsilon() * std::max<Real>(abs1(y), 1);
    });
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

/// Returns the outputs for the hard problems. Each has had a healthy one beside it, in the same
/// warp if they are small, whose bits must be those that it gets among its own kind.
inline std::vector<Member> run_among_healthy(const Routine& routine, const Shape& shape,
                                             const std::vector<Member>& hard, magma_queue_t queue) {
    Random random(shape.m + shape.n);
    const Member healthy = random_problems(routine, shape, 1, random)[0];
    std::vector<Member> problems(2 * hard.size(), healthy);
    const Member undisturbed = run(routine, shape, problems, queue)[0];
    for (std::size_t b = 0; b < hard.size(); ++b) problems[2 * b] = hard[b];
    const std::vector<Member> outputs = run(routine, shape, problems, queue);
    std::vector<Member> of_hard;
    for (std::size_t b = 0; b < hard.size(); ++b) {
        BOOST_TEST(identical(outputs[2 * b + 1], undisturbed), shape << ", beside problem " << b);
        of_hard.push_back(outputs[2 * b]);
    }
    return of_hard;
}

}  // namespace
}  // namespace tephra::z::testing
