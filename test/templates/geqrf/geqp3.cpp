// QR with column pivoting. A member's B takes the taus.

#include "generated/geqrf_geqp3.hpp"
#include "magma_lapack.h"
#include "test/support/gpu.hpp"

//% include "geqrf/matrices.hpp"
//% include "geqrf/ways.hpp"

namespace tephra::z::testing {
namespace {

std::vector<int> in_order(int n) {
    std::vector<int> pivots(n);
    std::iota(pivots.begin(), pivots.end(), 1);
    return pivots;
}

bool is_permutation(std::vector<int> pivots) {
    std::ranges::sort(pivots);
    return pivots == in_order(static_cast<int>(pivots.size()));
}

/// By how much the rest of a later column ever outweighs a pivot, against the two whole columns.
/// So a small column has to be chosen as well as a large one.
double growth_ratio(const Entries& QR) {
    // LAPACK downdates its norms, which keeps half of their digits.
    const long double allowed = 1 + (backend_is("cpu") ? std::sqrt(Limits::epsilon()) : 0);
    const Dense<Wide> R = widen(resized(QR, std::min(QR.rows, QR.cols), QR.cols));
    std::vector<long double> lengths(R.cols);
    long double worst = 0;
    for (int j = 0; j < R.cols; ++j) {
        const int rows = std::min(j + 1, R.rows);
        lengths[j] = length_of(R, j, 0, rows);
        long double squares = 0;
        for (int k = rows - 1; k >= 0; --k) {
            squares += std::norm(R(k, j));
            const long double excess = std::sqrt(squares) - allowed * std::abs(R(k, k).real());
            if (!(excess <= 0))
                worst = worse(worst, ratio_of(excess, lengths[j] + lengths[k], QR.rows));
        }
    }
    return static_cast<double>(worst);
}

void verify_pivoted(const Shape& shape, const Member& problem, const Member& output) {
    BOOST_TEST_REQUIRE(is_permutation(output.pivots.entries));
    const Entries AP = Entries::tabulate(
        shape.m, shape.n, [&](int i, int j) { return problem.A(i, output.pivots(j, 0) - 1); });
    verify_factors(AP, output.A, output.B);
    BOOST_TEST(growth_ratio(output.A) < ratio_limit * coarseness(problem.A));
    BOOST_TEST(output.info == 0);
}

const Routine pivoting{
    .name = "tephra_zgeqp3_batched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::pivots,
                  Argument::B, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zgeqp3_batched(a.m, a.n, a.A, a.lda, a.pivots, a.B, a.info, a.count,
                                         a.queue);
        },
    .verify = verify_pivoted,
    .prepare =
        [](Member& member) {
            member.B = Entries(std::min(member.A.rows, member.A.cols), 1, not_a_number);
            member.pivots = Dense<int>(member.A.cols, 1, Member::unwritten);
        },
    .parameters = {&geqp3::variant},
    .may_give_way = {"triangle"},  // the contract's matrices are square
    .largest_if_slow = 24,
    .idles_if_empty = false,
};

const Routine strided_pivoting =
    with_strides(pivoting, "tephra_zgeqp3_batched_strided",
                 {Argument::A, Argument::pivots, Argument::B}, [](const Arguments& a) {
                     return tephra_zgeqp3_batched_strided(
                         a.m, a.n, a.first_A, a.lda, a.stride_A, a.first_pivots, a.stride_pivots,
                         a.first_B, a.stride_B, a.info, a.count, a.queue);
                 });

Member factors_of(const Entries& A, magma_queue_t queue) {
    return run(pivoting, {A.rows, A.cols}, {problem_of(A)}, queue)[0];
}

void for_each_way(const std::function<void()>& body) {
    for_each_choice({&geqp3::variant}, body);
}

void check_awkward(const Shape& shape, magma_queue_t queue) {
    Random random(shape.m);
    const std::vector<Awkward> kinds = awkward_matrices(shape.m, shape.n, random);
    const Entries A = Entries::random(shape.m, shape.n, random);
    std::vector<Member> hard;
    hard.reserve(kinds.size());
    for (const Awkward& kind : kinds) hard.push_back(problem_of(kind.A));
    // These have no factors that can be represented.
    for (const Entries& bad :
         {with_entry(A, Limits::quiet_NaN()), with_entry(A, Limits::infinity()),
          Entries(shape.m, shape.n, not_a_number),
          Entries(shape.m, shape.n, make_scalar<Scalar>(Limits::max()))})
        hard.push_back(problem_of(bad));

    const std::vector<Member> outputs = run_among_healthy(pivoting, shape, hard, queue);
    for (std::size_t b = 0; b < kinds.size(); ++b) {
        BOOST_TEST_CONTEXT(shape << ", " << kinds[b].name) {
            verify_pivoted(shape, hard[b], outputs[b]);
        }
    }
    for (std::size_t b = kinds.size(); b < hard.size(); ++b) {
        BOOST_TEST(is_permutation(outputs[b].pivots.entries), shape << ", problem " << b);
        BOOST_TEST(!is_finite(outputs[b].A), shape << ", problem " << b);
    }
}

Member lapacks_factors(const Entries& A) {
    Member member{A, Entries(std::min(A.rows, A.cols), 1), Dense<int>(A.cols, 1)};
    const int size = 70 * (A.cols + 1);
    std::vector<Scalar> work(size);
    //% if complex
    std::vector<Real> norms(Index{2} * A.cols);
    //% endif
    lapackf77_zgeqp3(&A.rows, &A.cols, member.A.entries.data(), &A.rows,
                     member.pivots.entries.data(), member.B.entries.data(), work.data(), &size,
                     //% if complex
                     norms.data(),
                     //% endif
                     &member.info);
    return member;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(geqp3_$precision$, Fixture)
TEPHRA_CONTRACT_OWN_SHAPES(pivoting)
TEPHRA_CONTRACT_STRIDED_FORM(pivoting, strided_pivoting)

BOOST_AUTO_TEST_CASE(known_answers) {
    for_each_way([&] {
        for (const int m : {3, 6, 40}) {
            // The first column is longer than the second only until the third has gone.
            const Member output = factors_of(
                resized(Entries::from_rows({{3, 0, 6}, {4, 0, 8}, {0, 2, 0}}), m, 3), queue);
            BOOST_TEST(output.pivots.entries == (std::vector{3, 2, 1}));
            BOOST_TEST(
                is_near(resized(output.A, 2, 3), Entries::from_rows({{-10, 0, -5}, {0.5, -2, 0}})));
            BOOST_TEST(is_near(resized(output.B, 2, 1), Entries::from_rows({{1.6}, {1}})));
        }
    });
}

BOOST_AUTO_TEST_CASE(ties_go_to_the_first) {
    for_each_way([&] {
        for (const Shape& shape :
             {Shape{6, 3}, Shape{3, 70}, Shape{up_to(90, 24), up_to(45, 12)}}) {
            const Entries identity = Entries::tabulate(
                shape.m, shape.n, [](int i, int j) { return make_scalar<Scalar>(i == j ? 1 : 0); });
            for (const Entries& A : {identity, Entries(shape.m, shape.n)}) {
                const Member output = factors_of(A, queue);
                BOOST_TEST(output.pivots.entries == in_order(shape.n), shape);
                BOOST_TEST(same_values(output.A, A), shape);
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(as_in_lapack) {
    Random random(1);
    for_each_way([&] {
        for (const Shape& shape : {Shape{9, 4}, Shape{7, 7}, Shape{5, 12}, Shape{40, 17}}) {
            const Entries A = Entries::random(shape.m, shape.n, random);
            const Member output = factors_of(A, queue);
            const Member lapacks = lapacks_factors(A);
            BOOST_TEST(output.pivots.entries == lapacks.pivots.entries, shape);
            BOOST_TEST(distance_ratio(output.A, lapacks.A, shape.m) < ratio_limit, shape);
            BOOST_TEST(distance_ratio(output.B, lapacks.B, shape.m) < ratio_limit, shape);
        }
    });
}

BOOST_AUTO_TEST_CASE(each_shape) {
    for_each_way([&] {
        for (const int n : {1, 2, 3, 5, 8, 9, 16, 17, up_to(33, 0), up_to(65, 0)}) {
            if (n == 0) continue;
            for (const Shape& shape : {Shape{n, n}, Shape{2 * n, n}, Shape{n, 2 * n + 1}})
                check_shape(pivoting, shape, n < 6 ? 5 : 1, queue);
        }
        for (const Shape& shape : {Shape{1, 70}, Shape{70, 1}, Shape{300, 5}, Shape{5, 300}})
            check_shape(pivoting, shape, 1, queue);
    });
}

/// The same matrices go to a block, to a warp, and to parts of one.
BOOST_AUTO_TEST_CASE(each_size_of_team) {
    for_each_choice({&geqp3::entries}, [&] {
        for (const Shape& shape : {Shape{12, 11}, Shape{60, 18}})
            check_shape(pivoting, shape, 3, queue);
    });
}

BOOST_AUTO_TEST_CASE(awkward_members_among_healthy_ones) {
    for_each_way([&] {
        for (const Shape& shape : {Shape{4, 2}, Shape{5, 9}, Shape{up_to(90, 19), up_to(40, 7)}})
            check_awkward(shape, queue);
    });
    const tuning::Force a_block(geqp3::entries, "16");
    check_awkward({200, 4}, queue);
}

BOOST_AUTO_TEST_CASE(each_way_beneath_the_triangle) {
    const tuning::Force way(geqp3::variant, "triangle");
    for_panel_and_blocked([&] {
        check_shape(pivoting, {up_to(150, 40), up_to(50, 19)}, 2, queue);
        check_shape(strided_pivoting, {9, 4}, 3, queue);
        check_awkward({21, 10}, queue);
    });
}

BOOST_AUTO_TEST_CASE(the_triangle_keeps_the_rules_of_a_call,
                     *only_on({"cuda", "emulated"}) * unsanitized()) {
    const tuning::Force way(geqp3::variant, "triangle");
    const Shape shape{12, 5};
    contract::check_only_enqueues(pivoting, shape, queue);
    if (backend_is("cuda")) return contract::check_graph(pivoting, shape, queue);
    contract::check_failing_allocations(pivoting, shape, *this);
}

/// One block takes each tall matrix, and several each wide one.
BOOST_AUTO_TEST_CASE(beyond_shared_memory) {
    const LeastSharedMemory limit;
    const tuning::Force way(geqp3::variant, "columns");
    check_shape(pivoting, {LeastSharedMemory::too_many(3), 3}, up_to(2, 1), queue);
    const int m = up_to(40, 5);
    const Shape wide{m, LeastSharedMemory::too_many(m + 3)};
    check_shape(pivoting, wide, 2, queue);
}

/// Blocks that wait for each other must all fit the queue's share of the device.
BOOST_AUTO_TEST_CASE(several_blocks_in_a_green_context, *only_on({"cuda"}) * unsanitized()) {
    gpu::with_green_queue([](magma_queue_t green) {
        check_shape(pivoting, {8, LeastSharedMemory::too_many(8)}, 2, green);
    });
}

/// Each team takes one member after another in the same memory.
BOOST_AUTO_TEST_CASE(more_members_than_multiprocessors, *unsanitized()) {
    const LeastSharedMemory limit;
    const tuning::Force way(geqp3::variant, "columns");
    const int count = std::max(device_info(0).multiprocessors, 7) + 1;
    contract::check_huge_batch(pivoting, {LeastSharedMemory::too_many(2), 2}, count, queue);
}

BOOST_AUTO_TEST_CASE(empty_shapes) {
    for (const Routine& routine : {pivoting, strided_pivoting}) {
        for (const Shape& shape : {Shape{0, 5}, Shape{6, 0}, Shape{0, 0}}) {
            const std::vector problems(3, problem_of(Entries(shape.m, shape.n)));
            for (const Member& output : run(routine, shape, problems, queue)) {
                BOOST_TEST(output.pivots.entries == in_order(shape.n));
                BOOST_TEST(output.info == 0);
            }
            BOOST_TEST(tephra_zgeqp3_batched(shape.m, shape.n, nullptr, 6, nullptr, nullptr,
                                             nullptr, 3, queue) == 0);
        }
    }
}

BOOST_AUTO_TEST_CASE(large, *only_on({"cuda"}) * unsanitized()) {
    Random random(2);
    for (const Shape& shape :
         {Shape{100'000, 8}, Shape{20'000, 16}, Shape{1025, 130}, Shape{16, 20'000}})
        check_shape(pivoting, shape, 1, queue);
    const Entries A = of_rank(700, 600, 60, random);
    verify_pivoted({700, 600}, problem_of(A), factors_of(A, queue));
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
