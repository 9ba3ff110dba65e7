// What makes the output of an LU routine right.

#include <numeric>

#include "generated/cpu.hpp"
#include "generated/getrf.hpp"
#include "magma_lapack.h"
#include "test/contract.hpp"
#include "test/support/against_lapack.hpp"
#include "test/support/residuals.hpp"

//% include "contract/many_blocks.hpp"

namespace tephra::z::testing {

/// Tests' batches are so small that they would otherwise spread over the device.
struct AsInAFullBatch : Fixture {
    tuning::Force no_batch_is_short{getrf::max_batch, "0"};
    tuning::Force no_squares{getrf::nopiv_batch, "0"};
    NoManyBlocks no_many_blocks;
};

/// LAPACK's factors. OpenBLAS mishandles the ends of the range, so it is given the matrix scaled
/// to the middle by a power of two, which changes no digit.
inline Member factored_by_lapack(Member member) {
    Dense<Scalar>& A = member.A;
    Real largest = 0;
    for (const Scalar entry : A.entries) largest = std::max(largest, abs1(entry));
    const int exponent = largest > 0 && std::isfinite(largest) ? std::ilogb(largest) : 0;

    for (Scalar& entry : A.entries) entry = scaled(entry, -exponent);
    lapackf77_zgetrf(&A.rows, &A.cols, A.entries.data(), &A.rows, member.pivots.entries.data(),
                     &member.info);
    for (int j = 0; j < A.cols; ++j) {
        for (int i = 0; i <= j && i < A.rows; ++i) A(i, j) = scaled(A(i, j), exponent);
    }
    return member;
}

inline void verify_factors(const Shape& /*shape*/, const Member& problem, const Member& output) {
    const int column_step = output.pivots.rows <= 320 ? 1 : 31;  // extended precision is slow
    BOOST_TEST_REQUIRE(lu_ratio(problem.A, output.A, output.pivots.entries, column_step) <
                       ratio_limit);
    const Member lapack = factored_by_lapack(problem);
    BOOST_TEST(output.info == lapack.info);
    verify_pivots(output.A, output.pivots.entries, lapack.A, lapack.pivots.entries);
}

inline void take_lapacks_factors(Member& member) {
    member = factored_by_lapack(member);
    member.info = Member::unwritten;
    // Given NaNs, OpenBLAS can name a row that is not there.
    for (int k = 0; k < member.pivots.rows; ++k)
        member.pivots(k, 0) = std::clamp(member.pivots(k, 0), k + 1, member.A.rows);
}

inline void verify_solve(const Shape& shape, const Member& problem, const Member& output) {
    const Member factors = factored_by_lapack(problem);
    BOOST_TEST(same_bits(output.A.entries, factors.A.entries));
    BOOST_TEST(output.pivots.entries == factors.pivots.entries);
    if (factors.info == 0)
        BOOST_TEST(solve_ratio(shape.trans, problem.A, problem.B, output.B) < ratio_limit);
}

inline void verify_solution_or_kept_B(const Shape& shape, const Member& problem,
                                      const Member& output) {
    if (output.info == 0) {
        BOOST_TEST(solve_ratio(shape.trans, problem.A, problem.B, output.B) < ratio_limit);
    } else {
        BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    }
}

inline void verify_factors_and_solve(const Shape& shape, const Member& problem,
                                     const Member& output) {
    verify_factors(shape, problem, output);
    verify_solution_or_kept_B(shape, problem, output);
}

/// A dominant diagonal, so that LU without pivoting is stable; and then small even rows, so that
/// pivoting would swap.
inline void make_safe_without_pivoting(Dense<Scalar>& A) {
    const auto size = static_cast<Real>(4 * std::max(A.rows, A.cols));
    A = Dense<Scalar>::tabulate(A.rows, A.cols, [&](int i, int j) {
        const Scalar entry = i == j ? A(i, j) / abs1(A(i, j)) : A(i, j) / size;
        return i % 2 == 0 ? entry / std::min<Real>(4 * size, 1024) : entry;
    });
}

inline void verify_nopiv_factors(const Shape& /*shape*/, const Member& problem,
                                 const Member& output) {
    const int steps = problem.pivots.rows;
    std::vector<int> no_swaps(steps);
    std::iota(no_swaps.begin(), no_swaps.end(), 1);
    BOOST_TEST(lu_ratio(problem.A, output.A, no_swaps, steps <= 320 ? 1 : 31) < ratio_limit);
    const auto zero =
        std::ranges::find_if(no_swaps, [&](int k) { return output.A(k - 1, k - 1) == Scalar{}; });
    BOOST_TEST(output.info == (zero == no_swaps.end() ? 0 : *zero));
}

}  // namespace tephra::z::testing
