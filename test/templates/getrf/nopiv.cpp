// The LU routines without pivoting, for batches of one size.

//% include "getrf/answers.hpp"
//% include "getrf/known_answers.hpp"

namespace tephra::z::testing {
namespace {

void factor_by_the_book(Member& member) {
    Dense<Scalar>& A = member.A;
    for (int k = 0; k < A.cols; ++k) {
        for (int i = k + 1; i < A.rows && A(k, k) != Scalar{}; ++i) A(i, k) /= A(k, k);
        for (int j = k + 1; j < A.cols; ++j) {
            for (int i = k + 1; i < A.rows; ++i) A(i, j) -= A(i, k) * A(k, j);
        }
    }
}

void verify_nopiv_solve(const Shape& shape, const Member& problem, const Member& output) {
    BOOST_TEST(output.info == Member::unwritten);
    for (int k = 0; k < shape.n; ++k) {
        if (output.A(k, k) == Scalar{}) return;
    }
    BOOST_TEST(solve_ratio(shape.trans, problem.A, problem.B, output.B) < ratio_limit);
}

void verify_nopiv_both(const Shape& shape, const Member& problem, const Member& output) {
    verify_nopiv_factors(shape, problem, output);
    verify_solution_or_kept_B(shape, problem, output);
}

const Routine getrf_nopiv_batched{
    .name = "magma_zgetrf_nopiv_batched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::info,
                  Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_nopiv_batched(a.m, a.n, a.A, a.lda, a.info, a.count, a.queue);
        },
    .verify = verify_nopiv_factors,
    .tame = make_safe_without_pivoting,
    .parameters = {&getrf::variant},
    .geometry = {&getrf::blocks},
    .may_give_way = {"shfl", "noshfl", "two_rows"},  // which are ways to pivot
};

const Routine getrs_nopiv_batched{
    .name = "magma_zgetrs_nopiv_batched",
    .signature = {Argument::trans, Argument::n, Argument::nrhs, Argument::A, Argument::lda,
                  Argument::B, Argument::ldb, Argument::optional_info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrs_nopiv_batched(a.trans, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.info,
                                              a.count, a.queue);
        },
    .verify = verify_nopiv_solve,
    .tame = make_safe_without_pivoting,
    .prepare = factor_by_the_book,
    .parameters = {&getrf::triangle_width},
};

const Routine gesv_nopiv_batched{
    .name = "magma_zgesv_nopiv_batched",
    .signature = {Argument::n, Argument::nrhs, Argument::A, Argument::lda, Argument::B,
                  Argument::ldb, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgesv_nopiv_batched(a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.info, a.count,
                                             a.queue);
        },
    .verify = verify_nopiv_both,
    .tame = make_safe_without_pivoting,
};

const Routine strided_getrf_nopiv_batched =
    with_strides(getrf_nopiv_batched, "tephra_zgetrf_nopiv_batched_strided", {Argument::A},
                 [](const Arguments& a) {
                     return tephra_zgetrf_nopiv_batched_strided(
                         a.m, a.n, a.first_A, a.lda, a.stride_A, a.info, a.count, a.queue);
                 });

const Routine strided_getrs_nopiv_batched =
    with_strides(getrs_nopiv_batched, "tephra_zgetrs_nopiv_batched_strided", {Argument::B},
                 [](const Arguments& a) {
                     return tephra_zgetrs_nopiv_batched_strided(
                         a.trans, a.n, a.nrhs, a.first_A, a.lda, a.stride_A, a.first_B, a.ldb,
                         a.stride_B, a.info, a.count, a.queue);
                 });

const Routine strided_gesv_nopiv_batched =
    with_strides(gesv_nopiv_batched, "tephra_zgesv_nopiv_batched_strided",
                 {Argument::A, Argument::B}, [](const Arguments& a) {
                     return tephra_zgesv_nopiv_batched_strided(
                         a.n, a.nrhs, a.first_A, a.lda, a.stride_A, a.first_B, a.ldb, a.stride_B,
                         a.info, a.count, a.queue);
                 });

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getrf_nopiv_batched_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT(getrf_nopiv_batched)
TEPHRA_CONTRACT_STRIDED_FORM(getrf_nopiv_batched, strided_getrf_nopiv_batched)

BOOST_AUTO_TEST_CASE(a_zero_pivot_divides_nothing) {
    const auto corner_of = [](int n, const Dense<Scalar>& block) {
        return Dense<Scalar>::tabulate(n, n, [&](int i, int j) {
            const int at = n - 3;
            return i >= at && j >= at ? block(i - at, j - at) : make_scalar<Scalar>(i == j ? 1 : 0);
        });
    };
    const auto A = Dense<Scalar>::from_rows({{1, 2, 1}, {4, 8, 6}, {2, 7, 3}});
    const auto LU = Dense<Scalar>::from_rows({{1, 2, 1}, {4, 0, 2}, {2, 3, -5}});
    const auto check = [&] {
        for (const int n : {3, 13, 34, 70}) {
            const Member output =
                run(getrf_nopiv_batched, {n, n}, {problem_of(corner_of(n, A))}, queue)[0];
            BOOST_TEST(same_values(output.A, corner_of(n, LU)), "order " << n);
            BOOST_TEST(output.info == n - 1);
        }
    };
    for_each_variant_of(getrf_nopiv_batched, check, {"tiny"});
}

BOOST_AUTO_TEST_CASE(equal_rows_are_singular) {
    check_equal_rows(getrf_nopiv_batched, queue);
}

BOOST_AUTO_TEST_CASE(an_entry_that_equals_its_pivot_has_the_multiplier_one) {
    const auto check = [&] {
        for (const int m : {3, 40, 100}) {
            const Exact column(m, 1, make_scalar<Scalar>(49, 3));
            const Member output = run(getrf_nopiv_batched, {m, 1}, {problem_of(column)}, queue)[0];
            BOOST_TEST(std::ranges::count(output.A.entries, MAGMA_Z_ONE) == m - 1);
        }
    };
    for_each_variant_of(getrf_nopiv_batched, check, {"tiny", "bordered"});
}

BOOST_AUTO_TEST_CASE(several_slabs_and_several_panels) {
    Random random(1);
    const tuning::Force slabs(getrf::blocks, "12");
    const tuning::Force panels(getrf::stride, "32");
    for (const char* variant : {"left_looking", "right_looking"}) {
        const tuning::Force force(getrf::variant, variant);
        for (const Shape& shape : {Shape{139, 75}, Shape{45, 150}})
            check_random(getrf_nopiv_batched, shape, 1, random, queue);
        contract::check_hard_batch(getrf_nopiv_batched, {70, 37}, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(taller_than_a_block_holds, *unsanitized()) {
    Random random(3);
    check_random(getrf_nopiv_batched, {2100, 19}, 2, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

//% for routine in ["getrs_nopiv_batched", "gesv_nopiv_batched"]
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT_CALLS($routine$)
TEPHRA_CONTRACT_RESULTS($routine$)
TEPHRA_CONTRACT_STRIDED_FORM($routine$, strided_$routine$)

BOOST_AUTO_TEST_CASE(one_right_hand_side) {
    Random random(2);
    for (const int n : {2, 4, 6, 10, 14, 18, 22, 26, 34, 60, 70})
        check_random($routine$, $routine$.shape(n, n, 1), 2, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

//% endfor
}  // namespace tephra::z::testing
