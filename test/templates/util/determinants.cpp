// Determinants from factors.

#include "generated/util_determinants.hpp"
#include "magma_lapack.h"

//% include "contract/costs.hpp"

namespace tephra::z::testing {
namespace {

/// Any matrix is the factors of some other, with any pivots that a search could have chosen.
void add_pivots(Member& member) {
    const int n = member.A.rows;
    Random random(n + static_cast<unsigned>(real(member.A(0, 0)) > 0));
    for (int k = 0; k < n; ++k) member.pivots(k, 0) = uniform(random, k + 1, std::min(k + 2, n));
}

/// Each term has a few roundings of its own, and the sum one for each term.
void check_logarithm(const Entries& factors, int power, Real logarithm) {
    long double sum = 0;
    long double size = 0;
    for (int k = 0; k < factors.rows; ++k) {
        const long double term = power * std::log(modulus(widen_scalar(factors(k, k))));
        sum += term;
        size += 1 + std::abs(term);
    }
    const long double bound = (4 + factors.rows) * size * Limits::epsilon();
    BOOST_TEST((logarithm == sum || std::abs(logarithm - sum) <= bound),
               logarithm << " for " << sum);
}

void verify_gedet(const Shape& shape, const Member& problem, const Member& output) {
    Member factors = problem;
    add_pivots(factors);
    BOOST_TEST(same_bits(output.A.entries, factors.A.entries));
    BOOST_TEST(output.pivots.entries == factors.pivots.entries);
    check_logarithm(factors.A, 1, output.logarithm(0, 0));

    Wide sign = 1;
    for (int k = 0; k < shape.n; ++k) {
        const Wide entry = widen_scalar(factors.A(k, k));
        sign *= entry == Wide{} ? entry : entry / modulus(entry);
        if (factors.pivots(k, 0) != k + 1) sign = -sign;
    }
    const Real bound = is_complex<Scalar> ? static_cast<Real>(4 * shape.n) * Limits::epsilon() : 0;
    BOOST_TEST(modulus(widen_scalar(output.sign(0, 0)) - sign) <= bound);
}

const Routine gedet{
    .name = "tephra_zgedet_batched",
    .signature = {Argument::n, Argument::A, Argument::lda, Argument::pivots, Argument::sign,
                  Argument::logarithm, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zgedet_batched(a.n, a.A, a.lda, a.pivots, a.signs, a.logarithms, a.count,
                                         a.queue);
        },
    .verify = verify_gedet,
    .prepare = add_pivots,
    .parameters = {&determinants::lanes},
};

const Routine strided_gedet =
    with_strides(gedet, "tephra_zgedet_batched_strided", {}, [](const Arguments& a) {
        return tephra_zgedet_batched_strided(a.n, a.first_A, a.lda, a.stride_A, a.first_pivots,
                                             a.stride_pivots, a.signs, a.logarithms, a.count,
                                             a.queue);
    });

/// With NaN wherever it must not be read.
void keep_positive_diagonal(Entries& A) {
    A = Entries::tabulate(A.rows, A.cols, [&](int i, int j) {
        return i == j ? make_scalar<Scalar>(abs1(A(i, i))) : not_a_number;
    });
}

const Routine podet{
    .name = "tephra_zpodet_batched",
    .signature = {Argument::n, Argument::A, Argument::lda, Argument::logarithm, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zpodet_batched(a.n, a.A, a.lda, a.logarithms, a.count, a.queue);
        },
    .verify =
        [](const Shape&, const Member& problem, const Member& output) {
            BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
            check_logarithm(problem.A, 2, output.logarithm(0, 0));
        },
    .tame = keep_positive_diagonal,
    .parameters = {&determinants::lanes},
};

const Routine strided_podet =
    with_strides(podet, "tephra_zpodet_batched_strided", {}, [](const Arguments& a) {
        return tephra_zpodet_batched_strided(a.n, a.first_A, a.lda, a.stride_A, a.logarithms,
                                             a.count, a.queue);
    });

Member after_lapacks_lu(const Entries& A, magma_queue_t queue) {
    Routine routine = gedet;
    routine.prepare = [](Member& member) {
        const int n = member.A.rows;
        lapackf77_zgetrf(&n, &n, member.A.entries.data(), &n, member.pivots.entries.data(),
                         &member.info);
    };
    return run(routine, {A.rows, A.rows}, {problem_of(A)}, queue)[0];
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gedet_$precision$, Fixture)
TEPHRA_CONTRACT(gedet)
TEPHRA_CONTRACT_STRIDED_FORM(gedet, strided_gedet)

BOOST_AUTO_TEST_CASE(known_answers) {
    for_each_choice_of(gedet, [&] {
        const Member swapped = after_lapacks_lu(Entries::from_rows({{1, 2}, {2, 2}}), queue);
        BOOST_TEST((swapped.sign(0, 0) == MAGMA_Z_NEG_ONE));
        BOOST_TEST(std::abs(swapped.logarithm(0, 0) - std::numbers::ln2_v<Real>) <=
                   Limits::epsilon());

        const Member singular = after_lapacks_lu(Entries(3, 3, MAGMA_Z_ONE), queue);
        BOOST_TEST((singular.sign(0, 0) == Scalar{}));
        BOOST_TEST(singular.logarithm(0, 0) == -Limits::infinity());
    });
}

BOOST_AUTO_TEST_CASE(a_diagonal_at_the_ends_of_the_range) {
    for (const Real part : {Limits::max(), Limits::denorm_min()}) {
        const Member problem = problem_of(Entries(9, 9, make_scalar<Scalar>(-part, part)));
        verify_gedet({9, 9}, problem, run(gedet, {9, 9}, {problem}, queue)[0]);
    }
}

BOOST_AUTO_TEST_CASE(a_nan_is_not_lost) {
    Member problem = problem_of(Entries(9, 9, MAGMA_Z_ONE));
    problem.A(2, 2) = Scalar{};
    problem.A(7, 7) = make_scalar<Scalar>(Limits::quiet_NaN());
    const Member output = run(gedet, {9, 9}, {problem}, queue)[0];
    BOOST_TEST((std::isnan(real(output.sign(0, 0))) && std::isnan(output.logarithm(0, 0))));
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(podet_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(podet)
TEPHRA_CONTRACT_SHAPES(podet)
TEPHRA_CONTRACT_SIZES(podet)
TEPHRA_CONTRACT_STRIDED_FORM(podet, strided_podet)
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
