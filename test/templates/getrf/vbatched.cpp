// The LU routines for batches of many sizes. They meet the contract with equal sizes, and then with
// mixed ones.

#include "generated/getrf_vbatched.hpp"

//% include "getrf/answers.hpp"
//% include "getrf/known_answers.hpp"
//% include "contract/mixed_batch.hpp"

namespace tephra::z::testing {
namespace {

/// Room for any batch of the contract's, at an odd address.
char* workspace(int& bytes) {
    bytes = 1 << 16;
    static const auto& memory = *new DeviceArray<char>(bytes + 1);
    return memory.data() + 1;
}

const Routine getrf_vbatched{
    .name = "magma_zgetrf_vbatched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::pivots,
                  Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_vbatched(a.each(0, a.m), a.each(1, a.n), a.A, a.each(2, a.lda),
                                         a.pivots, a.info, a.count, a.queue);
        },
    .verify = verify_factors,
    .geometry = {&getrf::class_variant},
    .form = Form::varied,
};

const Routine getrf_vbatched_work{
    .name = "magma_zgetrf_vbatched_max_nocheck_work",
    .signature = {Argument::m, Argument::n, Argument::other, Argument::other, Argument::other,
                  Argument::other, Argument::A, Argument::lda, Argument::pivots, Argument::info,
                  Argument::other, Argument::other, Argument::count},
    .call =
        [](const Arguments& a) {
            int bytes = 0;
            char* work = workspace(bytes);
            const int m = std::max(a.m, 0);
            const int n = std::max(a.n, 0);
            return magma_zgetrf_vbatched_max_nocheck_work(
                a.each(0, a.m), a.each(1, a.n), m, n, std::min(m, n), m * n, a.A, a.each(2, a.lda),
                a.pivots, a.info, work, &bytes, a.count, a.queue);
        },
    .verify = verify_factors,
    .form = Form::varied,
};

const Routine getrf_nopiv_vbatched{
    .name = "magma_zgetrf_nopiv_vbatched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::info,
                  Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_nopiv_vbatched(a.each(0, a.m), a.each(1, a.n), a.A,
                                               a.each(2, a.lda), a.info, a.count, a.queue);
        },
    .verify = verify_nopiv_factors,
    .tame = make_safe_without_pivoting,
    .form = Form::varied,
};

const Routine getrf_nopiv_expert_vbatched{
    .name = "magma_zgetrf_nopiv_expert_vbatched",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::other,
                  Argument::other, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return magma_zgetrf_nopiv_expert_vbatched(a.each(0, a.m), a.each(1, a.n), a.A,
                                                      a.each(2, a.lda), nullptr, 0, a.info, a.count,
                                                      a.queue);
        },
    .verify = verify_nopiv_factors,
    .tame = make_safe_without_pivoting,
    .form = Form::varied,
};

const Routine getrs_vbatched{
    .name = "tephra_zgetrs_vbatched",
    .signature = {Argument::trans, Argument::n, Argument::nrhs, Argument::A, Argument::lda,
                  Argument::pivots, Argument::B, Argument::ldb, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zgetrs_vbatched(a.trans, a.each(0, a.n), a.each(1, a.nrhs), a.A,
                                          a.each(2, a.lda), a.pivots, a.B, a.each(3, a.ldb), a.info,
                                          a.count, a.queue);
        },
    .verify =
        [](const Shape& shape, const Member& problem, const Member& output) {
            BOOST_TEST(output.info == 0);
            verify_solve(shape, problem, output);
        },
    .prepare = take_lapacks_factors,
    .geometry = {&getrf::solve_warps},
    .form = Form::varied,
};

int factor(const MixedBatch& batch) {
    return magma_zgetrf_vbatched(batch.m.data(), batch.n.data(), batch.A.data(), batch.ld.data(),
                                 batch.pivots.data(), batch.info.data(), batch.count, batch.queue);
}

