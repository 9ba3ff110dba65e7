// The inverse from LU's factors. A member's B takes it.

#include "generated/getrf_inverse.hpp"

//% include "contract/one_matrix.hpp"
//% include "getrf/answers.hpp"

namespace tephra::z::testing {
namespace {

void verify_inverse(const Shape& shape, const Member& problem, const Member& output) {
    const Member factors = factored_by_lapack(problem);
    BOOST_TEST(same_bits(output.A.entries, factors.A.entries));
    BOOST_TEST(output.pivots.entries == factors.pivots.entries);
    BOOST_TEST(output.info == Member::unwritten);
    if (factors.info != 0) {
        BOOST_TEST(!is_finite(output.B));
    } else {
        const int step = column_step(shape.n, Index{shape.n} * shape.n);
        BOOST_TEST(inverse_ratio(problem.A, output.B, step) < ratio_limit);
    }
}

const Routine inverting{
    .name = "magma_zgetri_outofplace_batched",
    .signature = {Argument::n, Argument::A, Argument::lda, Argument::pivots, Argument::B,
                  Argument::ldb, Argument::optional_info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetri_outofplace_batched(a.n, a.A, a.lda, a.pivots, a.B, a.ldb, a.info,
                                                   a.count, a.queue);
        },
    .verify = verify_inverse,
    .prepare =
        [](Member& member) {
            take_lapacks_factors(member);
            // Finite, so that a singular member's Inf or NaN is the routine's own.
            member.B = Entries(member.A.rows, member.A.rows, make_scalar<Scalar>(Limits::max()));
        },
    .parameters = {&getri::variant},
    .geometry = {&getri::warps},
    .largest_if_slow = 41,
};

const Routine strided_inverting =
    with_strides(inverting, "tephra_zgetri_batched_strided", {Argument::B}, [](const Arguments& a) {
        return tephra_zgetri_batched_strided(a.n, a.first_A, a.lda, a.stride_A, a.first_pivots,
                                             a.stride_pivots, a.first_B, a.ldb, a.stride_B, a.info,
                                             a.count, a.queue);
    });

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getri_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT(by_the_tables_if_slow(inverting))
TEPHRA_CONTRACT_STRIDED_FORM(inverting, strided_inverting)

BOOST_AUTO_TEST_CASE(each_way) {
    check_each_way(inverting, queue);
}

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries A = Entries::from_rows({{0, 0, 2}, {1, 2, 0}, {2, 2, 0}});
    const Entries inverse = Entries::from_rows({{0, -1, 1}, {0, 1, -0.5}, {0.5, 0, 0}});
    for_each_choice({&getri::variant}, [&] {
        for (const int n : {3, 33})
            BOOST_TEST(
                same_values(output_for(inverting, embedded(A, n), queue).B, embedded(inverse, n)));
    });
}

/// Solving A X = I would leave A X - I small, and X A - I as much larger as these are ill
/// conditioned.
BOOST_AUTO_TEST_CASE(ill_conditioned_and_graded) {
    Random random(1);
    for (const int n : {8, 23, up_to(100, 37)}) {
        const Entries ill = with_condition<Scalar>(n, 0.1 / Limits::epsilon(), random);
        const Entries drawn = Entries::random(n, n, random);
        const auto grade = [](int k) { return std::ldexp(Real(1), k * 7 % 24); };
        const Entries columns =
            Entries::tabulate(n, n, [&](int i, int j) { return drawn(i, j) * grade(j); });
        const auto check = [&] {
            for (const Entries& A : {ill, columns, graded(drawn, grade)})
                check_matrix(inverting, A, queue);
        };
        for_each_choice({&getri::variant}, check, {n > 32 ? "smallsq" : "packed"});
    }
}

BOOST_AUTO_TEST_CASE(info_may_be_null) {
    Routine without_info = inverting;
    without_info.configure = [](Arguments& a) { a.info = nullptr; };
    Random random(2);
    check_random(without_info, {5, 5}, 2, random, queue);
}

BOOST_AUTO_TEST_CASE(packed_groups) {
    Random random(5);
    const tuning::Force way(getri::variant, "packed");
    for (const int n : {2, 33, 34, 35, 36, 37, 40, 41, 48})
        check_random(inverting, {n, n}, up_to(23, 4), random, queue);
}

BOOST_AUTO_TEST_CASE(each_geometry) {
    Random random(3);
    const tuning::Force way(getri::variant, "slabs");
    const int n = up_to(150, 43);
    for_each_variant({&getri::warps}, [&] { check_random(inverting, {n, n}, 1, random, queue); });
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    Random random(4);
    for_each_choice({&getri::variant},
                    [&] { check_random(inverting, {300, 300}, 2, random, queue); });
    const tuning::Force way(getri::variant, "slabs");
    check_random(inverting, {2100, 2100}, 1, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
