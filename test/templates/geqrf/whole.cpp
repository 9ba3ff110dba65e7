// QR with Q and R as whole matrices, which a member's B and C take; and QR of one matrix.

//% include "geqrf/matrices.hpp"
//% include "geqrf/ways.hpp"

namespace tephra::z::testing {
namespace {

/// The suite's k is brought within its bounds.
int depth_of(const Shape& shape) {
    return std::clamp(shape.k, std::min(shape.m, shape.n), shape.m);
}

Member whole_problem(const Shape& shape, Entries A) {
    Member member{std::move(A), Entries(shape.m, depth_of(shape), not_a_number)};
    member.C = Entries(depth_of(shape), shape.n, not_a_number);
    return member;
}

bool is_upper_with_real_diagonal(const Entries& R) {
    return same_values(R, Entries::tabulate(R.rows, R.cols, [&](int i, int j) {
                           if (i == j) return make_scalar<Scalar>(real(R(i, j)));
                           return i < j ? R(i, j) : Scalar{};
                       }));
}

/// The ratios of LAPACK's qrt01, but each column of A is measured against itself.
void verify_whole(const Shape& shape, const Member& problem, const Member& output) {
    const Dense<Wide> Q = widen(output.B);
    const int step = sample_step(std::max(shape.n, Q.cols), Index{Q.rows} * Q.cols);
    Dense<Wide> A = widen(problem.A);
    long double residual = 0;
    for (int j = shape.n - 1; j >= 0; j -= step) {
        const long double length = length_of(A, j);
        for (int k = 0; k < Q.cols; ++k) {
            const Wide factor = widen_scalar(output.C(k, j));
            for (int i = 0; i < shape.m; ++i) A(i, j) -= Q(i, k) * factor;
        }
        residual = worse(residual, ratio_of(length_of(A, j), length, shape.m));
    }
    long double overlap = 0;
    for (int j = Q.cols - 1; j >= 0; j -= step) {
        const auto errors = Dense<Wide>::tabulate(Q.cols, 1, [&](int i, int) {
            return inner_product(Q, i, Q, j) - Wide(i == j ? 1 : 0);
        });
        overlap = worse(overlap, ratio_of(length_of(errors, 0), 1, shape.m));
    }
    BOOST_TEST(residual < ratio_limit * coarseness(problem.A));
    BOOST_TEST(overlap < ratio_limit);
    BOOST_TEST(is_upper_with_real_diagonal(output.C));
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
}

int factor_apart(const Arguments& a) {
    const Placed A = a.placed_A();
    const Placed Q = a.placed_B();
    const Placed R = a.placed_C();
    return tephra_zgeqrf_batched_fused(a.m, a.n, a.k, A.first, A.layout, Q.first, Q.layout, R.first,
                                       R.layout, a.count, a.queue);
}

const Routine whole = [] {
    const Routine plain{
        .name = "",
        .signature = {Argument::m, Argument::n, Argument::k, Argument::A, Argument::lda,
                      Argument::B, Argument::ldb, Argument::C, Argument::ldc, Argument::count},
        .call = {},
        .verify = verify_whole,
        .pose =
            [](const Shape& shape, Random& random) {
                return whole_problem(shape, Entries::random(shape.m, shape.n, random));
            },
        .largest_if_slow = 35,
        .idles_if_empty = false,
        .configure = [](Arguments& a) { a.k = depth_of(a); },
    };
    Routine routine =
        with_layouts(plain, "tephra_zgeqrf_batched_fused", Argument::other, factor_apart);
    std::ranges::replace(routine.signature, Argument::B, Argument::other);  // it may be null
    routine.overwritten = Argument::C;
    return routine;
}();

/// Thin, full and between, for a tall shape.
std::vector<Shape> each_depth(int m, int n) {
    if (m <= n) return {{m, n, m}};
    return {{m, n, n}, {m, n, (m + n) / 2}, {m, n, m}};
}

/// The taus are on the host, and go to B afterwards.
int factor_one(const HostArguments& a) {
    std::vector<Scalar> tau(std::max(std::min(a.m, a.n), 0), not_a_number);
    const int code =
        magma_zgeqrf2_gpu(a.m, a.n, a.A, a.lda, a.B != nullptr ? tau.data() : nullptr, a.info);
    const auto steps = static_cast<int>(tau.size());
    if (steps > 0 && a.B != nullptr) magma_zsetvector(steps, tau.data(), 1, a.B, 1, a.rest.queue);
    return code;
}

const Routine single{
    .name = "magma_zgeqrf2_gpu",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::B,
                  Argument::info},
    .call = on_host(factor_one),
    .verify =
        [](const Shape&, const Member& problem, const Member& output) {
            verify_factors(problem.A, output.A, output.B);
            BOOST_TEST(output.info == 0);
        },
    .prepare =
        [](Member& member) {
            member.B = Entries(std::min(member.A.rows, member.A.cols), 1, not_a_number);
        },
    .largest_if_slow = 35,
    .form = Form::single,
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(geqrf_fused_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(whole)
TEPHRA_CONTRACT_STRIDES(in_place(whole))
TEPHRA_CONTRACT_CASE(whole, a_batch_in_parts, *only_on({"cpu"}))

BOOST_AUTO_TEST_CASE(a_long_batch, *unsanitized()) {
    check_long_batch(whole, queue);
}

BOOST_AUTO_TEST_CASE(known_answer) {
    const Entries A = Entries::from_rows({{3, 5}, {4, 10}, {0, 0}});
    const Entries Q = Entries::from_rows({{-0.6, -0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}});
    const Entries R = Entries::from_rows({{-5, -11}, {0, 2}, {0, 0}});
    for (const Shape& shape : each_depth(3, 2)) {
        const Member output = run(whole, shape, {whole_problem(shape, A)}, queue)[0];
        BOOST_TEST(is_near(output.B, resized(Q, 3, shape.k)));
        BOOST_TEST(is_near(output.C, resized(R, shape.k, 2)));
    }
}

BOOST_AUTO_TEST_CASE(same_bits_in_every_layout) {
    const auto check = [&](int m, int n) {
        for (const Shape& shape : each_depth(m, n))
            contract::check_layouts(in_place(whole), whole, shape, queue);
    };
    for (const Shape& shape : {Shape{1, 1}, Shape{1, 6}, Shape{6, 1}, Shape{7, 7}, Shape{3, 36},
                               Shape{12, 5}, Shape{up_to(70, 36), up_to(45, 3)}})
        check(shape.m, shape.n);
}

BOOST_AUTO_TEST_CASE(lone_rows_and_columns_with_no_gaps) {
    Routine tight = whole;
    tight.call = [](Arguments a) {
        turn_if_lone(a.m, a.n, a.order_A, a.lda);
        turn_if_lone(a.m, a.k, a.order_B, a.ldb);
        turn_if_lone(a.k, a.n, a.order_C, a.ldc);
        return factor_apart(a);
    };
    const auto check = [&] {
        for (const Shape& shape :
             {Shape{1, 1}, Shape{1, 6}, Shape{1, 70}, Shape{6, 1}, Shape{70, 1}, Shape{6, 1, 6}})
            contract::check_layouts(in_place(whole), tight, shape, queue);
    };
    check();
    for_panel_and_blocked(check);
}

BOOST_AUTO_TEST_CASE(each_way) {
    for_panel_and_blocked([&] {
        for (const Shape& shape : each_depth(up_to(70, 24), up_to(37, 18)))
            check_shape(whole, shape, 2, queue);
        check_shape(whole, {18, 21}, 1, queue);
    });
}

BOOST_AUTO_TEST_CASE(awkward_members_among_healthy_ones) {
    Random random(1);
    for (const Shape& shape : {Shape{4, 3, 4}, Shape{5, 9}, Shape{up_to(90, 19), up_to(40, 7)}}) {
        const std::vector<Awkward> kinds = awkward_matrices(shape.m, shape.n, random);
        std::vector<Member> hard;
        hard.reserve(kinds.size() + 1);
        for (const Awkward& kind : kinds) hard.push_back(whole_problem(shape, kind.A));
        hard.push_back(whole_problem(shape, with_entry(kinds[0].A, Limits::quiet_NaN())));
        const std::vector<Member> outputs = run_among_healthy(whole, shape, hard, queue);
        for (std::size_t b = 0; b < kinds.size(); ++b) {
            BOOST_TEST_CONTEXT(shape << ", " << kinds[b].name) {
                verify_whole(shape, hard[b], outputs[b]);
            }
        }
        BOOST_TEST(!is_finite(outputs.back().C));
    }
}

BOOST_AUTO_TEST_CASE(the_same_triangle_without_q) {
    Routine without_q = whole;
    without_q.call = [](Arguments a) {
        a.first_B = nullptr;
        a.ldb = -1;
        return factor_apart(a);
    };
    Random random(2);
    for (const Shape& sizes : {Shape{9, 4}, Shape{4, 9}, Shape{36, 5}, Shape{5, 0}}) {
        for (const Shape& shape : each_depth(sizes.m, sizes.n)) {
            std::vector<Member> problems = random_problems(whole, shape, 2, random);
            const Entries R = run(whole, shape, problems, queue)[1].C;
            const Member output = run(without_q, shape, problems, queue)[1];
            problems[1].C = R;
            BOOST_TEST(identical(output, problems[1]), shape);
        }
    }
}

BOOST_AUTO_TEST_CASE(bounds_and_empty_shapes) {
    for (const int k : {4, 7})
        check_refused(whole, {6, 5, 5}, 3, *this, [k](Arguments& a) { a.k = k; });
    // A matrix with no columns still has a Q.
    for (const Shape& shape : {Shape{0, 5, 0}, Shape{6, 0, 0}, Shape{6, 0, 4}, Shape{0, 0, 0}})
        check_shape(whole, shape, 3, queue);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    for (const Shape& shape :
         {Shape{100'000, 8}, Shape{20'000, 16}, Shape{400, 150, 400}, Shape{16, 20'000}})
        check_shape(whole, shape, 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(geqrf_single_$precision$, Fixture)
TEPHRA_CONTRACT_CASE(single, each_bad_argument)
TEPHRA_CONTRACT_CASE(single, eight_threads_at_once)

BOOST_AUTO_TEST_CASE(known_answer) {
    const Member problem = problem_of(Entries::from_rows({{3, 5}, {4, 10}}));
    const Member output = run(single, {2, 2}, {problem}, queue)[0];
    BOOST_TEST(is_near(output.A, Entries::from_rows({{-5, -11}, {0.5, 2}})));
    BOOST_TEST(is_near(output.B, Entries::from_rows({{1.6}, {0}})));
}

BOOST_AUTO_TEST_CASE(each_way) {
    const auto check = [&] {
        for (const Shape& shape : {Shape{1, 9}, Shape{9, 1}, Shape{up_to(150, 40), up_to(70, 19)}})
            check_shape(single, shape, 1, queue);
    };
    check();
    for_panel_and_blocked(check);
}

BOOST_AUTO_TEST_CASE(empty_shapes) {
    for (const Shape& shape : {Shape{0, 5}, Shape{6, 0}}) {
        int info = Member::unwritten;
        BOOST_TEST(magma_zgeqrf2_gpu(shape.m, shape.n, nullptr, 6, nullptr, &info) == 0);
        BOOST_TEST(info == 0);
    }
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    const DeviceArray<Scalar> A(std::vector(12, MAGMA_Z_ONE), queue);
    std::vector<Scalar> tau(3);
    const auto call = [&] {
        int info = Member::unwritten;
        const int code = magma_zgeqrf2_gpu(4, 3, A.data(), 4, tau.data(), &info);
        BOOST_TEST(info == code);
        return code;
    };
    BOOST_TEST(fail_each_allocation(call) > 0);
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    for (const Shape& shape : {Shape{20'000, 16}, Shape{1100, 300}, Shape{300, 700}})
        check_shape(single, shape, 1, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
