// Factors that are known, matrices that have none, and matrices that are hard.

namespace tephra::z::testing {
namespace {

using Limits = std::numeric_limits<Real>;

/// `small` at (first, first) of the identity.
Square embedded(const Square& small, int n, int first) {
    return Square::tabulate(n, n, [&](int i, int j) {
        const bool inside = std::min(i, j) >= first && std::max(i, j) < first + small.rows;
        return inside ? small(i - first, j - first) : make_scalar<Scalar>(i == j ? 1 : 0);
    });
}

Square adjoint_if_upper(magma_uplo_t uplo, const Square& L) {
    return Square::tabulate(
        L.rows, L.cols, [&](int i, int j) { return uplo == MagmaLower ? L(i, j) : conj(L(j, i)); });
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(potrf_answers_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(a_staircase_gives_ones) {
    const int n = up_to(300, 131);
    for_each_driver([&](const Routine& routine, magma_uplo_t uplo) {
        const Member output = factor_by(routine, triangle(uplo, staircase<Scalar>(n)), queue);
        BOOST_TEST(output.info == 0);
        BOOST_TEST(same_values(hermitian(uplo, output.A), Square(n, n, MAGMA_Z_ONE)));
    });
}

BOOST_AUTO_TEST_CASE(a_factor_worked_by_hand) {
    // [4, 2 - 6i; 2 + 6i, 26] = L L^H with L = [2, 0; 1 + 3i, 4]. A real 2 has 17 for the 26.
    const Square A(2, 2,
                   {MAGMA_Z_MAKE(4, 0), MAGMA_Z_MAKE(2, 6), MAGMA_Z_MAKE(2, -6),
                    MAGMA_Z_MAKE(is_complex<Scalar> ? 26 : 17, 0)});
    const Square L(2, 2, {MAGMA_Z_MAKE(2, 0), MAGMA_Z_MAKE(1, 3), {}, MAGMA_Z_MAKE(4, 0)});
    for_each_driver([&](const Routine& routine, magma_uplo_t uplo) {
        for (const auto& [n, first] : {std::pair{2, 0}, {33, 7}, {65, 63}}) {
            const Member output = factor_by(routine, triangle(uplo, embedded(A, n, first)), queue);
            const Square expected = adjoint_if_upper(uplo, embedded(L, n, first));
            BOOST_TEST(same_values(hermitian(uplo, output.A), hermitian(uplo, expected)));
        }
    });
}

BOOST_AUTO_TEST_CASE(the_first_minor_that_is_not_positive) {
    const int n = up_to(300, 110);
    for_each_driver([&](const Routine& routine, magma_uplo_t uplo) {
        for (const int order : {1, 64, 65, std::min(n - 3, 200), n}) {
            Square A = staircase<Scalar>(n);
            const Real excess = order % 2 == 0 ? 0 : 2;
            A(order - 1, order - 1) -= make_scalar<Scalar>(1 + excess);
            if (order < n) A(n - 1, n - 1) = MAGMA_Z_NEG_ONE;
            A = triangle(uplo, A);
            const Member output = factor_by(routine, A, queue);
            BOOST_TEST(output.info == order);
            BOOST_TEST(real(output.A(order - 1, order - 1)) == -excess);
            verify_minor(uplo, A, output.A, order - 1);
        }
    });
}

BOOST_AUTO_TEST_CASE(entries_that_are_not_finite) {
    Random random(1);
    const Square healthy = definite(Square::random(70, 70, random));
    for_each_driver([&](const Routine& routine, magma_uplo_t uplo) {
        const auto info_with = [&](Square A, int i, int j, Real value) {
            A(i, j) = A(j, i) = make_scalar<Scalar>(value);
            return factor_by(routine, triangle(uplo, A), queue).info;
        };
        BOOST_TEST(info_with(Square::from_rows({{4, 2}, {2, 5}}), 1, 0, Limits::quiet_NaN()) == 2);
        BOOST_TEST(info_with(healthy, 66, 3, Limits::quiet_NaN()) == 67);
        BOOST_TEST(info_with(healthy, 41, 41, Limits::quiet_NaN()) == 42);
        BOOST_TEST(info_with(healthy, 50, 20, Limits::infinity()) == 51);
        BOOST_TEST(info_with(healthy, 9, 9, Limits::infinity()) == 0);  // as in LAPACK
    });
}

BOOST_AUTO_TEST_CASE(ill_conditioned_and_graded_matrices) {
    Random random(2);
    const int n = up_to(260, 105);
    const Square hard = with_condition<Scalar>(n, 0.01 / Limits::epsilon(), random);
    const Square easy = definite(Square::random(n, n, random));
    const Real top = std::sqrt(Limits::max()) / 8;
    const Real bottom = std::sqrt(Limits::min() / Limits::epsilon());
    const auto falling = [&](int k) {
        return std::exp2(std::lerp(std::log2(top), std::log2(bottom), Real(k) / Real(n)));
    };
    const std::vector<Square> matrices{
        hard, graded(easy, falling), graded(easy, [&](int k) { return falling(n - k); }),
        graded(hard, [&](int k) { return k % 3 == 0 ? top : Real(1); })};
    for_each_driver([&](const Routine& routine, magma_uplo_t uplo) {
        for (const Square& A : matrices) {
            const Member problem = problem_of(triangle(uplo, A));
            routine.verify({n, n}, problem, factor_by(routine, problem.A, queue));
        }
    });
}

/// The vendor's solves take reciprocals of the factor's diagonal, which roots keep in range.
BOOST_AUTO_TEST_CASE(a_subnormal_system) {
    const Real tiny = Limits::denorm_min() * (std::is_same_v<Real, float> ? 2 : 1);
    const int n = up_to(400, 70);
    const Square A = Square::tabulate(
        n, n, [&](int i, int j) { return make_scalar<Scalar>(i == j ? tiny : 0); });
    for (const int nrhs : {1, 3}) {
        const Member problem = problem_of(A, Square(n, nrhs, make_scalar<Scalar>(3 * tiny)));
        const Member output = run(posv_gpu({}), {n, n, nrhs}, {problem}, queue)[0];
        BOOST_TEST(same_values(output.B, Square(n, nrhs, make_scalar<Scalar>(3))));
    }
}

BOOST_AUTO_TEST_CASE(subnormal_pivots) {
    const Real root = std::sqrt(Limits::min()) / 16;
    const Square A = graded(staircase<Scalar>(67), [&](int) { return root; });
    for_each_driver([&](const Routine& routine, magma_uplo_t uplo) {
        const Member output = factor_by(routine, triangle(uplo, A), queue);
        BOOST_TEST(output.info == 0);
        BOOST_TEST(
            same_values(hermitian(uplo, output.A), Square(67, 67, make_scalar<Scalar>(root))));
    });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