int factor_nopiv(const MixedBatch& batch, Real* tolerances = nullptr, Real eps = 0) {
    return magma_zgetrf_nopiv_expert_vbatched(batch.m.data(), batch.n.data(), batch.A.data(),
                                              batch.ld.data(), tolerances, eps, batch.info.data(),
                                              batch.count, batch.queue);
}

int solve(const MixedBatch& batch, magma_trans_t trans) {
    return tephra_zgetrs_vbatched(trans, batch.n.data(), batch.nrhs.data(), batch.A.data(),
                                  batch.ld.data(), batch.pivots.data(), batch.B.data(),
                                  batch.ldb.data(), batch.info.data(), batch.count, batch.queue);
}

/// With pivoting and without.
void check_mixed(const std::vector<Shape>& shapes, Random& random, magma_queue_t queue) {
    const MixedBatch pivoted(getrf_vbatched, shapes, random, queue);
    BOOST_TEST(factor(pivoted) == MAGMA_SUCCESS);
    pivoted.verify();
    const MixedBatch unpivoted(getrf_nopiv_vbatched, shapes, random, queue);
    BOOST_TEST(factor_nopiv(unpivoted) == MAGMA_SUCCESS);
    unpivoted.verify();
}

void check_many_small(int count, magma_queue_t queue) {
    Random random(2);
    std::vector<Shape> shapes(count);
    for (Shape& shape : shapes) shape.m = shape.n = uniform(random, 0, 6);
    check_mixed(shapes, random, queue);
}

/// Runs `check` with each way forced, and with panels so narrow that small matrices have several.
void with_each_way(const std::function<void()>& check) {
    const tuning::Force narrow(getrf::stride, "32");
    const tuning::Force late(getrf::task_finish, "32");
    for_each_variant({&getrf::class_variant}, check);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getrf_vbatched_$precision$, Fixture)
TEPHRA_CONTRACT(getrf_vbatched)

BOOST_AUTO_TEST_CASE(known_factors) {
    check_known_factors(getrf_vbatched, queue);
    with_each_way([&] { check_equal_rows(getrf_vbatched, queue); });
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrs_vbatched_$precision$, Fixture)
TEPHRA_CONTRACT(getrs_vbatched)

BOOST_AUTO_TEST_CASE(mixed_sizes) {
    Random random(1);
    for_each_variant({&getrf::triangle_width}, [&] {
        const auto trans = nth_transpose(getrf::triangle_width.choice(0, 1));
        std::vector<Shape> shapes{{0, 0, 2, trans}, {5, 5, 0, trans}, {140, 140, 1, trans}};
        for (int n = 1; n < 90; n += 11) shapes.push_back({n, n, 1 + n % 2 * n / 3, trans});
        const MixedBatch batch(getrs_vbatched, shapes, random, queue);
        BOOST_TEST(solve(batch, trans) == MAGMA_SUCCESS);
        batch.verify();
    });
}

BOOST_AUTO_TEST_CASE(bad_pivots_of_a_solve_in_place) {
    const tuning::Force small(getrf::triangle_width, "8");
    contract::check_bad_pivots(getrs_vbatched, {20, 20, 2, MagmaTrans}, *this);
}

