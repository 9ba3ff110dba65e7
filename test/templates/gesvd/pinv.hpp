// Pseudo-inverses and ranks. A member's C takes X. It follows the suites of gesvd.cpp.

namespace tephra::z::testing {
namespace {

struct Tolerances {
    Real absolute = 0;
    Real relative = -1;
};

Member pinv_problem(const Entries& A, int rank) {
    return {.A = A, .C = Entries(A.cols, A.rows, blank), .rank = Dense<int>(1, 1, rank)};
}

/// |X - Y| in roundoffs of `size`.
double difference_ratio(const Entries& X, const Entries& Y, long double size) {
    const auto difference =
        Entries::tabulate(X.rows, X.cols, [&](int i, int j) { return X(i, j) - Y(i, j); });
    return in_roundoffs<Scalar>(one_norm_of(difference), size);
}

/// Penrose's four conditions, whose errors grow with the condition of A.
void verify_pinv(const Shape& /*shape*/, const Member& problem, const Member& output) {
    const Entries& A = problem.A;
    const Entries& X = output.C;
    const Entries AX = product(A, X);
    const Entries XA = product(X, A);
    const long double size = order_of(A) * one_norm_of(A) * one_norm_of(X);
    BOOST_TEST(output.info == 0);
    BOOST_TEST(output.rank(0, 0) == problem.rank(0, 0));
    BOOST_TEST(same_bits(output.A.entries, A.entries));
    BOOST_TEST(difference_ratio(product(AX, A), A, size * one_norm_of(A)) < ratio_limit);
    BOOST_TEST(difference_ratio(product(XA, X), X, size * one_norm_of(X)) < ratio_limit);
    BOOST_TEST(difference_ratio(AX, adjoint(AX), size) < ratio_limit);
    BOOST_TEST(difference_ratio(XA, adjoint(XA), size) < ratio_limit);
}

Routine inverting_with(Tolerances tolerances) {
    const Routine plain{
        .name = "",
        .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::C,
                      Argument::ldc, Argument::other, Argument::other, Argument::rank,
                      Argument::info, Argument::count},
        .call = {},
        .verify = verify_pinv,
        .pose =
            [](const Shape& shape, Random& random) {
                const int rank = (2 * std::min(shape.m, shape.n) + 2) / 3;
                return pinv_problem(of_rank(shape.m, shape.n, rank, random), rank);
            },
        .largest_if_slow = 9,
    };
    Routine routine =
        with_layouts(plain, "tephra_zpinv_batched_into", Argument::other, [=](const Arguments& a) {
            const Placed A = a.placed_A();
            const Placed X = a.placed_C();
            return tephra_zpinv_batched_into(a.m, a.n, A.first, A.layout, X.first, X.layout,
                                             tolerances.absolute, tolerances.relative, a.ranks,
                                             a.info, a.count, a.queue);
        });
    std::ranges::replace(routine.signature, Argument::C, Argument::other);  // it may be null
    routine.results = {Argument::C};
    return routine;
}

/// Its cutoff is well clear of the SVD's rounding errors.
const Routine inverting = inverting_with({0, 1000 * Limits::epsilon()});

Entries with_diagonal(int m, int n, const std::vector<Real>& values) {
    return Entries::tabulate(
        m, n, [&](int i, int j) { return make_scalar<Scalar>(i == j ? values[i] : 0); });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pinv_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(inverting)
TEPHRA_CONTRACT_STRIDES(in_place(inverting))
TEPHRA_CONTRACT_CASE(inverting, a_batch_in_parts, *only_on({"cpu"}))

BOOST_AUTO_TEST_CASE(known_answer) {
    const Member problem = pinv_problem(Entries::from_rows({{1, 2}, {2, 4}, {0, 0}}), 1);
    const Member output = run(inverting, {3, 2}, {problem}, queue)[0];
    BOOST_TEST(is_near(output.C, Entries::from_rows({{0.04, 0.08, 0}, {0.08, 0.16, 0}})));
    BOOST_TEST(output.rank(0, 0) == 1);
}

BOOST_AUTO_TEST_CASE(every_layout) {
    Routine routine = inverting;
    for (const Layouts& layouts : {Layouts{}, Layouts{{Argument::A}}, Layouts{{Argument::C}},
                                   Layouts{{Argument::A, Argument::C}}}) {
        routine.layouts = [layouts](const Shape&) { return layouts; };
        for (const Shape& shape : {Shape{1, 1}, Shape{1, 5}, Shape{5, 1}, Shape{3, 3}, Shape{4, 6},
                                   Shape{up_to(70, 7), up_to(41, 5)}})
            check_shape(routine, shape, 2, queue);
    }
}

BOOST_AUTO_TEST_CASE(the_greater_cutoff_counts_and_a_value_at_it_is_zero) {
    constexpr Real epsilon = Limits::epsilon();
    const std::vector<Real> values{8, 2, 40 * epsilon, 24 * epsilon};
    const Member problem = pinv_problem(with_diagonal(4, 4, values), Member::unwritten);
    const std::pair<Tolerances, int> cases[] = {{{}, 3},        {{0, 0}, 4},     {{2, 0}, 1},
                                                {{1, 0.25}, 1}, {{3, 0.125}, 1}, {{1, 0.125}, 2},
                                                {{8, -1}, 0}};
    for (const auto& [tolerances, rank] : cases) {
        std::vector<Real> inverses(4);
        for (int k = 0; k < rank; ++k) inverses[k] = 1 / values[k];
        const Member output = run(inverting_with(tolerances), {4, 4}, {problem}, queue)[0];
        BOOST_TEST(output.rank(0, 0) == rank);
        BOOST_TEST(is_near(output.C, with_diagonal(4, 4, inverses)));
    }
}

BOOST_AUTO_TEST_CASE(zeros_and_the_ends_of_the_range) {
    const auto output_for = [&](const Routine& routine, const Entries& A) {
        return run(routine, {A.rows, A.cols}, {pinv_problem(A, Member::unwritten)}, queue)[0];
    };
    const Member zero = output_for(inverting_with({-1, Limits::infinity()}), Entries(3, 2));
    BOOST_TEST(zero.rank(0, 0) == 0);
    BOOST_TEST(same_values(zero.C, Entries(2, 3)));

    // Its singular value overflows.
    const Member huge = output_for(inverting, Entries(3, 2, make_scalar<Scalar>(Limits::max())));
    BOOST_TEST(huge.rank(0, 0) == 1);
    BOOST_TEST(largest_part(huge.C) < Limits::min());

    Member tiny = output_for(inverting, Entries(2, 2, make_scalar<Scalar>(Limits::min() / 4)));
    for (Scalar& entry : tiny.C.entries) entry = entry * Limits::min();
    BOOST_TEST(tiny.rank(0, 0) == 1);
    BOOST_TEST(is_near(tiny.C, Entries(2, 2, MAGMA_Z_ONE)));
}

BOOST_AUTO_TEST_CASE(members_that_are_not_finite) {
    Random random(1);
    for (const Shape& shape : {Shape{3, 2}, Shape{5, 6}}) {
        std::vector<Member> hard;
        for (const Entries& A : not_finite(shape.m, shape.n, random))
            hard.push_back(pinv_problem(A, Member::unwritten));
        for (const Member& output : run_among_healthy(inverting, shape, hard, queue)) {
            BOOST_TEST(output.info == 1);
            BOOST_TEST(output.rank(0, 0) == 0);
            BOOST_TEST(is_all_nan(output.C));
        }
    }
}

BOOST_AUTO_TEST_CASE(either_result_alone) {
    Routine ranks_alone = inverting;
    ranks_alone.call = [](Arguments a) {
        a.first_C = nullptr;
        a.ldc = -1;
        return inverting.call(a);
    };
    Routine no_ranks = inverting;
    no_ranks.call = [](Arguments a) {
        a.ranks = nullptr;
        return inverting.call(a);
    };
    Random random(2);
    for (const Shape& shape : {Shape{4, 3}, Shape{5, 7}}) {
        const std::vector<Member> problems = random_problems(inverting, shape, 2, random);
        const Member both = run(inverting, shape, problems, queue)[1];
        const Member counted = run(ranks_alone, shape, problems, queue)[1];
        BOOST_TEST(counted.rank(0, 0) == problems[1].rank(0, 0));
        BOOST_TEST(same_bits(counted.C.entries, problems[1].C.entries));
        BOOST_TEST(same_bits(run(no_ranks, shape, problems, queue)[1].C.entries, both.C.entries));
    }
}

BOOST_AUTO_TEST_CASE(a_tolerance_that_is_nan_is_refused) {
    const auto as_it_is = [](Arguments&) {};
    check_refused(inverting_with({Limits::quiet_NaN(), 0}), {3, 2}, 7, *this, as_it_is);
    check_refused(inverting_with({0, Limits::quiet_NaN()}), {3, 2}, 8, *this, as_it_is);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
