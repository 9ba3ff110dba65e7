// gelsy, which takes matrices of any rank.

namespace tephra::z::testing {

namespace {

/// gelsy's steps have two ways to bound a condition.
void for_each_way_to_a_rank(const std::function<void()>& body) {
    for_each_way(body);
    const tuning::Force way(gels::variant, "steps");
    const tuning::Force inverse(gels::inverse, "trsm");
    BOOST_TEST_CONTEXT("inverse = trsm") {
        body();
    }
}

Member lapacks_gelsy(Member member, Real rcond) {
    const Shape shape = shape_of(member);
    const int size = 70 * (shape.m + shape.n + shape.k);
    std::vector<Scalar> work(size);
    std::vector<int> pivots(shape.n);
    //% if complex
    std::vector<Real> norms(Index{2} * shape.n);
    //% endif
    member.B = resized(resized(member.B, shape.m, shape.k), member.B.rows, shape.k);
    lapackf77_zgelsy(&shape.m, &shape.n, &shape.k, member.A.entries.data(), &shape.m,
                     member.B.entries.data(), &member.B.rows, pivots.data(), &rcond,
                     member.rank.entries.data(), work.data(), &size,
                     //% if complex
                     norms.data(),
                     //% endif
                     &member.info);
    member.B = resized(member.B, shape.n, shape.k);
    return member;
}

/// For a system that is nearly consistent, so that errors grow only with the condition of what is
/// kept, which is at most `condition`. Returns the rank.
int compare_with_lapack(const Member& problem, Real rcond, double condition, magma_queue_t queue) {
    const Shape shape = shape_of(problem);
    const Member output = solved(any_rank_with(rcond), problem, queue);
    const Member lapacks = lapacks_gelsy(problem, rcond);
    BOOST_TEST_CONTEXT(shape << ", rcond " << rcond) {
        BOOST_TEST(output.rank(0, 0) == lapacks.rank(0, 0));
        BOOST_TEST(distance_ratio(output.B, lapacks.B, std::max(shape.m, shape.n)) <
                   ratio_limit * condition);
    }
    return output.rank(0, 0);
}

/// Kahan's triangle, whose diagonal hides how nearly singular it is. Each column is a little
/// shorter than the last, so that pivoting moves none.
Entries kahans_matrix(int m, int n) {
    return Entries::tabulate(m, n, [](int i, int j) {
        const double size = std::pow(0.75, i / 2.0) * std::pow(0.99, j);
        return i > j ? Scalar{} : make_scalar<Scalar>(static_cast<Real>(i == j ? size : -size / 2));
    });
}

void check_deficient(const Routine& routine, const Shape& shape, const std::vector<int>& ranks,
                     magma_queue_t queue) {
    Random random(shape.m + shape.n);
    std::vector<Member> problems;
    for (const int rank : ranks) {
        const Entries A = of_rank(shape.m, shape.n, rank, random);
        problems.push_back(system_of(A, Entries::random(shape.m, shape.k, random), rank));
    }
    verify_each(routine, shape, problems, run(routine, shape, problems, queue));
}

void check_awkward_of_any_rank(const Shape& shape, magma_queue_t queue) {
    Random random(shape.m);
    const int full = std::min(shape.m, shape.n);
    const Entries A = integers(shape.m, shape.n, random);
    const Entries B = integers(shape.m, shape.k, random);
    std::vector<Member> hard =
        at_each_scale(of_rank(shape.m, shape.n, full / 2, random), B, full / 2);
    const std::vector<Member> of_full_rank = at_each_scale(A, B, full);
    hard.insert(hard.end(), {of_full_rank[0], of_full_rank[3], of_full_rank[4]});
    hard.push_back(system_of(Entries(shape.m, shape.n), B, 0));
    hard.push_back(system_of(A, Entries(shape.m, shape.k), full));
    const std::vector<Member> finite = hard;
    hard.push_back(system_of(with_entry(A, Limits::quiet_NaN()), B, 0));
    hard.push_back(system_of(with_entry(A, Limits::infinity()), B, 0));
    hard.push_back(system_of(A, with_entry(B, Limits::quiet_NaN()), full));

    const std::vector<Member> outputs = run_among_healthy(any_rank, shape, hard, queue);
    verify_each(any_rank, shape, finite, outputs);
    for (std::size_t b = finite.size(); b < hard.size(); ++b) {
        BOOST_TEST_CONTEXT(shape << ", problem " << b) {
            const bool spoils_all = !is_finite(hard[b].A);
            BOOST_TEST(outputs[b].info == (spoils_all ? 1 : 0));
            BOOST_TEST(outputs[b].rank(0, 0) == hard[b].rank(0, 0));
            BOOST_TEST(is_all_nan(resized(outputs[b].B, shape.n, spoils_all ? shape.k : 1)));
            BOOST_TEST(std::isnan(real(outputs[b].B(0, shape.k - 1))) == spoils_all);
        }
    }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gelsy_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(any_rank)
TEPHRA_CONTRACT_CASE(any_rank, a_full_device, *only_on({"cuda"}) * exclusive() * unsanitized())
TEPHRA_CONTRACT_STRIDED_FORM(any_rank, strided_any_rank)

BOOST_AUTO_TEST_CASE(known_answers) {
    const auto check = [&](const Entries& A, const Entries& b, const Entries& x, int rank) {
        const Member output = solved(any_rank, system_of(A, b, rank), queue);
        BOOST_TEST(output.rank(0, 0) == rank);
        BOOST_TEST(is_near(resized(output.B, A.cols, 1), x));
    };
    const auto column = [](std::initializer_list<double> entries) {
        return transposed(Entries::from_rows({entries}));
    };
    for_each_way_to_a_rank([&] {
        check(Entries::from_rows({{1, 0}, {1, 1}, {1, 2}}), column({6, 0, 0}), column({5, -3}), 2);
        check(Entries::from_rows({{1, 2}, {1, 2}, {1, 2}}), column({3, 5, 7}), column({1, 2}), 1);
        check(Entries::from_rows({{1, 2, 2}, {2, 4, 4}}), column({11, 17}), column({1, 2, 2}), 1);
        check(Entries::from_rows({{0, 2}, {0, 0}}), column({6, 1}), column({0, 3}), 1);
        check(Entries::from_rows({{3, 4}}), column({25}), column({3, 4}), 1);
        check(Entries(1, 1), column({7}), column({0}), 0);
    });
}

BOOST_AUTO_TEST_CASE(each_shape_and_rank) {
    for_each_way_to_a_rank([&] {
        for (const int n : {1, 2, 3, 5, 8, 9, up_to(17, 4), up_to(33, 12), up_to(65, 6)}) {
            for (const Shape& shape : {Shape{n, n, 1}, Shape{2 * n + 1, n, 3}, Shape{n, n + 3, 2}})
                check_deficient(any_rank, shape, {n, n - 1, n / 2}, queue);
        }
        for (const Shape& shape : {Shape{300, 5, 1}, Shape{5, 300, 2}, Shape{9, 4, 0},
                                   Shape{4, 9, 0}, Shape{9, 4, up_to(3000, 70)}, Shape{4, 9, 70}})
            check_deficient(any_rank, shape, {3, 4}, queue);
    });
}

BOOST_AUTO_TEST_CASE(each_size_of_team) {
    for_each_choice({&gels::entries},
                    [&] { check_deficient(any_rank, {250, 6, 2}, {6, 4}, queue); });
    const tuning::Force way(gels::variant, "steps");
    for_each_choice({&geqp3::entries},
                    [&] { check_deficient(any_rank, {9, 8, 90}, {8, 5}, queue); });
}

BOOST_AUTO_TEST_CASE(each_way_beneath_the_steps) {
    for_each_way_of_steps([&] {
        check_deficient(any_rank, {up_to(90, 25), up_to(40, 18), 2}, {11}, queue);
        check_deficient(any_rank, {up_to(40, 18), up_to(90, 25), 2}, {17}, queue);
        check_awkward_of_any_rank({10, 19, 2}, queue);
    });
}

/// Several blocks take each triangle, which its right-hand sides make too large for one.
BOOST_AUTO_TEST_CASE(beyond_shared_memory) {
    const LeastSharedMemory limit;
    const int n = up_to(24, 7);
    for_each_choice({&gels::inverse}, [&] {
        check_deficient(any_rank, {n + 1, n, LeastSharedMemory::too_many(n)}, {n - 2, n}, queue);
    });
}

BOOST_AUTO_TEST_CASE(awkward_members_among_healthy_ones) {
    for_each_way_to_a_rank([&] {
        for (const Shape& shape :
             {Shape{5, 4, 2}, Shape{3, 6, 2}, Shape{up_to(70, 9), up_to(40, 6), 2}})
            check_awkward_of_any_rank(shape, queue);
    });
    const tuning::Force a_block(gels::entries, "16");
    check_awkward_of_any_rank({200, 2, 2}, queue);
}

/// The first has orthogonal columns and a condition of 2^7. The bound is too high to prove its
/// rank, but pivoting finds it whole.
BOOST_AUTO_TEST_CASE(each_outcome_in_one_warp) {
    Random random(6);
    constexpr double little = 0x1p-7;
    const Entries tall =
        Entries::from_rows({{little, 1, 1}, {little, -1, 1}, {little, 1, -1}, {little, -1, -1}});
    for_each_way_to_a_rank([&] {
        for (const Entries& A : {tall, transposed(tall)}) {
            const Shape shape{A.rows, A.cols, 2};
            const Entries B = Entries::random(shape.m, shape.k, random);
            const std::vector<Member> hard{system_of(A, B, 3),
                                           system_of(of_rank(shape.m, shape.n, 2, random), B, 2)};
            const std::vector<Member> outputs = run_among_healthy(any_rank, shape, hard, queue);
            verify_each(any_rank, shape, hard, outputs);
            for (int b = 0; b < 2; ++b)
                BOOST_TEST(identical(outputs[b], solved(any_rank, hard[b], queue)), shape);
        }
    });
}

BOOST_AUTO_TEST_CASE(graded_columns_are_cut_off_as_in_lapack) {
    Random random(1);
    const Entries even = integers(up_to(40, 15), 12, random);
    const Entries A = Entries::tabulate(
        even.rows, even.cols, [&](int i, int j) { return scaled(even(i, j), -(j * 5 % 12)); });
    const Member problem = consistent(A, 2, 0, random);
    for_each_way_to_a_rank([&] {
        int rank = 0;
        for (const Real rcond : {0.7F, 0.1F, 0.01F, 0.003F, 0.0001F}) {
            const int next = compare_with_lapack(problem, rcond, 1 / rcond, queue);
            BOOST_TEST(next > std::exchange(rank, next));
        }
        BOOST_TEST(rank == 12);
    });
}

BOOST_AUTO_TEST_CASE(kahans_matrix_is_cut_off_as_in_lapack) {
    Random random(2);
    constexpr int n = 16;  // the least entry of its diagonal is about 0.1
    const Member problem = consistent(kahans_matrix(n + 2, n), 1, 0, random);
    for_each_way_to_a_rank([&] {
        for (const Real rcond : {0.03F, 0.003F})
            BOOST_TEST(compare_with_lapack(problem, rcond, 1 / rcond, queue) < n);
    });
}

BOOST_AUTO_TEST_CASE(noise_counts_only_above_rcond) {
    Random random(3);
    for_each_way_to_a_rank([&] {
        for (const Shape& shape : {Shape{14, 8}, Shape{8, 14}}) {
            const Entries A = disturbed(of_rank(shape.m, shape.n, 3, random), -13, random);
            const Member problem = consistent(A, 1, 0, random);
            BOOST_TEST(solved(any_rank, problem, queue).rank(0, 0) == 3);
            const Member output = solved(any_rank_with(0x1p-20F), problem, queue);
            BOOST_TEST(output.rank(0, 0) == 8);
            BOOST_TEST(Solution(shape, problem, output.B).residual_ratio() < ratio_limit);
        }
    });
}

BOOST_AUTO_TEST_CASE(the_default_and_the_extremes_of_rcond) {
    const auto rank_of = [&](Real rcond, Real second, const Shape& shape) {
        Entries A(shape.m, shape.n);
        A(0, 0) = make_scalar<Scalar>(second);
        A(1, 1) = MAGMA_Z_ONE;
        const Member problem = system_of(A, Entries(shape.m, 1, make_scalar<Scalar>(second)), 0);
        const Member output = solved(any_rank_with(rcond), problem, queue);
        const int rank = output.rank(0, 0);
        BOOST_TEST(is_near(resized(output.B, 1, 1), Entries::from_rows({{rank == 2 ? 1.0 : 0.0}})));
        return rank;
    };
    constexpr Real epsilon = Limits::epsilon();
    for_each_way_to_a_rank([&] {
        for (const Shape& shape : {Shape{16, 2}, Shape{2, 16}}) {
            BOOST_TEST(rank_of(-1, 17 * epsilon, shape) == 2);
            BOOST_TEST(rank_of(-1, 15 * epsilon, shape) == 1);
            BOOST_TEST(rank_of(0, epsilon * epsilon * epsilon, shape) == 2);
            BOOST_TEST(rank_of(0, 0, shape) == 1);
            BOOST_TEST(rank_of(2, 0.5, shape) == 1);
        }
    });
    check_refused(any_rank_with(Limits::quiet_NaN()), {6, 5, 2}, 8, *this, [](Arguments&) {});
}

BOOST_AUTO_TEST_CASE(ranks_and_info_may_be_null) {
    Routine silent = without_info(any_rank);
    silent.call = [](Arguments a) {
        a.ranks = nullptr;
        return any_rank.call(a);
    };
    Random random(4);
    for_each_way_to_a_rank([&] {
        for (const int m : {0, 3, 7}) {
            const Member problem =
                system_of(of_rank(m, 4, m / 3, random), Entries::random(m, 2, random), m / 3);
            const Member output = solved(silent, problem, queue);
            BOOST_TEST(same_bits(output.B.entries, solved(any_rank, problem, queue).B.entries));
        }
    });
}

BOOST_AUTO_TEST_CASE(empty_shapes) {
    for (const Routine& routine : {any_rank, strided_any_rank, any_rank_apart}) {
        for (const Shape& shape : {Shape{0, 5, 2}, Shape{6, 0, 2}, Shape{0, 0, 2}, Shape{0, 5, 0}})
            check_shape(routine, shape, 3, queue);
    }
    BOOST_TEST(tephra_zgelsy_batched(6, 0, 2, nullptr, 6, nullptr, 6, -1, nullptr, nullptr, 3,
                                     queue) == 0);
    check_refused(any_rank, {4, 6, 2}, 7, *this, [](Arguments& a) { a.ldb = 5; });
}

/// Extended precision would take too long to find the span of so many rows.
BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    Random random(5);
    for (const Shape& sizes : {Shape{100'000, 8, 5}, Shape{20'000, 16, 16}, Shape{16, 20'000, 9},
                               Shape{700, 600, 100}, Shape{300, 400, 299}}) {
        const Entries A = of_rank(sizes.m, sizes.n, sizes.k, random);
        const Member problem = nearly_consistent(A, 2, sizes.k, random);
        constexpr double condition = 10;
        BOOST_TEST(compare_with_lapack(problem, usual_rcond, condition, queue) == sizes.k);
    }
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(gelsy_fused_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(any_rank_apart)
TEPHRA_CONTRACT_STRIDES(in_place(any_rank_apart))
TEPHRA_CONTRACT_CASE(any_rank_apart, a_batch_in_parts, *only_on({"cpu"}))

BOOST_AUTO_TEST_CASE(lone_rows_and_columns_with_no_gaps) {
    Routine tight = any_rank_apart;
    tight.call = [](Arguments a) {
        turn_if_lone(a.m, a.n, a.order_A, a.lda);
        turn_if_lone(a.m, a.nrhs, a.order_B, a.ldb);
        turn_if_lone(a.n, a.nrhs, a.order_C, a.ldc);
        return any_rank_apart.call(a);
    };
    for_each_way([&] {
        for (const Shape& shape :
             {Shape{1, 1, 3}, Shape{1, 5, 1}, Shape{1, 5, 3}, Shape{5, 1, 1}, Shape{5, 1, 3}})
            contract::check_layouts(in_place(any_rank_apart), tight, shape, queue);
    });
}

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    for_each_way([&] {
        for (const Shape& shape : {Shape{1, 1, 1}, Shape{1, 5, 2}, Shape{5, 1, 1}, Shape{9, 4, 3},
                                   Shape{4, 9, 1}, Shape{up_to(70, 36), up_to(45, 3), 2}}) {
            contract::check_layouts(in_place(any_rank_apart), any_rank_apart, shape, queue);
            check_deficient(any_rank_apart, shape, {std::min(shape.m, shape.n) - 1}, queue);
        }
    });
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
