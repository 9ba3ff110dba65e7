// What each routine must give for each kind of member.

namespace tephra::z::testing {
namespace {

Entries column_of(const Entries& A, int j, int rows = INT_MAX) {
    return Entries::tabulate(A.rows, 1, [&](int i, int) { return i < rows ? A(i, j) : Scalar{}; });
}

Dense<Wide> product(const Dense<Wide>& A, const Dense<Wide>& B) {
    return Dense<Wide>::tabulate(A.rows, B.cols, [&](int i, int j) {
        Wide sum;
        for (int k = 0; k < A.cols; ++k) sum += A(i, k) * B(k, j);
        return sum;
    });
}

Dense<Wide> op(magma_trans_t trans, const Dense<Wide>& A) {
    if (trans == MagmaNoTrans) return A;
    return Dense<Wide>::tabulate(A.cols, A.rows, [&](int i, int j) {
        return trans == MagmaConjTrans ? std::conj(A(j, i)) : A(j, i);
    });
}

Dense<Wide> difference(const Dense<Wide>& A, const Dense<Wide>& B) {
    return Dense<Wide>::tabulate(A.rows, A.cols, [&](int i, int j) { return A(i, j) - B(i, j); });
}

Dense<Wide> identity(int n) {
    return Dense<Wide>::tabulate(n, n, [](int i, int j) { return Wide(i == j ? 1 : 0); });
}

/// |X - answer| / (order |answer| eps)
double error_ratio(const Dense<Wide>& X, const Dense<Wide>& answer, int order) {
    return in_roundoffs<Scalar>(one_norm(difference(X, answer)), order * one_norm(answer));
}

/// From factors in A and taus in C.
Dense<Wide> whole_Q(const Member& factors) {
    const int m = factors.A.rows;
    Dense<Wide> Q = identity(m);
    for (int k = 0; k < factors.C.rows; ++k) {
        Dense<Wide> v = widen(column_of(factors.A, k));
        for (int i = 0; i <= k; ++i) v(i, 0) = i == k ? 1 : 0;
        Dense<Wide> Qv = product(Q, v);
        for (Wide& entry : Qv.entries) entry *= widen_scalar(factors.C(k, 0));
        Q = difference(Q, product(Qv, op(MagmaConjTrans, v)));
    }
    return Q;
}

/// Each column is right by its own norm. The sign of a real diagonal is LAPACK's if tau's real part
/// is from 1 up.
void verify_factors(Kind kind, const Member& problem, const Member& output) {
    BOOST_TEST(output.info == 0);
    BOOST_TEST(is_finite(output.A) == (kind < Kind::one_nan));
    if (kind >= Kind::one_nan) return;
    const int m = problem.A.rows;
    const Dense<Wide> Q = whole_Q(output);
    BOOST_TEST(error_ratio(product(op(MagmaConjTrans, Q), Q), identity(m), m) < ratio_limit);
    for (int j = 0; j < problem.A.cols && has_all_digits(kind); ++j) {
        BOOST_TEST(error_ratio(product(Q, widen(column_of(output.A, j, j + 1))),
                               widen(column_of(problem.A, j)), m) < ratio_limit);
    }
    for (int k = 0; k < output.C.rows; ++k) {
        const Scalar tau = output.C(k, 0);
        BOOST_TEST((tau == Scalar{} || real(tau) >= 1 - ratio_limit * Limits::epsilon()));
        BOOST_TEST(imag(output.A(k, k)) == 0);
    }
}

void verify_geqrf(Kind kind, const Member& problem, const Member& output) {
    verify_factors(kind, problem, output);
    if (kind != Kind::triangle && kind != Kind::zero) return;
    BOOST_TEST(same_values(output.A, problem.A));
    BOOST_TEST(same_values(output.C, Entries(output.C.rows, 1)));
}

void verify_geqp3(Kind kind, Member problem, const Member& output) {
    const Entries A = problem.A;
    std::vector<int> columns(A.cols);
    std::iota(columns.begin(), columns.end(), 1);
    BOOST_TEST_REQUIRE(std::ranges::is_permutation(output.pivots.entries, columns));
    if (kind == Kind::zero) BOOST_TEST(output.pivots.entries == columns);
    problem.A = Entries::tabulate(A.rows, A.cols,
                                  [&](int i, int j) { return A(i, output.pivots(j, 0) - 1); });
    verify_factors(kind, problem, output);
    const double slack = 1 + ratio_limit * Limits::epsilon() * A.rows;
    for (int k = 1; k < output.C.rows && has_all_digits(kind); ++k)
        BOOST_TEST(abs1(output.A(k, k)) <= abs1(output.A(k - 1, k - 1)) * slack);
}

void verify_Q_and_R(Kind kind, const Member& problem, const Member& output) {
    if (!has_all_digits(kind)) return;
    const Dense<Wide> Q = widen(output.C);
    BOOST_TEST(error_ratio(product(Q, widen(output.A)), widen(problem.A), Q.rows) < ratio_limit);
    BOOST_TEST(error_ratio(product(op(MagmaConjTrans, Q), Q), identity(Q.cols), Q.rows) <
               ratio_limit);
}

/// The residual is orthogonal to A's columns, much as LAPACK's qrt17 asks.
void verify_least_residual(const Member& problem, const Entries& solutions) {
    const Dense<Wide> A = widen(problem.A);
    const Dense<Wide> B = widen(problem.B);
    const auto X = Dense<Wide>::tabulate(
        A.cols, B.cols, [&](int i, int j) { return widen_scalar(solutions(i, j)); });
    const Dense<Wide> gradient = product(op(MagmaConjTrans, A), difference(B, product(A, X)));
    const long double size = one_norm(B) + one_norm(A) * one_norm(X);
    BOOST_TEST(in_roundoffs<Scalar>(one_norm(gradient), one_norm(A) * size) < ratio_limit);
}

void verify_gels(Kind kind, const Member& problem, const Member& output) {
    if (kind == Kind::zero || kind == Kind::zero_column) {
        BOOST_TEST(output.info == (kind == Kind::zero ? 1 : problem.A.cols / 2 + 1));
        BOOST_TEST(
            std::ranges::all_of(output.B.entries, [](Scalar x) { return std::isnan(real(x)); }));
    } else if (kind < Kind::one_nan) {
        BOOST_TEST(output.info == 0);
        verify_least_residual(problem, output.B);
    }
    if (!has_all_digits(kind)) return;
    const Dense<Wide> A = widen(problem.A);
    const Dense<Wide> R = widen(triangular(MagmaUpper, MagmaNonUnit, output.A));
    BOOST_TEST(error_ratio(product(op(MagmaConjTrans, R), R), product(op(MagmaConjTrans, A), A),
                           A.rows) < ratio_limit);
}

void verify_gelsy(Kind kind, const Member& problem, const Member& output) {
    const int n = problem.A.cols;
    const bool finite = kind < Kind::one_nan;
    BOOST_TEST(output.info == (finite ? 0 : 1));
    BOOST_TEST(is_finite(output.B) == finite);
    if (finite) verify_least_residual(problem, output.B);
    if (kind == Kind::graded) return;
    const int full = finite && kind != Kind::zero ? n : 0;
    BOOST_TEST(output.pivots(0, 0) == (kind == Kind::zero_column ? n - 1 : full));
}

}  // namespace
}  // namespace tephra::z::testing
