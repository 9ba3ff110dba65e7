// How to call each LU routine, and what makes its output right.

namespace tephra::z::testing {
namespace {

/// LAPACK's factors. OpenBLAS mishandles the ends of the range, so it is given the matrix scaled
/// to the middle by a power of two, which changes no digit.
Member factored_by_lapack(Member member) {
    Dense<Scalar>& A = member.A;
    Real largest = 0;
    for (const Scalar entry : A.entries) largest = std::max(largest, abs1(entry));
    const int exponent = largest > 0 && std::isfinite(largest) ? std::ilogb(largest) : 0;
    const auto scale = [](Scalar& x, int by) {
        x = make_scalar<Scalar>(std::ldexp(real(x), by), std::ldexp(imag(x), by));
    };

    for (Scalar& entry : A.entries) scale(entry, -exponent);
    lapackf77_zgetrf(&A.rows, &A.cols, A.entries.data(), &A.rows, member.pivots.entries.data(),
                     &member.info);
    for (int j = 0; j < A.cols; ++j) {
        for (int i = 0; i <= j && i < A.rows; ++i) scale(A(i, j), exponent);
    }
    return member;
}

void verify_factors(const Shape& /*shape*/, const Member& problem, const Member& output) {
    const int column_step = output.pivots.rows <= 320 ? 1 : 31;  // extended precision is slow
    BOOST_TEST_REQUIRE(lu_ratio(problem.A, output.A, output.pivots.entries, column_step) <
                       ratio_limit);
    const Member lapack = factored_by_lapack(problem);
    BOOST_TEST(output.info == lapack.info);

    // Rounding may settle a near tie the other way, after which the pivots part for good.
    const auto& pivots = output.pivots.entries;
    const Index k = std::ranges::mismatch(pivots, lapack.pivots.entries).in1 - pivots.begin();
    if (k == output.pivots.rows) return;
    const Real gap = std::abs(abs1(output.A(k, k)) / abs1(lapack.A(k, k)) - 1);
    BOOST_TEST(gap < ratio_limit * static_cast<Real>(k) * std::numeric_limits<Real>::epsilon(),
               "pivot " << k << " is not LAPACK's");
}

void take_lapacks_factors(Member& member) {
    member = factored_by_lapack(member);
    member.info = Member::unwritten;
    // Given NaNs, OpenBLAS can name a row that is not there.
    for (int k = 0; k < member.pivots.rows; ++k)
        member.pivots(k, 0) = std::clamp(member.pivots(k, 0), k + 1, member.A.rows);
}

void verify_solve(const Shape& shape, const Member& problem, const Member& output) {
    const Member factors = factored_by_lapack(problem);
    BOOST_TEST(same_bits(output.A.entries, factors.A.entries));
    BOOST_TEST(output.pivots.entries == factors.pivots.entries);
    if (factors.info == 0)
        BOOST_TEST(solve_ratio(shape.trans, problem.A, problem.B, output.B) < ratio_limit);
}

void verify_factors_and_solve(const Shape& shape, const Member& problem, const Member& output) {
    verify_factors(shape, problem, output);
    if (output.info == 0) {
        BOOST_TEST(solve_ratio(shape.trans, problem.A, problem.B, output.B) < ratio_limit);
    } else {
        BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    }
}

const Routine getrf_batched{
    .name = "magma_zgetrf_batched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::pivots,
                  Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_batched(a.m, a.n, a.A, a.lda, a.pivots, a.info, a.count, a.queue);
        },
    .verify = verify_factors,
    .parameters = {&getrf::variant},
    .geometry = {&getrf::warps, &getrf::blocks, &getrf::stride, &getrf::panel_width},
};

//% for variant in ["shfl", "noshfl"]
const Routine smallsq_$variant${
    .name = "magma_zgetrf_batched_smallsq_$variant$",
    .signature = {Argument::n, Argument::A, Argument::lda, Argument::pivots, Argument::info,
                  Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_batched_smallsq_$variant$(a.n, a.A, a.lda, a.pivots, a.info,
                                                          a.count, a.queue);
        },
    .verify = verify_factors,
    .largest_order = 32,
};

//% endfor
const Routine getrs_batched{
    .name = "magma_zgetrs_batched",
    .signature = {Argument::trans, Argument::n, Argument::nrhs, Argument::A, Argument::lda,
                  Argument::pivots, Argument::B, Argument::ldb, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrs_batched(a.trans, a.n, a.nrhs, a.A, a.lda, a.pivots, a.B, a.ldb,
                                        a.count, a.queue);
        },
    .verify = verify_solve,
    .prepare = take_lapacks_factors,
    .parameters = {&getrf::triangle_width, &getrf::solver},
    .geometry = {&getrf::solve_warps},
};

const Routine gesv_batched{
    .name = "magma_zgesv_batched",
    .signature = {Argument::n, Argument::nrhs, Argument::A, Argument::lda, Argument::pivots,
                  Argument::B, Argument::ldb, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgesv_batched(a.n, a.nrhs, a.A, a.lda, a.pivots, a.B, a.ldb, a.info,
                                       a.count, a.queue);
        },
    .verify = verify_factors_and_solve,
    .parameters = {&getrf::variant},
};

}  // namespace
}  // namespace tephra::z::testing
