// gels, which takes matrices of full rank.

namespace tephra::z::testing {

namespace {

Member lapacks_gels(const Shape& shape, Member member) {
    const int size = 70 * (shape.m + shape.n + shape.k);
    std::vector<Scalar> work(size);
    const char* const adjoint = is_complex<Scalar> ? "C" : "T";
    member.B = resized(resized(member.B, equations_of(shape), shape.k), member.B.rows, shape.k);
    lapackf77_zgels(shape.trans == MagmaNoTrans ? "N" : adjoint, &shape.m, &shape.n, &shape.k,
                    member.A.entries.data(), &shape.m, member.B.entries.data(), &member.B.rows,
                    work.data(), &size, &member.info);
    return member;
}

void check_awkward_of_full_rank(const Shape& shape, magma_queue_t queue) {
    Random random(shape.m);
    const int full = std::min(shape.m, shape.n);
    const Entries tall = integers(std::max(shape.m, shape.n), full, random);
    const auto turned = [&](const Entries& F) { return shape.m < shape.n ? transposed(F) : F; };
    const Entries A = turned(tall);
    const Entries B = integers(equations_of(shape), shape.k, random);
    std::vector<Member> hard = at_each_scale(A, B, full);
    const Entries deficient = of_rank(shape.m, shape.n, full / 2, random);
    hard.push_back(system_of(disturbed(deficient, -Limits::digits / 2, random), B, full));
    const std::vector<Member> regular = hard;
    const std::vector<int> infos{1, full, full / 2 + 1};
    for (const Entries& singular : {Entries(tall.rows, full), with_zero_column(tall, full - 1),
                                    with_zero_column(with_zero_column(tall, full - 1), full / 2)})
        hard.push_back(system_of(turned(singular), B, 0));
    hard.push_back(system_of(with_entry(A, Limits::quiet_NaN()), B, 0));

    const std::vector<Member> outputs = run_among_healthy(full_rank, shape, hard, queue);
    verify_each(full_rank, shape, regular, outputs);
    for (std::size_t b = 0; b < infos.size(); ++b) {
        BOOST_TEST(outputs[regular.size() + b].info == infos[b], shape);
        BOOST_TEST(is_all_nan(outputs[regular.size() + b].B), shape);
    }
    BOOST_TEST(!is_finite(outputs.back().B), shape);

    // The triangle is that of the matrix as it was given, whatever scale it was solved at.
    const Member& tiny = regular[0];
    const auto first = static_cast<Real>(length_of(widen(turned(tiny.A)), 0));
    BOOST_TEST(std::abs(abs1(outputs[0].A(0, 0)) - first) <= ratio_limit * Limits::denorm_min());
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gels_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(full_rank)
TEPHRA_CONTRACT_STRIDED_FORM(full_rank, strided_full_rank)

BOOST_AUTO_TEST_CASE(known_answers) {
    const Entries tall = Entries::from_rows({{1, 0}, {1, 1}, {1, 2}});
    for_each_way([&] {
        for (const magma_trans_t trans : {MagmaNoTrans, MagmaTrans, MagmaConjTrans}) {
            const auto solve = [&](const Entries& A, const Entries& b) {
                const Member problem = system_of(trans == MagmaNoTrans ? A : transposed(A), b, 2);
                return run(full_rank, shape_of(problem, trans), {problem}, queue)[0].B;
            };
            // The line 5 - 3 t misses three points by 1, -2 and 1.
            Entries fit = solve(tall, Entries::from_rows({{6}, {0}, {0}}));
            fit(2, 0) *= conj(fit(2, 0));
            BOOST_TEST(is_near(fit, Entries::from_rows({{5}, {-3}, {6}})));
            BOOST_TEST(is_near(solve(transposed(tall), Entries::from_rows({{6}, {8}})),
                               Entries::from_rows({{1}, {2}, {3}})));
        }
    });
}

BOOST_AUTO_TEST_CASE(factors_and_solutions_as_in_lapack) {
    Random random(1);
    for_each_way([&] {
        for (const Shape& sizes :
             {Shape{9, 4}, Shape{7, 7}, Shape{5, 12}, Shape{1, 6}, Shape{36, 11}}) {
            for (const magma_trans_t trans : {MagmaNoTrans, MagmaConjTrans}) {
                const Shape shape{sizes.m, sizes.n, 2, trans};
                const Member problem = random_system(shape, random);
                const Member output = run(full_rank, shape, {problem}, queue)[0];
                const Member lapacks = lapacks_gels(shape, problem);
                const int terms = std::max(shape.m, shape.n);
                BOOST_TEST(distance_ratio(output.A, lapacks.A, terms) < ratio_limit, shape);
                BOOST_TEST(distance_ratio(output.B, lapacks.B, terms) < ratio_limit, shape);
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(each_shape_and_transpose) {
    for_each_way([&] {
        int turn = 0;
        for (const int n : {1, 2, 3, 5, 8, 9, 17, up_to(33, 4), up_to(65, 6)}) {
            for (const Shape& orientation : orientations(full_rank)) {
                for (const Shape& sizes : {Shape{n, n}, Shape{2 * n + 1, n}, Shape{n, n + 3}})
                    check_shape(full_rank, orientation.sized(sizes.m, sizes.n, 1 + turn++ % 4),
                                n < 4 ? 3 : 1, queue);
            }
        }
        for (const Shape& shape : {Shape{300, 5, 1}, Shape{5, 300, 2}, Shape{9, 4, 0},
                                   Shape{4, 9, 0}, Shape{9, 4, up_to(3000, 70)}, Shape{4, 9, 70}})
            check_shape(full_rank, shape, 2, queue);
    });
}

BOOST_AUTO_TEST_CASE(each_size_of_team) {
    const tuning::Force way(gels::variant, "fused");
    for_each_choice({&gels::entries}, [&] { check_shape(full_rank, {250, 6, 2}, 3, queue); });
}

BOOST_AUTO_TEST_CASE(each_way_beneath_the_steps) {
    for_each_way_of_steps([&] {
        for (const Shape& orientation : orientations(full_rank)) {
            check_shape(full_rank, orientation.sized(up_to(90, 25), up_to(40, 18), 2), 1, queue);
            check_shape(full_rank, orientation.sized(up_to(40, 18), up_to(90, 25), 2), 1, queue);
        }
        check_awkward_of_full_rank({19, 10, 2}, queue);
    });
}

BOOST_AUTO_TEST_CASE(awkward_members_among_healthy_ones) {
    for_each_way([&] {
        for (const Shape& shape : {Shape{5, 3, 2}, Shape{3, 6, 2}, Shape{3, 5, 1, MagmaTrans},
                                   Shape{up_to(90, 12), up_to(40, 7), 2, MagmaConjTrans}})
            check_awkward_of_full_rank(shape, queue);
    });
    const tuning::Force a_block(gels::entries, "16");
    check_awkward_of_full_rank({200, 3, 1}, queue);
}

/// The normal equations would lose all digits of both.
BOOST_AUTO_TEST_CASE(graded_and_nearly_dependent_columns) {
    Random random(2);
    const Shape shape{up_to(70, 20), up_to(30, 9), 2};
    for_each_way([&] {
        const Member problem = random_system(shape, random);
        Member output = solved(full_rank, system_of(graded(problem.A), problem.B, shape.n), queue);
        for (int j = 0; j < shape.k; ++j) {
            for (int i = 0; i < shape.n; ++i) output.B(i, j) *= grade_of(i);
        }
        verify_full_rank(shape, problem, output);

        const Entries A =
            disturbed(of_rank(shape.m, shape.n, 3, random), 8 - Limits::digits, random);
        const Member close = consistent(A, shape.k, shape.n, random);
        const Solution solution(shape, close, solved(full_rank, close, queue).B);
        BOOST_TEST(solution.residual_ratio() < ratio_limit);
    });
}

/// With no equations the solutions are zeros, and with no unknowns all of B is the residual.
BOOST_AUTO_TEST_CASE(empty_shapes) {
    for (const Routine& routine : {full_rank, strided_full_rank}) {
        for (const Shape& orientation : orientations(routine)) {
            for (const Shape& sizes : {Shape{0, 5}, Shape{6, 0}, Shape{0, 0}})
                check_shape(routine, orientation.sized(sizes.m, sizes.n, 2), 3, queue);
        }
    }
    BOOST_TEST(tephra_zgels_batched(MagmaNoTrans, 6, 0, 2, nullptr, 6, nullptr, 6, nullptr, 3,
                                    queue) == 0);
    for (const Shape& shape : {Shape{4, 6, 2}, Shape{4, 6, 2, MagmaTrans}})
        check_refused(full_rank, shape, 8, *this, [](Arguments& a) { a.ldb = 5; });
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    Random random(3);
    for (const Shape& sizes : {Shape{100'000, 8}, Shape{20'000, 16}, Shape{700, 600}}) {
        const Member problem =
            nearly_consistent(integers(sizes.m, sizes.n, random), 2, sizes.n, random);
        verify_full_rank(shape_of(problem), problem, solved(full_rank, problem, queue));
    }
    for (const Shape& shape : {Shape{8, 20'000, 2}, Shape{130, 1100, 3, MagmaConjTrans}})
        check_shape(full_rank, shape, 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
