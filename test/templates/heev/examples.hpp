// Matrices whose eigenvalues or singular values are hard to find.

#include <numbers>

namespace tephra::z::testing {
namespace {

constexpr long double eps = Limits::epsilon();

struct Example {
    Entries A;
    Values values = {};  ///< in any order and with any signs that A has, if they are known
    const char* name = "";
};

/// Makes one in every `step` of the examples that it is offered.
class Examples {
public:
    explicit Examples(int step = 1, int turn = 0) : step_(step), turn_(turn) {}

    template <class Make>
    void offer(const char* name, Make make) {
        if (turn_++ % step_ == 0) made.emplace_back(make()).name = name;
    }

    std::vector<Example> made;

private:
    int step_;
    int turn_;
};

/// From 1 at the first of n down to `last`.
inline long double falling(int k, int n, long double last) {
    return std::pow(last, static_cast<long double>(k) / std::max(n - 1, 1));
}

inline long double alternating(int k) {
    return k % 2 == 0 ? 1 : -1;
}

/// Value k of n.
struct Spectrum {
    const char* name;
    long double (*value)(int k, int n);
};

constexpr Spectrum spectra[] = {
    {"evenly spaced", [](int k, int n) { return k - n / 3.0L; }},
    {"three repeated values", [](int k, int) { return k % 3 - 0.5L; }},
    {"unitary", [](int k, int) { return alternating(k); }},
    {"a cluster, eps apart", [](int k, int) { return 1 + k * eps; }},
    {"a cluster, 100 eps apart", [](int k, int) { return 1 + k * 100 * eps; }},
    {"two clusters, sqrt(eps) apart",
     [](int k, int) { return alternating(k) + k * std::sqrt(eps); }},
    {"geometric", [](int k, int n) { return falling(k, n, eps); }},
    {"geometric with signs", [](int k, int n) { return alternating(k) * falling(k, n, eps); }},
    {"converging on 1", [](int k, int n) { return 1 + falling(k, n, eps); }},
    {"one large value", [](int k, int) { return k == 0 ? 1 : eps; }},
    {"one small value", [](int k, int) { return k == 0 ? eps : 1; }},
    {"half below sqrt(eps)",
     [](int k, int n) { return (k % 2 == 0 ? 1 : std::sqrt(eps) / n) * (k + 1); }},
    {"repeated at sqrt(eps)", [](int k, int) { return k == 0 ? 1 : std::sqrt(eps); }},
    {"rank one", [](int k, int) { return k == 0 ? -1.0L : 0; }},
    {"low rank", [](int k, int) { return k % 3 == 0 ? k + 1.0L : 0; }},
    {"nearly the largest number",
     [](int k, int n) { return 0.9L * Limits::max() * alternating(k) * (n - k) / n; }},
    {"squares overflow", [](int k, int) { return 16 * (k + 1) * std::sqrt(1.0L * Limits::max()); }},
    {"squares underflow",
     [](int k, int n) { return falling(k, n, eps) * std::sqrt(1.0L * Limits::min()); }},
    {"nearly the smallest number", [](int k, int) { return 4.0L * (k + 1) * Limits::min(); }},
    {"subnormal", [](int k, int n) { return 0x1p-6L * Limits::min() * (k + 1) / n; }},
};

/// Random reflections, whose product is a unitary matrix. A large one has few, to save time.
inline std::vector<Column> reflections(int n, Random& random) {
    std::vector<Column> all(std::clamp(400 / n, 2, std::max(n, 2)));
    for (Column& v : all) {
        long double squares = 0;
        for (const Scalar x : Entries::random(n, 1, random).entries)
            squares += std::norm(v.emplace_back(precise(x)));
        for (Precise& entry : v) entry /= std::sqrt(squares);
    }
    return all;
}

/// (Q X)^H.
inline Dense<Precise> reflected(const std::vector<Column>& Q, Dense<Precise> X) {
    for (int j = 0; j < X.cols; ++j) {
        for (const Column& v : Q) {
            Precise weight = 0;
            for (int i = 0; i < X.rows; ++i) weight += conjugate(v[i]) * X(i, j);
            weight += weight;
            for (int i = 0; i < X.rows; ++i) X(i, j) -= v[i] * weight;
        }
    }
    return Dense<Precise>::tabulate(X.cols, X.rows,
                                    [&](int i, int j) { return conjugate(X(j, i)); });
}

inline Scalar rounded(Precise x) {
    return make_scalar<Scalar>(static_cast<Real>(std::real(x)), static_cast<Real>(std::imag(x)));
}

/// U diag(values) V^H, rounded once.
inline Example with_spectrum(const Spectrum& spectrum, const std::vector<Column>& U,
                             const std::vector<Column>& V) {
    Dense<Precise> X(static_cast<int>(U[0].size()), static_cast<int>(V[0].size()));
    Values values(std::min(X.rows, X.cols));
    const auto n = static_cast<int>(values.size());
    for (int k = 0; k < n; ++k) X(k, k) = values[k] = spectrum.value(k, n);
    X = reflected(V, reflected(U, std::move(X)));
    return {Entries::tabulate(X.rows, X.cols, [&](int i, int j) { return rounded(X(i, j)); }),
            values};
}

/// Entry k of n, on the diagonal and beside it.
struct Tridiagonal {
    const char* name;
    long double (*diagonal)(int k, int n);
    long double (*beside)(int k, int n);
    long double (*value)(int k, int n) = nullptr;
};

inline long double zeros(int /*k*/, int /*n*/) {
    return 0;
}

inline long double ones(int /*k*/, int /*n*/) {
    return 1;
}

inline long double scattered(int k, int /*n*/) {
    return k * 7 % 11 - 4;
}

inline long double wilkinsons(int k, int n) {
    return std::abs(k - (n - 1) / 2.0L);
}

/// Of each of the matrices that are glued together.
inline int piece_of(int n) {
    return n > 42 ? 21 : std::max(n / 3, 2);
}

inline long double glued(int k, int n) {
    return wilkinsons(k % piece_of(n), piece_of(n));
}

constexpr Tridiagonal tridiagonals[] = {
    {"zero", zeros, zeros, zeros},
    {"identity", ones, zeros, ones},
    {"diagonal", scattered, zeros, scattered},
    {"Wilkinson's", wilkinsons, ones},
    {"Wilkinson's, glued by sqrt(eps)", glued,
     [](int k, int n) { return (k + 1) % piece_of(n) == 0 ? std::sqrt(eps) : 1; }},
    {"Wilkinson's, glued by 100 eps", glued,
     [](int k, int n) { return (k + 1) % piece_of(n) == 0 ? 100 * eps : 1; }},
    {"1-2-1", [](int, int) { return 2.0L; }, ones,
     [](int k, int n) {
         return 2 + 2 * std::cos((k + 1) * std::numbers::pi_v<long double> / (n + 1));
     }},
    {"Clement's", zeros, [](int k, int n) { return std::sqrt((k + 1.0L) * (n - 1 - k)); },
     [](int k, int n) { return 2.0L * k - (n - 1); }},
    {"some zeros beside the diagonal", scattered, [](int k, int) { return 1.0L * (k % 4 % 3); }},
    {"eps beside ones", ones, [](int, int) { return eps; }, ones},
    {"30 eps beside ones", ones, [](int, int) { return 30 * eps; }},
    {"tiny entries beside the diagonal", scattered,
     [](int k, int) { return k % 2 == 0 ? std::sqrt(1.0L * Limits::min()) : Limits::min() / 8; },
     scattered},
    {"ones and tiny entries beside zeros", zeros,
     [](int k, int) { return k % 3 == 0 ? 1 : std::sqrt(1.0L * Limits::min()) / 64; }},
    {"a tridiagonal matrix, graded over the range",
     [](int k, int n) { return falling(k, n, Limits::min()); },
     [](int k, int n) { return falling(k, n, Limits::min()) / 2; }},
};

/// 1 or -1, or in turn each power of i.
inline Scalar nth_unit(int k) {
    if (is_complex<Scalar> && k % 2 == 1) return make_scalar<Scalar>(0, k % 4 == 1 ? 1 : -1);
    return make_scalar<Scalar>(k % 4 < 2 ? 1 : -1);
}

/// Hermitian. The phases beside its diagonal change no eigenvalue.
inline Example tridiagonal(const Tridiagonal& kind, int n) {
    Example example{Entries(n, n)};
    for (int k = 0; k < n; ++k) {
        example.A(k, k) = rounded(kind.diagonal(k, n));
        if (kind.value != nullptr) example.values.push_back(kind.value(k, n));
        if (k + 1 == n) break;
        example.A(k + 1, k) = nth_unit(k) * static_cast<Real>(kind.beside(k, n));
        example.A(k, k + 1) = conj(example.A(k + 1, k));
    }
    return example;
}

inline Example all_ones(int m, int n) {
    Values values(std::min(m, n));
    values[0] = std::sqrt(1.0L * m * n);
    return {Entries(m, n, MAGMA_Z_ONE), values};
}

/// The factor of row or column k of n.
using Grading = Spectrum;

constexpr Grading gradings[] = {
    {"graded downward", [](int k, int n) { return falling(k, n, eps); }},
    {"graded upward", [](int k, int n) { return falling(n - 1 - k, n, eps); }},
    {"graded over the range",
     [](int k, int) { return std::ldexp(1.0L, (k * 3 % 7 - 3) * (Limits::max_exponent / 7)); }},
};

inline Entries with_grades(const Entries& A, long double (*of_row)(int, int),
                           long double (*of_column)(int, int)) {
    Values rows(A.rows);
    Values columns(A.cols);
    for (int i = 0; i < A.rows; ++i) rows[i] = of_row(i, A.rows);
    for (int j = 0; j < A.cols; ++j) columns[j] = of_column(j, A.cols);
    return Entries::tabulate(A.rows, A.cols, [&](int i, int j) {
        return rounded(precise(A(i, j)) * (rows[i] * columns[j]));
    });
}

/// Each has an entry that is not finite. In a square, its mirror image is the same.
inline std::vector<Entries> not_finite(int m, int n, Random& random) {
    std::vector<Entries> all{Entries(m, n, not_a_number)};
    const auto plant = [&](int i, int j, Real re, Real im) {
        Entries& A = all.emplace_back(Entries::random(m, n, random));
        A(i, j) = make_scalar<Scalar>(re, im);
        if (m == n) A(j, i) = A(i, j);
    };
    plant(0, 0, Limits::infinity(), 0);
    plant(m - 1, n - 1, Limits::quiet_NaN(), 0);
    plant(m - 1, 0, -Limits::infinity(), 0);
    if (is_complex<Scalar> && n > 1) plant(0, n - 1, 0, Limits::quiet_NaN());
    return all;
}

}  // namespace
}  // namespace tephra::z::testing
