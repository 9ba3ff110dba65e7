// What makes the output of a band routine right.

#include <numeric>

#include "generated/gbtrf.hpp"
#include "magma_lapack.h"
#include "test/contract.hpp"
#include "test/support/against_lapack.hpp"
#include "test/support/band.hpp"

namespace tephra::z::testing {
namespace {

using BandMatrix = Banded<Scalar>;

const Scalar not_a_number = make_scalar<Scalar>(NAN, NAN);

struct Factors {
    BandMatrix LU;
    std::vector<int> pivots;
    int info = 0;
};

/// OpenBLAS mishandles the ends of the range, so it is given the matrix scaled to the middle by a
/// power of two, which changes no digit. It may also write corners.
Factors band_factors_by_lapack(const BandMatrix& A) {
    const long double norm = A.one_norm();
    const int exponent = norm > 0 && std::isfinite(norm) ? std::ilogb(norm) : 0;
    const int n = A.n();
    const auto [kl, ku] = A.widths;
    auto work = BandMatrix::tabulate(A.m, n, A.widths, {}, {},
                                     [&](int i, int j) { return scaled(A(i, j), -exponent); });
    Factors factors{A, std::vector<int>(std::min(A.m, n))};
    lapackf77_zgbtrf(&A.m, &n, &kl, &ku, work.storage.entries.data(), &work.storage.rows,
                     factors.pivots.data(), &factors.info);
    for (int j = 0; j < n; ++j) {
        for (int i = A.factor_top(j); i < A.end(j); ++i)
            factors.LU(i, j) = scaled(work(i, j), i <= j ? exponent : 0);
    }
    return factors;
}

bool corners_are_kept(const BandMatrix& A, BandMatrix LU) {
    for (int j = 0; j < A.n(); ++j) {
        for (int i = A.factor_top(j); i < A.end(j); ++i) LU(i, j) = A(i, j);
    }
    return same_bits(LU.storage.entries, A.storage.entries);
}

/// Whatever its pivots are. Returns the factors.
BandMatrix verify_product(const BandMatrix& A, const Member& output) {
    BandMatrix LU{A.m, A.widths, output.A};
    const int column_step = Index{A.n()} * A.widths.kl <= 20'000 ? 1 : 7;
    BOOST_TEST_REQUIRE(lu_ratio(A, LU, output.pivots.entries, column_step) < ratio_limit);
    BOOST_TEST(corners_are_kept(A, LU));
    int k = 0;
    while (k < output.pivots.rows && LU(k, k) != Scalar{}) ++k;
    BOOST_TEST(output.info == (k < output.pivots.rows ? k + 1 : 0));
    return LU;
}

void verify_band_factors(const BandMatrix& A, const Member& output) {
    const BandMatrix LU = verify_product(A, output);
    const Factors lapack = band_factors_by_lapack(A);
    BOOST_TEST(output.info == lapack.info);
    verify_pivots(LU, output.pivots.entries, lapack.LU, lapack.pivots);
}

bool has_no_fill(const BandMatrix& LU) {
    for (int j = 0; j < LU.n(); ++j) {
        for (int i = LU.factor_top(j); i < std::min(LU.top(j), LU.m); ++i) {
            if (LU(i, j) != Scalar{}) return false;
        }
    }
    return true;
}

void verify_unpivoted(const BandMatrix& A, const Member& output) {
    std::vector<int> no_swaps(output.pivots.rows);
    std::iota(no_swaps.begin(), no_swaps.end(), 1);
    BOOST_TEST(output.pivots.entries == no_swaps);
    BOOST_TEST(has_no_fill(verify_product(A, output)));
}

void verify_band_solve(magma_trans_t trans, const BandMatrix& A, const Dense<Scalar>& B,
                       const Member& output) {
    const Factors factors = band_factors_by_lapack(A);
    BOOST_TEST(same_bits(output.A.entries, factors.LU.storage.entries));
    BOOST_TEST(output.pivots.entries == factors.pivots);
    BOOST_TEST(output.info == Member::unwritten);
    if (factors.info == 0) BOOST_TEST(solve_ratio(trans, A, B, output.B) < ratio_limit);
}

void verify_band_system(const BandMatrix& A, const Dense<Scalar>& B, const Member& output) {
    verify_band_factors(A, output);
    if (output.info == 0) {
        BOOST_TEST(solve_ratio(MagmaNoTrans, A, B, output.B) < ratio_limit);
    } else {
        BOOST_TEST(same_bits(output.B.entries, B.entries));
    }
}

}  // namespace
}  // namespace tephra::z::testing
