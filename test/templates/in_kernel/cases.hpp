#include "magma_lapack.h"

namespace tephra::z::in_kernel_testing {
namespace {

std::vector<int> no_swaps(int n) {
    std::vector<int> pivots(n);
    std::iota(pivots.begin(), pivots.end(), 1);
    return pivots;
}

Problem after_lapacks_lu(Problem problem) {
    Host& A = problem.operands[0];
    problem.pivots.resize(A.rows);
    lapackf77_zgetrf(&A.rows, &A.rows, A.entries.data(), &A.rows, problem.pivots.data(),
                     &problem.info);
    return problem;
}

/// In the bottom right corner of an identity.
Host embedded(const Host& A, int n) {
    const int corner = n - A.rows;
    return Host::tabulate(n, n, [&](int i, int j) {
        return i >= corner && j >= corner ? A(i - corner, j - corner)
                                          : make_scalar<Scalar>(i == j ? 1 : 0);
    });
}

constexpr std::array operations{MagmaNoTrans, MagmaTrans, MagmaConjTrans};

void check_trsm(Harness& harness, const Place& place, int n, int form, Scalar alpha) {
    const bool right = form % 2 == 1;
    const magma_uplo_t uplo = form / 2 % 2 == 0 ? MagmaLower : MagmaUpper;
    const magma_diag_t diag = has_unit_diagonal(form) ? MagmaUnit : MagmaNonUnit;
    const Host whole = Host::random(n, n, harness.random);
    const Host A = Host::tabulate(n, n, [&](int i, int j) {
        if (!is_in(uplo, i, j) || (i == j && diag == MagmaUnit) || alpha == Scalar{})
            return not_a_number;
        return i == j ? whole(i, j) + Real(2) : whole(i, j) / static_cast<Real>(n);
    });
    const Host B = Host::random(right ? nrhs : n, right ? n : nrhs, harness.random);
    const Task task{
        .call = Call::trsm, .n = n, .form = form, .row_major = form % 3 == 0, .alpha = alpha};
    const Problem result = harness.run(place, task, {{{A, B}}})[0];
    BOOST_TEST(result.info == 0);
    if (alpha == Scalar{}) {
        BOOST_TEST(same_values(result.operands[1], Host(B.rows, B.cols)));
        return;
    }
    const Dense<Wide> op_A = widen(triangular(uplo, diag, A), operations[form / 4]);
    const magma_trans_t turn = right ? MagmaTrans : MagmaNoTrans;
    const auto left =
        Dense<Wide>::tabulate(n, n, [&](int i, int j) { return right ? op_A(j, i) : op_A(i, j); });
    BOOST_TEST(triangular_ratio(alpha, left, widen(B, turn), widen(result.operands[1], turn)) <
                   ratio_limit,
               "form " << form);
}

void check_gemm(Harness& harness, const Place& place, int n, int form, Scalar alpha, Scalar beta) {
    struct Form {
        magma_trans_t a, b;
        int rows, cols, depth;
    };
    const Form shape = std::array{Form{MagmaNoTrans, MagmaNoTrans, n, nrhs, n},
                                  Form{MagmaConjTrans, MagmaTrans, nrhs, n, n},
                                  Form{MagmaNoTrans, MagmaConjTrans, n, n, nrhs},
                                  Form{MagmaTrans, MagmaNoTrans, n, 1, nrhs}}[form];
    const auto operand = [&](magma_trans_t op, int rows, int cols, Scalar factor) {
        if (op != MagmaNoTrans) std::swap(rows, cols);
        return factor == Scalar{} ? Host(rows, cols, not_a_number)
                                  : Host::random(rows, cols, harness.random);
    };
    const Host A = operand(shape.a, shape.rows, shape.depth, alpha);
    const bool hermitian = form == 2;
    const Host B = hermitian ? A : operand(shape.b, shape.depth, shape.cols, alpha);
    Host C = operand(MagmaNoTrans, shape.rows, shape.cols, beta);
    if (hermitian) {
        alpha = make_scalar<Scalar>(real(alpha));
        beta = make_scalar<Scalar>(real(beta));
        for (int k = 0; k < n; ++k) C(k, k) = make_scalar<Scalar>(real(C(k, k)));
    }
    const Task task{.call = Call::gemm,
                    .n = n,
                    .form = form,
                    .row_major = form % 2 == 1,
                    .alpha = alpha,
                    .beta = beta};
    const Problem result = harness.run(place, task, {{{A, B, C}}})[0];
    BOOST_TEST(result.info == 0);
    const Dense<Wide> op_A = widen(A, shape.a);
    const Dense<Wide> op_B = widen(B, shape.b);
    if (!hermitian) {
        BOOST_TEST(product_ratio(alpha, op_A, op_B, beta, C, result.operands[2]) <= 1,
                   "form " << form);
        return;
    }
    BOOST_TEST(same_other_triangle(MagmaLower, C, result.operands[2]));
    for (int j = 0; j < n; ++j) {
        BOOST_TEST(imag(result.operands[2](j, j)) == 0);
        const auto below = [&](const Host& X) {
            return Host::tabulate(n - j, 1, [&](int i, int) { return X(j + i, j); });
        };
        const auto rows =
            Dense<Wide>::tabulate(n - j, nrhs, [&](int i, int k) { return op_A(j + i, k); });
        const auto column = Dense<Wide>::tabulate(nrhs, 1, [&](int k, int) { return op_B(k, j); });
        BOOST_TEST(product_ratio(alpha, rows, column, beta, below(C), below(result.operands[2])) <=
                   1);
    }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(in_kernel_$precision$, Harness)

BOOST_AUTO_TEST_CASE(lu_has_lapacks_pivots_and_solves) {
    for_each_place(false, [&](const Place& place, int n) {
        for (const Task& task : settings(Call::gesv, n)) {
            const auto problems =
                several(place, [&] { return system_of(Host::random(n, n, random)); });
            const auto results = run(place, task, problems);
            for (std::size_t b = 0; b < problems.size(); ++b) {
                const auto& [A, B, unused] = problems[b].operands;
                BOOST_TEST(results[b].info == 0);
                BOOST_TEST(results[b].pivots == after_lapacks_lu(problems[b]).pivots);
                BOOST_TEST(lu_ratio(A, results[b].operands[0], results[b].pivots) < ratio_limit);
                BOOST_TEST(solve_ratio(MagmaNoTrans, A, B, results[b].operands[1]) < ratio_limit);
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(lu_without_pivoting_solves) {
    for_each_place(false, [&](const Place& place, int n) {
        for (const Task& task : settings(Call::gesv_nopiv, n)) {
            const auto problems =
                several(place, [&] { return system_of(definite(Host::random(n, n, random))); });
            const auto results = run(place, task, problems);
            for (std::size_t b = 0; b < problems.size(); ++b) {
                const auto& [A, B, unused] = problems[b].operands;
                BOOST_TEST(results[b].info == 0);
                BOOST_TEST(lu_ratio(A, results[b].operands[0], no_swaps(n)) < ratio_limit);
                BOOST_TEST(solve_ratio(MagmaNoTrans, A, B, results[b].operands[1]) < ratio_limit);
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(a_singular_lu_runs_to_the_end) {
    for_each_place(false, [&](const Place& place, int n) {
        if (n < 3) return;
        const Host A = embedded(Host::from_rows({{0, 1, 1}, {0, 2, 4}, {0, 4, 4}}), n);
        const Problem pivoted = run_among_others(place, settings(Call::gesv, n)[1], A);
        std::vector<int> pivots = no_swaps(n);
        pivots[n - 2] = n;
        BOOST_TEST(pivoted.info == n - 2);
        BOOST_TEST(pivoted.pivots == pivots);
        BOOST_TEST(same_values(pivoted.operands[0],
                               embedded(Host::from_rows({{0, 1, 1}, {0, 4, 4}, {0, 0.5, 2}}), n)));

        const Problem plain = run_among_others(place, settings(Call::gesv_nopiv, n)[0], A);
        BOOST_TEST(plain.info == n - 2);
        BOOST_TEST(same_values(plain.operands[0],
                               embedded(Host::from_rows({{0, 1, 1}, {0, 2, 4}, {0, 2, -4}}), n)));
    });
}

BOOST_AUTO_TEST_CASE(equal_rows_show_up_to_order_32) {
    for_each_place(false, [&](const Place& place, int n) {
        if (n < 2 || n > 32) return;
        for (const Call call : {Call::gesv, Call::gesv_nopiv}) {
            const auto problems = several(place, [&] {
                Host A = Host::random(n, n, random);
                const int copied = uniform(random, 0, n - 2);
                for (int j = 0; j < n; ++j) A(n - 1, j) = A(copied, j);
                return system_of(A);
            });
            for (const Problem& result : run(place, {call, n}, problems))
                BOOST_TEST(result.info > 0);
        }
    });
}

BOOST_AUTO_TEST_CASE(lu_takes_subnormal_pivots_and_nan) {
    for_each_place(false, [&](const Place& place, int n) {
        if (n < 2) return;
        const double tiny = Limits::min() / 16;
        const Host A = embedded(Host::from_rows({{tiny, 0}, {tiny / 2, 1}}), n);
        const Problem small = run_among_others(place, {Call::gesv, n}, A);
        BOOST_TEST(small.info == 0);
        BOOST_TEST(
            same_values(small.operands[0], embedded(Host::from_rows({{tiny, 0}, {0.5, 1}}), n)));

        Host spoiled = Host::random(n, n, random);
        spoiled(n / 2, 0) = not_a_number;
        BOOST_TEST(pivots_in_range(run_among_others(place, {Call::gesv, n}, spoiled).pivots, n));
    });
}

BOOST_AUTO_TEST_CASE(getrs_takes_lapacks_factors_with_each_operation) {
    for_each_place(true, [&](const Place& place, int n) {
        for (int form = 0; form < 4; ++form) {
            const Host random_A = Host::random(n, n, random);
            Problem problem = system_of(random_A);
            if (form == 3) {
                for (int k = 0; k < n; ++k) problem.operands[0](k, k) += static_cast<Real>(4 * n);
            }
            const Problem result =
                run(place, {Call::getrs, n, form}, {after_lapacks_lu(problem)})[0];
            BOOST_TEST(result.info == 0);
            BOOST_TEST(solve_ratio(operations[std::min(form, 2)], problem.operands[0],
                                   problem.operands[1], result.operands[1]) < ratio_limit);
        }
    });
}

BOOST_AUTO_TEST_CASE(getrs_takes_a_vector) {
    for_each_place(true, [&](const Place& place, int n) {
        for (const int form : {0, 2}) {
            for (Task task : settings(Call::getrs, n)) {
                task.form = form;
                task.vector = true;
                const Problem problem{{Host::random(n, n, random), Host::random(n, 1, random)}};
                const Problem result = run(place, task, {after_lapacks_lu(problem)})[0];
                BOOST_TEST(result.info == 0);
                BOOST_TEST(solve_ratio(operations[form], problem.operands[0], problem.operands[1],
                                       result.operands[1]) < ratio_limit);
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(pivots_that_no_lu_gives_are_refused) {
    for_each_place(true, [&](const Place& place, int n) {
        std::vector problems(4, after_lapacks_lu(system_of(Host::random(n, n, random))));
        problems[0].pivots[n - 1] = n - 1;
        problems[2].pivots[0] = n + 1;
        problems[3].pivots[n / 2] = INT_MIN;
        const auto results = run(place, {Call::getrs, n}, problems);
        for (int b = 0; b < 4; ++b) BOOST_TEST(results[b].info == (b == 1 ? 0 : -2));
    });
}

BOOST_AUTO_TEST_CASE(cholesky_solves_with_either_triangle_and_leaves_the_other) {
    for_each_place(false, [&](const Place& place, int n) {
        for (const magma_uplo_t uplo : {MagmaLower, MagmaUpper}) {
            for (Task task : settings(Call::posv, n)) {
                task.upper = uplo == MagmaUpper;
                const auto problems = several(place, [&] {
                    return system_of(triangle(uplo, definite(Host::random(n, n, random))));
                });
                const auto results = run(place, task, problems);
                for (std::size_t b = 0; b < problems.size(); ++b) {
                    const auto& [A, B, unused] = problems[b].operands;
                    BOOST_TEST(results[b].info == 0);
                    BOOST_TEST(same_other_triangle(uplo, A, results[b].operands[0]));
                    BOOST_TEST(cholesky_ratio(uplo, A, results[b].operands[0], n) < ratio_limit);
                    BOOST_TEST(solve_ratio(MagmaNoTrans, hermitian(uplo, A), B,
                                           results[b].operands[1]) < ratio_limit);
                }
            }
        }
    });
}

BOOST_AUTO_TEST_CASE(cholesky_names_the_first_minor_that_is_not_positive) {
    for_each_place(false, [&](const Place& place, int n) {
        const int k = n * 2 / 3;
        Host lowered = staircase<Scalar>(n);
        lowered(k, k) -= Real(1);
        BOOST_TEST(run_among_others(place, settings(Call::posv, n)[0], lowered).info == k + 1);

        Host spoiled = staircase<Scalar>(n);
        spoiled(n - 1, 0) = not_a_number;
        BOOST_TEST(run_among_others(place, settings(Call::posv, n)[1], spoiled).info == n);
    });
}

BOOST_AUTO_TEST_CASE(trsm_reads_only_its_triangle_in_each_form) {
    for_each_place(true, [&](const Place& place, int n) {
        for (int form = 0; form < trsm_forms; ++form)
            check_trsm(*this, place, n, form, MAGMA_Z_MAKE(-1.5, 0.5));
        check_trsm(*this, place, n, 2, Scalar{});
    });
}

BOOST_AUTO_TEST_CASE(gemm_and_gemv_ignore_what_a_zero_multiplies) {
    for_each_place(true, [&](const Place& place, int n) {
        for (int form = 0; form < 4; ++form) {
            check_gemm(*this, place, n, form, MAGMA_Z_MAKE(-1.5, 0.5), MAGMA_Z_MAKE(0.25, 2));
            check_gemm(*this, place, n, form, MAGMA_Z_ONE, Scalar{});
            check_gemm(*this, place, n, form, Scalar{}, MAGMA_Z_HALF);
        }
    });
}

BOOST_AUTO_TEST_CASE(a_short_leading_dimension_is_refused) {
    for_each_place(true, [&](const Place& place, int n) {
        if (n < 2) return;
        const Problem problem = system_of(staircase<Scalar>(n));
        const Problem result = run(place, {.call = Call::posv, .n = n, .ld = n - 1}, {problem})[0];
        BOOST_TEST(result.info == -3);
        BOOST_TEST(same_values(result.operands[0], problem.operands[0]));
    });
}

BOOST_AUTO_TEST_CASE(a_block_takes_orders_from_zero_to_its_most, *only_on({"cuda", "emulated"})) {
    const std::vector<Place> all = places();
    const Place& place = *std::ranges::find(all, Scope::block, &Place::scope);
    for (const Call call : {Call::gesv, Call::gesv_nopiv, Call::posv}) {
        BOOST_TEST(run(place, {call, 0}, {system_of(Host(0, 0))})[0].info == 0);
        const Problem large = system_of(staircase<Scalar>(place.order + 1));
        const Problem result = run(place, {call, place.order + 1}, {large})[0];
        BOOST_TEST(result.info == -1);
        BOOST_TEST(same_values(result.operands[0], large.operands[0]));
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::in_kernel_testing
