// Ways to make and compare matrices, for the suites of QR, eigenvalues and the SVD.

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

inline Entries with_zero_column(Entries A, int j) {
    std::fill_n(&A(0, j), A.rows, Scalar{});
    return A;
}

/// How many times coarser than roundoff the numbers of this matrix's size are spaced.
inline double coarseness(const Entries& A) {
    const Real largest = largest_part(A);
    return largest > 0 ? std::max<double>(1, Limits::min() / largest) : 1;
}

/// Entry by entry, to within a few roundoffs of entries that are near 1.
inline bool is_near(const Entries& X, const Entries& answer) {
    return std::ranges::equal(X.entries, answer.entries, [](Scalar x, Scalar y) {
        return abs1(x - y) <= ratio_limit * Limits::epsilon() * std::max<Real>(abs1(y), 1);
    });
}

}  // namespace
}  // namespace tephra::z::testing
