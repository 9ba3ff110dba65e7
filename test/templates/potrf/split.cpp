// Cholesky with each float split into two halves.

//% precisions s, c
#include "generated/potrf_split.hpp"
#include "test/support/allocation_failure.hpp"

//% include "potrf/choices.hpp"
//% include "potrf/fused.hpp"

namespace tephra::z::testing {
namespace {

constexpr std::array triangles{MagmaLower, MagmaUpper};

/// Halves alone would be a hundred times further off.
Routine split(magma_uplo_t uplo) {
    const auto verify = [uplo](const Shape& shape, const Member& problem, const Member& output) {
        BOOST_TEST(output.info == 0);
        BOOST_TEST(same_other_triangle(uplo, problem.A, output.A));
        const long double error = cholesky_error(uplo, problem.A, output.A, shape.n).scaled;
        BOOST_TEST(in_roundoffs<Scalar>(error, std::sqrt(std::max(shape.n, 100))) < 4);
    };
    const auto call = [](const HostArguments& a) {
        return tephra_zpotrf_split(a.rest.uplo, a.n, a.A, a.lda, a.info);
    };
    return with_choices({uplo}, {.name = "tephra_zpotrf_split",
                                 .signature = {Argument::uplo, Argument::n, Argument::A,
                                               Argument::lda, Argument::info},
                                 .call = on_host(call),
                                 .verify = verify});
}

Routine split_fused(magma_uplo_t uplo, FactorInto factor = tephra_zpotrf_split_batched_fused) {
    Routine batch = split(uplo);
    batch.signature.push_back(Argument::count);
    return as_fused(uplo, batch, "tephra_zpotrf_split_batched_fused", factor);
}

}  // namespace

struct InSplitPanels : Fixture {
    InSplitPanels() { may_fall_back = true; }

    tuning::Force stride{potrf_split::stride, "128"};
    tuning::Force leaf{potrf_split::leaf, "128"};
};

BOOST_FIXTURE_TEST_SUITE(potrf_split_$precision$, InSplitPanels)

BOOST_AUTO_TEST_CASE(bad_arguments_and_empty_problems) {
    contract::each_bad_argument(split(MagmaLower), *this);
    contract::empty_problems(split(MagmaUpper), *this);
}

BOOST_AUTO_TEST_CASE(graded_and_ill_conditioned) {
    Random random(1);
    const int n = up_to(300, 150);
    const Square ill = with_condition<Scalar>(n, 1e5, random);
    const auto wild = [](int k) { return std::exp2(static_cast<float>(k * 37 % 101) - 48.5F); };
    for (const magma_uplo_t uplo : triangles) {
        for (const Square& A : {ill, graded(definite(Square::random(n, n, random)), wild)}) {
            const Member problem = problem_of(triangle(uplo, A));
            split(uplo).verify({n, n}, problem, factor_by(split(uplo), problem.A, queue));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_staircase_gives_ones_or_its_first_bad_minor) {
    const int n = 150;
    for (const magma_uplo_t uplo : triangles) {
        Square A = staircase<Scalar>(n);
        BOOST_TEST(same_values(hermitian(uplo, factor_by(split(uplo), A, queue).A),
                               Square(n, n, MAGMA_Z_ONE)));

        // The last row overflows a half, and must not spoil the minors before it.
        A(n - 1, 0) = A(0, n - 1) = make_scalar<Scalar>(1e6F);
        BOOST_TEST(factor_by(split(uplo), A, queue).info == n);
        A(139, 139) -= make_scalar<Scalar>(4);
        const Member broken = factor_by(split(uplo), A, queue);
        BOOST_TEST(broken.info == 140);
        BOOST_TEST(real(broken.A(139, 139)) == -3);
        BOOST_TEST(cholesky_error(uplo, A, broken.A, 139).scaled == 0);
    }
}

/// With several leaves to a panel, and several calls to a leaf.
BOOST_AUTO_TEST_CASE(each_width, *only_on({"cuda", "cpu"}) * unsanitized()) {
    Random random(2);
    const tuning::Force stride(potrf_split::stride, "1024");
    for (int turn = 0; const char* width : {"256", "1024"}) {
        const tuning::Force leaf(potrf_split::leaf, width);
        check_random(split(triangles[turn++]), {1701, 1701}, 1, random, queue);
    }
}

BOOST_FIXTURE_TEST_CASE(the_tables_choices, Fixture, *unsanitized()) {
    Random random(3);
    const int n = backend_is("cuda") ? 4201 : up_to(700, 70);
    check_random(split(MagmaLower), {n, n}, 1, random, queue);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(potrf_split_fused_$precision$, InSplitPanels)
TEPHRA_CONTRACT_CALLS(split_fused(MagmaLower))

/// The bits of the plain routine would show that nothing was split.
BOOST_AUTO_TEST_CASE(whole_factors_in_each_layout_beside_a_member_that_fails) {
    const int n = up_to(300, 140);
    const Shape shape{n, n};
    Random random(4);
    int turn = 0;
    for (const magma_uplo_t uplo : triangles) {
        Routine routine = split_fused(uplo);
        std::vector<Member> problems = random_problems(routine, shape, 2, random);
        problems[0].A(n - 2, n - 2) = MAGMA_Z_NEG_ONE;
        const Member plain =
            run(split_fused(uplo, tephra_zpotrf_batched_fused), shape, problems, queue)[1];
        for (const Layouts& layouts : fused_layouts) {
            routine.layouts = [layouts](const Shape&) { return layouts; };
            const bool has_info = turn++ % 3 != 0;
            auto outputs = run(has_info ? routine : without_info(routine), shape, problems, queue);
            BOOST_TEST(outputs[0].info == (has_info ? n - 1 : Member::unwritten));
            BOOST_TEST(is_all_nan(outputs[0].A));
            if (!has_info) outputs[1].info = 0;
            routine.verify(shape, problems[1], outputs[1]);
            BOOST_TEST(!same_bits(outputs[1].A.entries, plain.A.entries));
        }
    }
}

BOOST_AUTO_TEST_CASE(without_room_for_the_halves_it_is_the_plain_routine, *only_on({"emulated"})) {
    const Shape shape{140, 140};
    Random random(5);
    const Routine plain = split_fused(MagmaLower, tephra_zpotrf_batched_fused);
    const std::vector<Member> problems = random_problems(plain, shape, 1, random);

    Routine starved = split_fused(MagmaLower);
    starved.call = [this, call = starved.call](const Arguments& arguments) {
        // The allocations before that of the halves are needed, and A is untouched until then.
        for (int successes = 0;; ++successes) {
            const AllocationFailure failure(successes);
            const int code = call(arguments);
            if (code == MAGMA_SUCCESS || !AllocationFailure::has_struck()) return code;
            const AllocationFailure::Pause pause;
            BOOST_TEST(errors.take().size() == 1U);
        }
    };
    const Member output = run(starved, shape, problems, queue)[0];
    starved.verify(shape, problems[0], output);
    BOOST_TEST(same_bits(output.A.entries, run(plain, shape, problems, queue)[0].A.entries));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