BOOST_AUTO_TEST_CASE(more_rows_than_a_solve_holds, *only_on({"cuda"}) * unsanitized()) {
    Random random(2);
    check_random(getrs_vbatched, {2100, 2100, 2, MagmaConjTrans}, 1, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrf_vbatched_work_$precision$, Fixture)
BOOST_AUTO_TEST_CASE(the_workspace) {
    int bytes = -1;
    BOOST_TEST(magma_zgetrf_vbatched_max_nocheck_work(nullptr, nullptr, 9, 7, 7, 63, nullptr,
                                                      nullptr, nullptr, nullptr, nullptr, &bytes, 4,
                                                      queue) == 0);
    BOOST_TEST_REQUIRE(bytes > 0);
    const DeviceArray<char> exact(bytes);
    Random random(1);
    const MixedBatch batch(getrf_vbatched, {{9, 7}, {10, 2}, {3, 8}, {4, 4}}, random, queue);
    const auto call = [&](void* work, int* lwork, int most_m = 9) {
        return magma_zgetrf_vbatched_max_nocheck_work(
            batch.m.data(), batch.n.data(), most_m, 7, 7, 63, batch.A.data(), batch.ld.data(),
            batch.pivots.data(), batch.info.data(), work, lwork, batch.count, queue);
    };
    const auto expect_refusal = [&](int returned, int code) {
        BOOST_TEST(returned == code);
        errors.expect(code);
        batch.verify({code, code, code, code});
    };
    int too_few = bytes - 1;
    expect_refusal(call(exact.data(), &bytes, -1), -3);
    expect_refusal(call(nullptr, &bytes), -11);
    expect_refusal(call(exact.data(), &too_few), -12);
    expect_refusal(call(exact.data(), nullptr), -12);
    BOOST_TEST(call(exact.data(), &bytes) == MAGMA_SUCCESS);
    batch.verify({0, -3, -4, 0});
    workspace(bytes);  // so that no later case allocates it in a capture
}

TEPHRA_CONTRACT_CALLS(getrf_vbatched_work)
BOOST_AUTO_TEST_SUITE_END()

//% for routine in ["getrf_nopiv_vbatched", "getrf_nopiv_expert_vbatched"]
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS($routine$)
//% if "expert" not in routine
TEPHRA_CONTRACT_CASE($routine$, hard_matrices_among_healthy_ones)
//% else

BOOST_AUTO_TEST_CASE(small_pivots_are_raised) {
    struct Case {
        Scalar pivot;
        Real tolerance;
        Scalar raised;
    };
    const auto real_case = [](Real pivot, Real tolerance, Real raised) {
        return Case{make_scalar<Scalar>(pivot), tolerance, make_scalar<Scalar>(raised)};
    };
    std::vector<Case> cases{real_case(0, 0.5, 0.5), real_case(-0.125, 0.25, -0.25),
                            real_case(0.375, 0.25, 0.375), real_case(0, 0, 0)};
    //% if complex
    cases.push_back({MAGMA_Z_MAKE(0, -0.125), 0.5, MAGMA_Z_MAKE(0, -0.5)});
    cases.push_back({MAGMA_Z_MAKE(0.375, 0.5), 0.625, MAGMA_Z_MAKE(0.375, 0.5)});
    //% endif
    // An identity but for the pivot, and for the entry below it in the last row.
    const auto matrix = [](int n, int at, Scalar pivot, Scalar below) {
        Exact A = embedded(Exact(1, 1, pivot), n, at);
        A(n - 1, at) = below;
        return A;
    };
    std::vector<Member> problems;
    std::vector<Member> answers;
    std::vector<Real> tolerances;
    for (const auto& [n, at] : {std::pair{3, 1}, {20, 4}, {35, 1}, {35, 20}, {60, 41}}) {
        for (const auto& [pivot, tolerance, raised] : cases) {
            const bool singular = raised == Scalar{};
            problems.push_back(problem_of(matrix(n, at, pivot, raised * Real(2))));
            answers.push_back(
                problem_of(matrix(n, at, raised, make_scalar<Scalar>(singular ? 0 : 2))));
            const int replaced = raised != pivot ? 1 : 0;
            answers.back().info = singular ? at + 1 : replaced;
            tolerances.push_back(tolerance);
        }
    }
    const auto close = [](Scalar x, Scalar y) {
        return abs1(x - y) <= 4 * Limits::epsilon() * abs1(y);
    };
    const DeviceArray<Real> dtol(tolerances, queue);
    with_each_way([&] {
        const MixedBatch batch($routine$, problems, queue);
        BOOST_TEST(factor_nopiv(batch, dtol.data(), -1) == MAGMA_SUCCESS);
        const std::vector<Member> outputs = batch.download();
        for (std::size_t b = 0; b < outputs.size(); ++b) {
            BOOST_TEST(std::ranges::equal(outputs[b].A.entries, answers[b].A.entries, close),
                       "member " << b);
            BOOST_TEST(outputs[b].info == answers[b].info);
        }
    });

    const MixedBatch common($routine$, {problems[0]}, queue);
    BOOST_TEST(factor_nopiv(common, nullptr, tolerances[0]) == MAGMA_SUCCESS);
    BOOST_TEST(same_values(common.download()[0].A, answers[0].A));
}

BOOST_AUTO_TEST_CASE(info_counts_the_raised_pivots) {
    std::vector<Member> problems{problem_of(Exact::from_rows({{0, 1}, {1, 0}}))};
    std::vector<int> expected{1};
    // Every third pivot is too small, and every third is the tolerance itself.
    constexpr Real eps = 0x1p-26;
    for (const auto& [m, n] : {std::pair{7, 7}, {32, 32}, {38, 38}, {100, 100}, {2100, 10}}) {
        problems.push_back(problem_of(Exact::tabulate(m, n, [&](int i, int j) {
            return make_scalar<Scalar>(i == j ? static_cast<Real>(i % 3) * eps : 0);
        })));
        expected.push_back((n + 2) / 3);
    }
    with_each_way([&] {
        const MixedBatch batch($routine$, problems, queue);
        BOOST_TEST(factor_nopiv(batch, nullptr, eps) == MAGMA_SUCCESS);
        BOOST_TEST(batch.info.download(queue) == expected, boost::test_tools::per_element());
    });
}

BOOST_AUTO_TEST_CASE(bad_tolerances) {
    Random random(1);
    const MixedBatch batch($routine$, {{4, 4}, {5, 5}, {6, 6}}, random, queue);
    BOOST_TEST(factor_nopiv(batch, nullptr, -1) == -6);
    errors.expect(-6, "eps");
    batch.verify({-6, -6, -6});
    const DeviceArray<Real> dtol({-1, 0, Limits::quiet_NaN()}, queue);
    BOOST_TEST(factor_nopiv(batch, dtol.data()) == MAGMA_SUCCESS);
    batch.verify({-5, 0, -5});
}
//% endif
BOOST_AUTO_TEST_SUITE_END()

//% endfor
BOOST_FIXTURE_TEST_SUITE(getrf_mixed_sizes_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(every_way_with_every_kind_of_shape) {
    Random random(1);
    with_each_way([&] {
        std::vector<Shape> shapes{{0, 0}, {0, 7}, {7, 0}, {1, 90}, {90, 1}, {75, 75}};
        for (int n = uniform(random, 1, 3); n < 42; n += 3) shapes.push_back({n, n});
        for (int b = 0; b < 6; ++b)
            shapes.push_back({uniform(random, 1, 70), uniform(random, 1, 70)});
        std::ranges::shuffle(shapes, random);
        check_mixed(shapes, random, queue);
    });
}

BOOST_AUTO_TEST_CASE(more_members_than_one_block_sorts) {
    check_many_small(1100, queue);
}

/// Each member is staged by calls of its own, which wait long for a GPU that is shared.
BOOST_AUTO_TEST_CASE(so_many_that_small_classes_go_first,
                     *only_on({"cuda"}) * exclusive() * unsanitized()) {
    check_many_small(8300, queue);
}

BOOST_AUTO_TEST_CASE(every_geometry_of_jobs) {
    Random random(3);
    const tuning::Force jobs(getrf::class_variant, "right_looking");
    const tuning::Force narrow(getrf::stride, "32");
    const tuning::Force late(getrf::task_finish, "32");
    for_each_variant(
        {&getrf::task_blocks, &getrf::task_width, &getrf::task_cache, &getrf::task_finish}, [&] {
            const MixedBatch batch(getrf_vbatched, {{37, 180}, {105, 75}}, random, queue);
            BOOST_TEST(factor(batch) == MAGMA_SUCCESS);
            batch.verify();
        });
    contract::check_hard_batch(getrf_vbatched, {45, 70}, random, queue);
}

BOOST_AUTO_TEST_CASE(slabs_that_leave_room_for_the_cache) {
    Random random(9);
    const tuning::Force slabs(getrf::class_variant, "left_looking");
    const tuning::Force crowded(getrf::blocks, "12");
    const tuning::Force cache(getrf::task_cache, "64");
    check_mixed({{50, 47}, {100, 30}}, random, queue);
}

BOOST_AUTO_TEST_CASE(taller_than_a_block_holds) {
    Random random(4);
    const tuning::Force small_blocks(getrf::task_blocks, "4");
    check_mixed({{530, 43}, {520, 3}, {3, 600}, {8000, 34}, {40, 300}, {300, 41}}, random, queue);
}

BOOST_AUTO_TEST_CASE(many_large_members, *only_on({"cuda"}) * unsanitized()) {
    Random random(5);
    std::vector<Shape> shapes{{2500, 300}, {200, 1700}, {1100, 1100}};
    for (int b = 0; b < 40; ++b)
        shapes.push_back({uniform(random, 321, 600), uniform(random, 321, 600)});
    check_mixed(shapes, random, queue);
}

BOOST_AUTO_TEST_CASE(the_same_bits_among_any_neighbours) {
    Random random(6);
    const MixedBatch all(getrf_vbatched, {{9, 9}, {34, 34}, {50, 43}, {55, 55}, {11, 11}, {49, 49}},
                         random, queue);
    BOOST_TEST(factor(all) == MAGMA_SUCCESS);
    const std::vector<Member> outputs = all.download();
    for (int b = 0; b < all.count; ++b) {
        const MixedBatch alone(getrf_vbatched, {all.problems[b]}, queue);
        BOOST_TEST(factor(alone) == MAGMA_SUCCESS);
        BOOST_TEST(identical(alone.download()[0], outputs[b]));
    }
}

BOOST_AUTO_TEST_CASE(bad_entries_among_good_ones) {
    Random random(7);
    const auto set = [&]<class T>(const DeviceArray<T>& array, int b,
                                  std::type_identity_t<T> value) {
        magma_setvector(1, sizeof(T), &value, 1, array.data() + b, 1, queue);
    };
    const MixedBatch batch(getrf_vbatched, std::vector<Shape>(7, {6, 6}), random, queue);
    set(batch.m, 0, -1);
    set(batch.n, 1, INT_MIN);
    set(batch.A, 3, nullptr);
    set(batch.ld, 4, 5);
    set(batch.pivots, 5, nullptr);
    BOOST_TEST(factor(batch) == MAGMA_SUCCESS);
    batch.verify({-1, -2, 0, -3, -4, -5, 0});

    const MixedBatch systems(getrs_vbatched, std::vector<Shape>(5, {6, 6, 2}), random, queue);
    set(systems.A, 0, nullptr);
    set(systems.pivots, 1, nullptr);
    set(systems.B, 3, nullptr);
    set(systems.ldb, 4, 5);
    BOOST_TEST(solve(systems, MagmaNoTrans) == MAGMA_SUCCESS);
    systems.verify({-4, -6, 0, -7, -8});
}

BOOST_AUTO_TEST_CASE(a_missing_array_of_sizes) {
    Random random(8);
    const MixedBatch batch(getrf_vbatched, {{6, 6}}, random, queue);
    for (const int position : {1, 2, 4}) {
        const auto unless = [&](int own, const DeviceArray<int>& array) {
            return own == position ? nullptr : array.data();
        };
        BOOST_TEST(magma_zgetrf_vbatched(unless(1, batch.m), unless(2, batch.n), batch.A.data(),
                                         unless(4, batch.ld), batch.pivots.data(),
                                         batch.info.data(), 1, queue) == -position);
        errors.expect(-position, "is NULL");
        batch.verify({-position});
    }
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
