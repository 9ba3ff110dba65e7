// The kinds of member that share a vector.

namespace tephra::z::testing {
namespace {

enum class Kind {
    healthy,
    zero,
    zero_column,
    triangle,
    graded,
    huge,
    tiny,
    subnormal,
    one_nan,
    one_infinity
};
constexpr int kinds = 10;

/// The member at each place in a batch. There are more than a vector has lanes, and some over.
constexpr int batch_size = 2 * kinds - 1;
Kind kind_at(int b) {
    return b % 2 == 0 ? static_cast<Kind>(b / 2) : Kind::healthy;
}

bool has_all_digits(Kind kind) {
    return kind < Kind::subnormal;
}

Member problem_like(Kind kind, const Shape& shape, Random& random) {
    const int m = shape.m;
    const int n = shape.n;
    Member problem = problem_of(Entries::random(m, n, random), Entries::random(m, shape.k, random));
    Entries& A = problem.A;
    const auto scale = [&](int exponent) {
        for (Scalar& entry : A.entries) entry = scaled(entry, exponent);
        for (Scalar& entry : problem.B.entries) entry = scaled(entry, exponent);
    };
    switch (kind) {
        case Kind::healthy: break;
        case Kind::zero: A = Entries(m, n); break;
        case Kind::zero_column: std::fill_n(&A(0, n / 2), m, Scalar{}); break;
        case Kind::triangle:
            A = triangular(MagmaUpper, MagmaNonUnit, A);
            for (int k = 0; k < std::min(m, n); ++k)
                A(k, k) = make_scalar<Scalar>(k % 2 == 0 ? -3 : 3);
            break;
        case Kind::graded:  // from columns whose squares underflow to ones whose squares overflow
            A = Entries::tabulate(m, n, [&](int i, int j) {
                return scaled(A(i, j), (j * 3 % 7 - 3) * (Limits::max_exponent / 4));
            });
            break;
        case Kind::huge: scale(Limits::max_exponent - 10); break;
        case Kind::tiny: scale(Limits::min_exponent + 14); break;
        case Kind::subnormal: scale(Limits::min_exponent - 6); break;
        case Kind::one_nan: A(m / 2, n / 3) = not_a_number; break;
        case Kind::one_infinity: A(m / 2, n / 3) = make_scalar<Scalar>(Limits::infinity()); break;
    }
    return problem;
}

}  // namespace
}  // namespace tephra::z::testing
