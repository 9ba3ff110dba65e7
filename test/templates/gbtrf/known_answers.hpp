// Cases worked by hand, and agreement between routines.

namespace tephra::z::testing {
namespace {

/// A small matrix in the middle of an identity of order n, stored with these widths.
BandMatrix embedded(const Dense<Scalar>& small, int n, Bandwidths widths) {
    const int corner = (n - small.rows) / 2;
    return BandMatrix::tabulate(n, n, widths, not_a_number, not_a_number, [&](int i, int j) {
        const bool inside = std::min(i, j) >= corner && std::max(i, j) < corner + small.rows;
        return inside ? small(i - corner, j - corner) : make_scalar<Scalar>(i == j ? 1 : 0);
    });
}

/// Calls check(n, widths, corner) for orders and widths that reach each kernel.
void for_each_embedding(int order, const std::function<void(int, Bandwidths, int)>& check) {
    for_each_variant({&gbtrf::variant}, [&] {
        for (const auto& [n, extra] : {std::pair{order, 0}, {33, 0}, {33, 5}, {64, 30}})
            check(n, {std::max(order / 2 - 1, 1) + extra, 1 + extra}, (n - order) / 2);
    });
}

Dense<Scalar> in_zeros(int n, int corner, std::vector<Real> entries) {
    return Dense<Scalar>::tabulate(n, 1, [&](int i, int) {
        const bool inside = i >= corner && i - corner < std::ssize(entries);
        return make_scalar<Scalar>(inside ? entries[i - corner] : 0);
    });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gbtrf_answers_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(a_zero_diagonal) {
    const auto small =
        Dense<Scalar>::from_rows({{0, 1, 0, 0}, {1, 0, 1, 0}, {0, 1, 0, 1}, {0, 0, 1, 0}});
    for_each_embedding(4, [&](int n, Bandwidths widths, int corner) {
        const BandProblem problem{embedded(small, n, widths), in_zeros(n, corner, {2, 4, 6, 3})};
        const Dense<Scalar> x = in_zeros(n, corner, {1, 2, 3, 4});
        const Member output = run_bands(BandCall::gbsv, {problem}, queue)[0];
        for (int k = 0; k < 4; ++k)
            BOOST_TEST(output.pivots(corner + k, 0) == corner + (k | 1) + 1);
        BOOST_TEST(same_values(output.B, x));
        BOOST_TEST(same_values(run_bands(BandCall::gbtrs, {problem}, queue, MagmaTrans)[0].B, x));
        BOOST_TEST(run_bands(BandCall::unpivoted, {{problem.A}}, queue)[0].info == corner + 1);
    });
}

BOOST_AUTO_TEST_CASE(ties_nans_and_subnormal_pivots) {
    constexpr double tiny = std::numeric_limits<Real>::min() / 16;
    constexpr double above_one = 1 + std::numeric_limits<Real>::epsilon();
    struct Case {
        double diagonal, below;
        bool swaps;
    };
    for_each_embedding(2, [&](int n, Bandwidths widths, int corner) {
        for (const auto [diagonal, below, swaps] : {Case{1, -1, false},
                                                    {1, above_one, true},
                                                    {NAN, 5, false},
                                                    {1, NAN, false},
                                                    {tiny, tiny / 2, false}}) {
            const auto small = Dense<Scalar>::from_rows({{diagonal, 0}, {below, 1}});
            const Member output =
                run_bands(BandCall::gbtrf, {{embedded(small, n, widths)}}, queue)[0];
            BOOST_TEST(output.pivots(corner, 0) == corner + (swaps ? 2 : 1));
            BOOST_TEST(pivots_in_band(output.pivots.entries, n, widths.kl));
            if (diagonal != tiny) continue;
            const BandMatrix LU{n, widths, output.A};
            BOOST_TEST((LU(corner + 1, corner) == make_scalar<Scalar>(0.5)));
            BOOST_TEST(output.info == 0);
        }
    });
}

BOOST_AUTO_TEST_CASE(an_infinite_pivot_and_equal_rows) {
    using Small = Dense<Scalar>;
    for_each_embedding(2, [&](int n, Bandwidths widths, int corner) {
        const auto check = [&](const Small& A, Real multiplier, Real last) {
            for (const BandCall call : {BandCall::gbtrf, BandCall::unpivoted}) {
                const Member output = run_bands(call, {{embedded(A, n, widths)}}, queue)[0];
                const BandMatrix LU{n, widths, output.A};
                BOOST_TEST((LU(corner + 1, corner) == make_scalar<Scalar>(multiplier)));
                BOOST_TEST((LU(corner + 1, corner + 1) == make_scalar<Scalar>(last)));
                BOOST_TEST(output.info == (last == 0 ? corner + 2 : 0));
            }
        };
        check(Small::from_rows({{INFINITY, 1}, {1, 2}}), 0, 2);
        check(Small::from_rows({{49, 7}, {49, 7}}), 1, 0);
        check(Small::from_rows({{5, 7}, {5, 7}}), 1, 0);
    });
}

BOOST_AUTO_TEST_CASE(equal_rows_are_singular) {
    Random random(3);
    const auto check = [&] {
        for (const int n : {5, 13, 21, 32}) {
            std::vector<BandProblem> problems;
            for (int b = 0; b < up_to(12, 3); ++b) {
                BandMatrix A = random_band(BandCall::gbtrf, n, n, {n - 1, n - 1}, random);
                for (int j = 0; j < n; ++j) A(n - 1, j) = A(b % (n - 1), j);
                problems.push_back({A});
            }
            const std::vector<Member> outputs = run_bands(BandCall::gbtrf, problems, queue);
            BOOST_TEST(std::ranges::count(outputs, 0, &Member::info) == 0, "order " << n);
        }
    };
    for_each_variant({&gbtrf::variant}, check, {"panels"});
}

BOOST_AUTO_TEST_CASE(no_pivoting_leaves_no_fill_even_after_an_overflow) {
    constexpr double huge = std::numeric_limits<Real>::max() / 4;
    const auto small = Dense<Scalar>::from_rows({{1 / huge, 1}, {huge, 1}});
    for_each_embedding(2, [&](int n, Bandwidths widths, int /*corner*/) {
        const Member output =
            run_bands(BandCall::unpivoted, {{embedded(small, n, widths)}}, queue)[0];
        BOOST_TEST(has_no_fill({n, widths, output.A}));
    });
}

BOOST_AUTO_TEST_CASE(lapacks_solve_takes_the_factors) {
    Random random(1);
    for (const BandCall call : {BandCall::gbtrf, BandCall::unpivoted}) {
        for (const Bandwidths widths : {Bandwidths{1, 1}, {9, 4}, {26, 31}}) {
            const int n = 70;
            const int one = 1;
            const BandMatrix A = random_band(call, n, n, widths, random);
            const auto b = Dense<Scalar>::random(n, 1, random);
            const Member factors = run_bands(call, {{A}}, queue)[0];
            Dense<Scalar> x = b;
            int info = -1;
            lapackf77_zgbtrs("N", &n, &widths.kl, &widths.ku, &one, factors.A.entries.data(),
                             &factors.A.rows, factors.pivots.entries.data(), x.entries.data(), &n,
                             &info);
            BOOST_TEST(solve_ratio(MagmaNoTrans, A, b, x) < ratio_limit);
        }
    }
}

/// One right-hand side rides with the factorisation, and two do not.
BOOST_AUTO_TEST_CASE(a_fused_rhs_gets_the_same_bits_and_a_singular_member_keeps_it) {
    Random random(2);
    const int n = 43;
    const tuning::Force window(gbtrf::variant, "window");
    for_each_variant({&gbtrf::solve_variant}, [&] {
        for (const Bandwidths widths :
             {Bandwidths{1, 1}, {3, 0}, {5, 6}, {10, 7}, {13, 13}, {15, 14}}) {
            std::vector<BandProblem> two;
            std::vector<BandProblem> one;
            for (int b = 0; b < 3; ++b) {
                BandMatrix A = random_band(BandCall::gbsv, n, n, widths, random);
                for (int i = A.top(n - 1); i < n && b == 1; ++i) A(i, n - 1) = {};
                two.push_back({A, Dense<Scalar>::random(n, 2, random)});
                one.push_back({A, Dense<Scalar>::tabulate(n, 1, two[b].B)});
            }
            const std::vector<Member> apart = run_bands(BandCall::gbsv, two, queue);
            const std::vector<Member> riding = run_bands(BandCall::gbsv, one, queue);
            for (int b = 0; b < 3; ++b) {
                BOOST_TEST(riding[b].info == (b == 1 ? n : 0));
                verify_band_system(one[b].A, one[b].B, riding[b]);
                BOOST_TEST(same_bits(riding[b].B.entries,
                                     Dense<Scalar>::tabulate(n, 1, apart[b].B).entries));
            }
        }
    });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
