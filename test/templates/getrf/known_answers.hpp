// Cases in exact arithmetic, where every entry of the answer is known.

#include <numeric>

namespace tephra::z::testing {

using Exact = Dense<Scalar>;
using Limits = std::numeric_limits<Real>;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// One for each size of kernel, and several beyond the small ones.
inline std::vector<int> orders_for(const Routine& routine, int least) {
    std::vector<int> orders{least, 4, 7, 10, 16, 18, 21, 32, 33, 45, 64};
    std::erase_if(orders, [&](int n) { return n < least || n > routine.largest_order; });
    return orders;
}

/// Runs check(n) at those orders with every variant, and at order 300 with the tables' choices.
inline void at_each_order(const Routine& routine, int least,
                          const std::function<void(int)>& check) {
    const auto check_order = [&](int n) {
        BOOST_TEST_CONTEXT("order " << n) {
            check(n);
        }
    };
    const auto check_all = [&] { std::ranges::for_each(orders_for(routine, least), check_order); };
    for_each_variant_of(routine, check_all, least > 2 ? MayGiveWay{"tiny"} : MayGiveWay{});
    if (routine.largest_order >= 300) check_order(300);
}

/// The identity of order n, with `block` on its diagonal from (at, at).
inline Exact embedded(const Exact& block, int n, int at) {
    return Exact::tabulate(n, n, [&](int i, int j) {
        const bool inside = std::min(i, j) >= at && std::max(i, j) < at + block.rows;
        return inside ? block(i - at, j - at) : make_scalar<Scalar>(i == j ? 1 : 0);
    });
}

inline std::vector<int> embedded(const std::vector<int>& pivots, int n, int at) {
    std::vector<int> all(n);
    std::iota(all.begin(), all.end(), 1);
    for (std::size_t k = 0; k < pivots.size(); ++k) all[at + k] = at + pivots[k];
    return all;
}

struct KnownFactors {
    Exact A;
    Exact LU;
    std::vector<int> pivots;
    int info;
};

inline std::vector<KnownFactors> known_factors() {
    const double tiny = std::ldexp(double{Limits::min()}, -4);  // 2^-130 in single precision
    std::vector<KnownFactors> cases{
        {Exact::from_rows({{1, 2}, {2, 2}}), Exact::from_rows({{2, 2}, {0.5, 1}}), {2, 2}, 0},
        {Exact(3, 3, MAGMA_Z_ONE),
         Exact::from_rows({{1, 1, 1}, {1, 0, 0}, {1, 0, 0}}),
         {1, 2, 3},
         2},
        {Exact::from_rows({{0, 1, 1}, {0, 2, 4}, {0, 4, 4}}),
         Exact::from_rows({{0, 1, 1}, {0, 4, 4}, {0, 0.5, 2}}),
         {1, 3, 3},
         1},
        {Exact::from_rows({{tiny, 0}, {tiny / 2, 1}}),
         Exact::from_rows({{tiny, 0}, {0.5, 1}}),
         {1, 2},
         0},
        {Exact::from_rows({{infinity, 1}, {1, 2}}),
         Exact::from_rows({{infinity, 1}, {0, 2}}),
         {1, 2},
         0},
        {Exact::from_rows({{49, 7}, {49, 7}}), Exact::from_rows({{49, 7}, {1, 0}}), {1, 2}, 2},
        {Exact::from_rows({{5, 7}, {5, 7}}), Exact::from_rows({{5, 7}, {1, 0}}), {1, 2}, 2},
    };
    //% if complex
    for (const Real unit : {Real(1), 1 / moderate_limit<Real> / 10}) {
        const Scalar pivot = MAGMA_Z_MAKE(3 * unit, 3 * unit);
        cases.push_back({Exact(2, 2, {pivot, pivot, MAGMA_Z_ONE, MAGMA_Z_ONE}),
                         Exact(2, 2, {pivot, MAGMA_Z_ONE, MAGMA_Z_ONE, {}}),
                         {1, 2},
                         2});
    }
    // The pivot goes by |re| + |im|, not by modulus; and its squared modulus may overflow.
    for (const Real unit : {Real(1), std::ldexp(Real(1), Limits::max_exponent - 4)}) {
        const Scalar pivot = MAGMA_Z_MAKE(2 * unit, 2 * unit);
        cases.push_back({Exact(2, 2, {MAGMA_Z_MAKE(3 * unit, 0), pivot, MAGMA_Z_ONE, {}}),
                         Exact(2, 2, {pivot, MAGMA_Z_MAKE(0.75, -0.75), {}, MAGMA_Z_ONE}),
                         {2, 2},
                         0});
    }
    //% endif
    return cases;
}

inline void check_known_factors(const Routine& routine, magma_queue_t queue) {
    const std::vector<KnownFactors> cases = known_factors();
    at_each_order(routine, 3, [&](int n) {
        const int at = (n - 3) * 2 / 3;
        std::vector<Member> problems;
        problems.reserve(cases.size() + 1);
        for (const KnownFactors& known : cases)
            problems.push_back(problem_of(embedded(known.A, n, at)));
        problems.push_back(problem_of(Exact::tabulate(n, n, [](int i, int j) {
            return make_scalar<Scalar>(static_cast<Real>(std::min(i, j) + 1));
        })));

        const std::vector<Member> outputs = run(routine, {n, n}, problems, queue);
        for (std::size_t b = 0; b < cases.size(); ++b) {
            BOOST_TEST(same_values(outputs[b].A, embedded(cases[b].LU, n, at)), "case " << b);
            BOOST_TEST(outputs[b].pivots.entries == embedded(cases[b].pivots, n, at), "case " << b);
            BOOST_TEST(outputs[b].info == (cases[b].info == 0 ? 0 : at + cases[b].info));
        }
        BOOST_TEST(same_values(outputs.back().A, Exact(n, n, MAGMA_Z_ONE)));
        BOOST_TEST(outputs.back().pivots.entries == embedded(std::vector<int>{}, n, 0));
    });
}

/// Random matrices, in which one row repeats another.
inline void check_equal_rows(const Routine& routine, magma_queue_t queue) {
    Random random(2);
    const auto check = [&] {
        for (const int n : {2, 3, 7, 10, 16, 19, 27, 32}) {
            std::vector<Member> problems = random_problems(routine, {n, n}, up_to(24, 3), random);
            for (Member& problem : problems) {
                const int first = uniform(random, 0, n - 1);
                const int second = (first + uniform(random, 1, n - 1)) % n;
                for (int j = 0; j < n; ++j) problem.A(second, j) = problem.A(first, j);
            }
            const std::vector<Member> outputs = run(routine, {n, n}, problems, queue);
            BOOST_TEST(std::ranges::count(outputs, 0, &Member::info) == 0, "order " << n);
        }
    };
    for_each_variant_of(routine, check, {"bordered", "left_looking", "right_looking"});
}

/// Each row is one run of ones, or of minus ones. Elimination then meets only 0, 1 and -1, so it
/// is exact, nearly every pivot is a tie, and many are zero.
inline Exact interval_matrix(int n, Random& random) {
    Exact A(n, n);
    for (int i = 0; i < n; ++i) {
        const int one_end = uniform(random, 0, n - 1);
        const int other_end = uniform(random, 0, n - 1);
        const Scalar sign = uniform(random, 0, 1) == 0 ? MAGMA_Z_ONE : MAGMA_Z_NEG_ONE;
        for (int j = std::min(one_end, other_end); j <= std::max(one_end, other_end); ++j)
            A(i, j) = sign;
    }
    return A;
}

inline void check_ties_at(const Routine& routine, int n, Random& random, magma_queue_t queue) {
    std::vector<Member> problems(1 + 64 / n);
    for (Member& problem : problems) problem = problem_of(interval_matrix(n, random));
    const std::vector<Member> outputs = run(routine, {n, n}, problems, queue);
    for (std::size_t b = 0; b < problems.size(); ++b) {
        const Member lapack = factored_by_lapack(problems[b]);
        BOOST_TEST(outputs[b].pivots.entries == lapack.pivots.entries);
        BOOST_TEST(same_values(outputs[b].A, lapack.A));
        BOOST_TEST(outputs[b].info == lapack.info);
    }
}

inline void check_ties(const Routine& routine, magma_queue_t queue) {
    Random random(1);
    at_each_order(routine, 2, [&](int n) { check_ties_at(routine, n, random, queue); });
}

inline void check_first_pivots(const Routine& routine, magma_queue_t queue) {
    const double above_one = 1 + double{Limits::epsilon()};
    const std::vector<std::pair<Exact, int>> columns{
        {Exact::from_rows({{1}, {-above_one}, {1}}), 2},
        {Exact::from_rows({{0.5}, {1}, {above_one}}), 3},
        {Exact::from_rows({{1}, {not_a_number}, {2}}), 3},
        {Exact::from_rows({{not_a_number}, {infinity}, {2}}), 1},
        {Exact::from_rows({{1}, {-infinity}, {infinity}}), 2},
    };
    at_each_order(routine, 3, [&](int n) {
        // One at a time: a neighbour's doubts would send the whole warp down the exact path.
        for (const auto& [column, winner] : columns) {
            Exact block(3, 3);
            std::ranges::copy(column.entries, block.entries.begin());
            const Member output =
                run(routine, {n, n}, {problem_of(embedded(block, n, n - 3))}, queue)[0];
            BOOST_TEST(output.pivots(n - 3, 0) == n - 3 + winner);
        }
    });
}

inline void check_finished_rows(const Routine& routine, magma_queue_t queue) {
    const Exact block = Exact::from_rows({{1, 2, 3}, {0, 1, infinity}, {0, 0, 1}});
    at_each_order(routine, 3, [&](int n) {
        const Member output = run(routine, {n, n}, {problem_of(embedded(block, n, 0))}, queue)[0];
        BOOST_TEST((output.A(0, 2) == block(0, 2)));
    });
}

inline void check_known_solutions(const Routine& routine, magma_queue_t queue) {
    const Exact A = Exact::from_rows({{2, 4, 2}, {1, 2, 3.5}, {4, 4, 2}});
    const Exact x = Exact::from_rows({{1}, {2}, {3}});
    const bool transposed = routine.takes(Argument::trans);
    const Exact b =
        transposed ? Exact::from_rows({{16}, {20}, {15}}) : Exact::from_rows({{16}, {15.5}, {18}});
    at_each_order(routine, 3, [&](int n) {
        const int at = (n - 3) * 2 / 3;
        const auto among_sevens = [&](const Exact& part) {
            return Exact::tabulate(n, 1, [&](int i, int) {
                return i >= at && i < at + 3 ? part(i - at, 0) : make_scalar<Scalar>(7);
            });
        };
        const Member output = run(routine, routine.shape(n, n, 1, MagmaTrans),
                                  {problem_of(embedded(A, n, at), among_sevens(b))}, queue)[0];
        BOOST_TEST(same_values(output.B, among_sevens(x)));

        // A solve divides: 49 times the nearest number to 1 / 49 is not 1, nor is 41 times 1 / 41.
        const Exact diagonal = Exact::from_rows({{49, 0, 0}, {0, 41, 0}, {0, 0, 47}});
        const Member whole = run(routine, routine.shape(n, n, 1),
                                 {problem_of(embedded(diagonal, n, at),
                                             among_sevens(Exact::from_rows({{49}, {82}, {141}})))},
                                 queue)[0];
        BOOST_TEST(same_values(whole.B, among_sevens(x)));
    });
}

/// Divisions whose divisor or quotient is at an end of the range.
inline void check_extreme_quotients(const Routine& routine, magma_queue_t queue) {
    const double huge = std::ldexp(1.0, Limits::max_exponent - 2);
    const double tiny = std::ldexp(double{Limits::min()}, -6);
    const Exact A = Exact::from_rows({{0.375, 0, 0}, {0, 3 * tiny, 0}, {0, 0, 3 * huge}});
    const std::array<double, 3> b{1.125 * huge, 6 * tiny, 1.5 * huge};
    const std::array<double, 3> x{3 * huge, 2, 0.5};
    at_each_order(routine, 3, [&](int n) {
        for (const int nrhs : {1, 9}) {
            const auto columns_of = [&](const std::array<double, 3>& top) {
                return Exact::tabulate(n, nrhs, [&](int i, int) {
                    return make_scalar<Scalar>(i < 3 ? static_cast<Real>(top[i]) : 1);
                });
            };
            Member problem = problem_of(embedded(A, n, 0), columns_of(b));
            problem.pivots.entries = embedded(std::vector<int>{}, n, 0);
            Routine as_given = routine;  // a diagonal matrix is its own factors
            as_given.prepare = [](Member&) {};
            const Member output = run(as_given, routine.shape(n, n, nrhs), {problem}, queue)[0];
            const Exact expected = columns_of(x);
            const auto close = [](Scalar p, Scalar q) {
                return abs1(p - q) <= 2 * Limits::epsilon() * abs1(q);
            };
            BOOST_TEST(std::ranges::equal(output.B.entries, expected.entries, close),
                       "nrhs " << nrhs);
        }
    });
}

}  // namespace tephra::z::testing
