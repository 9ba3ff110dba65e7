// One update: every way, and sums that are long.

namespace tephra::z::testing {
namespace {

/// With small whole numbers no sum rounds, so a column that is lost or counted twice shows, however
/// many there are.
void check_exactly(Options options, int n, int k, magma_queue_t queue) {
    Random random(n + k);
    const auto whole = [&](int, int) {
        const auto bits = static_cast<int>(random() % 25);
        const int re = bits % 5 - 2;
        const int im = bits / 5 - 2;
        return make_scalar<Scalar>(static_cast<Real>(re), static_cast<Real>(im));
    };
    options.alpha = -2;
    options.beta = 3;
    const Dense<Scalar> C = hermitian(MagmaLower, Dense<Scalar>::tabulate(n, n, whole));
    const Dense<Scalar> X = Dense<Scalar>::tabulate(n, k, whole);
    Dense<Scalar> expected(n, n);
    for (int l = 0; l < k; ++l) {
        for (int j = 0; j < n; ++j) {
            for (int i = j; i < n; ++i) expected(i, j) += X(i, l) * conj(X(j, l));
        }
    }
    for (std::size_t at = 0; at < C.entries.size(); ++at)
        expected.entries[at] = options.alpha * expected.entries[at] + options.beta * C.entries[at];

    const Member output =
        run(magma_single(options), {n, n, k}, {problem_of(triangle(options.uplo, C), X)}, queue)[0];
    BOOST_TEST(same_values(hermitian(options.uplo, output.A), hermitian(MagmaLower, expected)),
               n << " x " << k << ", " << options);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(herk_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(magma_single())
TEPHRA_CONTRACT_CASE(magma_single(usual_options[1]), every_variant_at_every_small_order)
TEPHRA_CONTRACT_CASE(magma_single(usual_options[2]), both_sides_of_each_boundary)
TEPHRA_CONTRACT_CASE(magma_single(usual_options[3]), both_sides_of_large_boundaries,
                     *only_on({"cuda"}) * unsanitized())
TEPHRA_CONTRACT_CASE(magma_single(), random_shapes)
TEPHRA_CONTRACT_CASE(magma_single(), eight_threads_at_once)

BOOST_AUTO_TEST_CASE(offsets_past_two_billion,
                     *exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30)) {
    for (const std::string_view way : {"skinny", "gemm"}) {
        const tuning::Force force(herk::variant, way);
        const tuning::Force small_triangles(herk::triangle, "64");
        contract::offsets_past_two_billion(magma_single(usual_options[0]), *this);
        contract::offsets_past_two_billion(magma_single(usual_options[1]), *this);
    }
}

BOOST_AUTO_TEST_CASE(an_update_worked_by_hand) {
    const Scalar nan = MAGMA_Z_MAKE(Limits::quiet_NaN(), Limits::quiet_NaN());
    const Member problem =
        problem_of({2, 2, nan}, {2, 1, {MAGMA_Z_MAKE(1, 1), MAGMA_Z_MAKE(2, 0)}});
    for_each_variant({&herk::variant}, [&] {
        const Dense<Scalar> C =
            run(magma_single({.alpha = 1, .beta = 0}), {2, 2, 1}, {problem}, queue)[0].A;
        BOOST_TEST((C(0, 0) == MAGMA_Z_MAKE(is_complex<Scalar> ? 2 : 1, 0)));
        BOOST_TEST((C(1, 0) == MAGMA_Z_MAKE(2, -2)));
        BOOST_TEST((C(1, 1) == MAGMA_Z_MAKE(4, 0)));
        BOOST_TEST(std::isnan(real(C(0, 1))));
    });
}

BOOST_AUTO_TEST_CASE(special_values) {
    const tuning::Force small_triangles(herk::triangle, "64");
    for_each_variant({&herk::variant}, [&] {
        for (const int n : {5, 70}) check_special_values(magma_single, n, queue);
    });
}

BOOST_AUTO_TEST_CASE(a_nan_stays_in_its_own_row_and_column) {
    Random random(1);
    for_each_variant({&herk::variant}, [&] {
        for (const int n : {3, 11}) {
            Member problem = random_problems(magma_single(), {n, n, 300}, 1, random)[0];
            problem.B(0, 299) = MAGMA_Z_MAKE(Limits::quiet_NaN(), 0);
            const Dense<Scalar> C = run(magma_single(), {n, n, 300}, {problem}, queue)[0].A;
            for (int j = 0; j < n; ++j) BOOST_TEST(std::isnan(real(C(n - 1, j))) == (j == 0));
        }
    });
}

BOOST_AUTO_TEST_CASE(shares_of_many_columns) {
    const tuning::Force squares(herk::variant, "squares");
    for (const Options& options : usual_options) {
        for_each_variant({&herk::square},
                         [&] { check_exactly(options, 9, up_to(30'011, 811), queue); });
    }
    check_exactly(usual_options[3], up_to(100, 40), up_to(9001, 530), queue);
}

BOOST_AUTO_TEST_CASE(a_deep_update_goes_to_the_vendor) {
    Random random(4);
    for (const int k : {1023, 1024}) {
        const Shape shape{9, 9, k};
        const std::vector<Member> problem = random_problems(magma_single(), shape, 1, random);
        const auto by = [&](std::string_view way, std::string_view depth) {
            const tuning::Force force_way(herk::variant, way);
            const tuning::Force force_depth(herk::depth, depth);
            return run(magma_single(), shape, problem, queue)[0];
        };
        BOOST_TEST(identical(by("squares", "1024"), by(k < 1024 ? "squares" : "vendor", "0")));
    }
}

BOOST_AUTO_TEST_CASE(gemm_below_the_diagonal) {
    const tuning::Force gemm(herk::variant, "gemm");
    const tuning::Force small_triangles(herk::triangle, "64");
    for (const Options& options : usual_options) check_exactly(options, 331, 9, queue);
}

BOOST_AUTO_TEST_CASE(a_graph_does_without_cublas, *only_on({"cuda"})) {
    const tuning::Force gemm(herk::variant, "gemm");
    contract::check_graph(magma_single(), {200, 200, 600}, queue);
}

BOOST_AUTO_TEST_CASE(transposes) {
    Random random(2);
    const DeviceArray<Scalar> room(16);
    const auto expect = [&](int code, magma_trans_t trans, int ldda) {
        magma_zherk(MagmaLower, trans, 2, 3, 1, room.data(), ldda, 0, room.data() + 9, 2, queue);
        errors.expect(code);
    };
    expect(-2, static_cast<magma_trans_t>(MagmaUpper), 3);
    expect(-7, MagmaConjTrans, 2);
    if constexpr (is_complex<Scalar>) {
        expect(-2, MagmaTrans, 3);
    } else {
        check_random(magma_single({.trans = MagmaTrans}), {5, 5, 9}, 1, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(the_other_name) {
    Random random(3);
    contract::each_bad_argument(magmablas_single(), *this);
    check_random(magmablas_single(usual_options[1]), {40, 40, 9}, 1, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

struct AlwaysSkinny : Fixture {
    tuning::Force skinny{herk::variant, "skinny"};
};

BOOST_FIXTURE_TEST_SUITE(herk_small_reduce_$precision$, AlwaysSkinny)
TEPHRA_CONTRACT_CALLS(small_reduce())

BOOST_AUTO_TEST_CASE(every_order_with_a_few_slices) {
    const tuning::Force narrow(herk::blocks, "6");
    for (int n = 1; n <= 32; ++n) {
        const int k = static_cast<int>(20'000 / sizeof(Scalar)) / n + n;
        check_exactly(usual_options[n % 2 == 0 ? 0 : 2], n, k, queue);
        check_exactly(usual_options[n % 2 * 2 + 1], n, k, queue);
    }
}

BOOST_AUTO_TEST_CASE(many_blocks) {
    for (const int n : {1, 3, 8, 11, 27, 32}) {
        const int k = up_to(1'500'007, static_cast<int>(180'000 / sizeof(Scalar))) / (n + n % 2);
        check_exactly(usual_options[n % 4], n, k, queue);
    }
}

BOOST_AUTO_TEST_CASE(the_hint_changes_no_bit) {
    Random random(1);
    const Shape shape{6, 6, up_to(100'003, 4001)};
    const std::vector<Member> problem = random_problems(small_reduce(), shape, 1, random);
    const Member first = run(small_reduce(), shape, problem, queue)[0];
    small_reduce().verify(shape, problem[0], first);
    for (const int hint : {0, INT_MAX})
        BOOST_TEST(identical(run(small_reduce({}, hint), shape, problem, queue)[0], first));
}

BOOST_AUTO_TEST_CASE(shares_in_a_graph, *only_on({"cuda"})) {
    contract::check_graph(small_reduce(), {11, 11, 20'000}, queue);
}

BOOST_AUTO_TEST_CASE(shares_with_no_memory, *only_on({"emulated"})) {
    const tuning::Force narrow(herk::blocks, "6");
    contract::check_failing_allocations(small_reduce(), {8, 8, 1600}, *this);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
