// What makes a solution the shortest of those with the least residual, and the routines that find
// one. A problem's rank is the one that it must be found to have.

#include "generated/geqrf_gels.hpp"

namespace tephra::z::testing {
namespace {

int equations_of(const Shape& shape) {
    return shape.trans == MagmaNoTrans ? shape.m : shape.n;
}

int unknowns_of(const Shape& shape) {
    return shape.m + shape.n - equations_of(shape);
}

/// The rows of B that only the solutions need are NaN.
Member system_of(Entries A, const Entries& B, int rank) {
    const int rows = std::max(A.rows, A.cols);
    Member member{std::move(A), resized(B, rows, B.cols, not_a_number)};
    member.rank = Dense<int>(1, 1, rank);
    return member;
}

Member random_system(const Shape& shape, Random& random) {
    Entries A = integers(shape.m, shape.n, random);
    if (!A.entries.empty()) A = disturbed(A, -5, random);
    return system_of(std::move(A), Entries::random(equations_of(shape), shape.k, random),
                     std::min(shape.m, shape.n));
}

/// Column j of X loses its part along the unit vector that is column k of `basis`.
void project_out(const Dense<Wide>& basis, int k, Dense<Wide>& X, int j) {
    const Wide weight = inner_product(basis, k, X, j);
    for (int i = 0; i < X.rows; ++i) X(i, j) -= basis(i, k) * weight;
}

/// How far the solutions are from the span of A's rows, as in LAPACK's qrt14. Gram and Schmidt's
/// method with pivoting finds that span, and the condition by which roundoff can turn it.
double row_space_ratio(const Dense<Wide>& A, Dense<Wide> X, int rank) {
    auto rows =
        Dense<Wide>::tabulate(A.cols, A.rows, [&](int i, int j) { return std::conj(A(j, i)); });
    const Dense<Wide> whole = X;
    std::vector<long double> lengths(rows.cols);
    long double first = 1;
    long double last = 1;
    for (int k = 0; k < rank; ++k) {
        for (int j = 0; j < rows.cols; ++j) lengths[j] = length_of(rows, j);
        const auto pivot = static_cast<int>(std::ranges::max_element(lengths) - lengths.begin());
        last = lengths[pivot];
        if (k == 0) first = last;
        const auto unit =
            Dense<Wide>::tabulate(rows.rows, 1, [&](int i, int) { return rows(i, pivot) / last; });
        for (int j = 0; j < rows.cols; ++j) project_out(unit, 0, rows, j);
        for (int j = 0; j < X.cols; ++j) project_out(unit, 0, X, j);
    }
    long double worst = 0;
    for (int j = 0; j < X.cols; ++j)
        worst = worse(worst, ratio_of(length_of(X, j), length_of(whole, j) * first / last, A.cols));
    return static_cast<double>(worst);
}

/// op(A) X = B in extended precision, and the residuals of the X that has been found.
class Solution {
public:
    Solution(const Shape& shape, const Member& problem, const Entries& X)
        : A_(widen(problem.A, shape.trans)),
          X_(widen(resized(X, A_.cols, X.cols))),
          residuals_(widen(resized(problem.B, A_.rows, X.cols))),
          sizes_(X.cols) {
        for (const Wide entry : A_.entries) norm_ += std::norm(entry);
        norm_ = std::sqrt(norm_);
        for (int j = 0; j < X.cols; ++j) {
            sizes_[j] = norm_ * length_of(X_, j) + length_of(residuals_, j);
            for (int k = 0; k < A_.cols; ++k) {
                for (int i = 0; i < A_.rows; ++i) residuals_(i, j) -= A_(i, k) * X_(k, j);
            }
        }
    }

    /// |b - A x| / (|A| |x| + |b|), as in LAPACK's qrt16.
    [[nodiscard]] double residual_ratio() const {
        return worst([&](int j) { return length_of(residuals_, j); });
    }

    /// The same for |A^H (b - A x)| / |A|, as in its qrt17.
    [[nodiscard]] double optimality_ratio() const {
        return worst([&](int j) {
            long double squares = 0;
            for (int k = 0; k < A_.cols; ++k)
                squares += std::norm(inner_product(A_, k, residuals_, j));
            return squares == 0 ? 0 : std::sqrt(squares) / norm_;
        });
    }

    /// The same for the gap between |b - A x| and the norm of what gels leaves below x, where that
    /// norm can be represented.
    [[nodiscard]] double remainder_ratio(const Entries& B) const {
        const Dense<Wide> below = widen(B);
        return worst([&](int j) {
            const long double length = length_of(residuals_, j);
            if (length > Limits::max() / 2) return 0.0L;
            return std::abs(length_of(below, j, A_.cols, A_.rows) - length);
        });
    }

    void verify(int rank) const {
        BOOST_TEST(optimality_ratio() < ratio_limit);
        if (rank == A_.rows) BOOST_TEST(residual_ratio() < ratio_limit);
        if (rank < A_.cols) BOOST_TEST(row_space_ratio(A_, X_, rank) < ratio_limit);
    }

private:
    template <class Error>
    [[nodiscard]] double worst(Error error) const {
        long double ratio = 0;
        for (int j = 0; j < X_.cols; ++j)
            ratio = worse(ratio, ratio_of(error(j), sizes_[j], std::max(A_.rows, A_.cols)));
        return static_cast<double>(ratio);
    }

    Dense<Wide> A_;
    Dense<Wide> X_;
    Dense<Wide> residuals_;
    std::vector<long double> sizes_;
    long double norm_ = 0;
};

// ---- Full rank ----

void verify_full_rank(const Shape& shape, const Member& problem, const Member& output) {
    const Solution solution(shape, problem, output.B);
    solution.verify(std::min(shape.m, shape.n));
    if (equations_of(shape) > unknowns_of(shape))
        BOOST_TEST(solution.remainder_ratio(output.B) < ratio_limit * coarseness(problem.B));
    BOOST_TEST(output.info == 0);
}

const Routine full_rank{
    .name = "tephra_zgels_batched",
    .signature = {Argument::trans, Argument::m, Argument::n, Argument::nrhs, Argument::A,
                  Argument::lda, Argument::B, Argument::ldb, Argument::info, Argument::count},
    .call =
        [](const Arguments& a) {
            return tephra_zgels_batched(a.trans, a.m, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, a.info,
                                        a.count, a.queue);
        },
    .verify = verify_full_rank,
    .pose = random_system,
    .prepare = [](Member& member) { member.rank = {}; },
    .parameters = {&gels::variant},
    .largest_if_slow = 24,
    .idles_if_empty = false,
};

const Routine strided_full_rank = with_strides(
    full_rank, "tephra_zgels_batched_strided", {Argument::A, Argument::B}, [](const Arguments& a) {
        return tephra_zgels_batched_strided(a.trans, a.m, a.n, a.nrhs, a.first_A, a.lda, a.stride_A,
                                            a.first_B, a.ldb, a.stride_B, a.info, a.count, a.queue);
    });

// ---- Any rank ----

/// Far above roundoff, and below the singular values of of_rank's matrices.
constexpr Real usual_rcond = 0x1p-8F;

void verify_any_rank(const Shape& shape, const Member& problem, const Member& output) {
    BOOST_TEST(output.rank(0, 0) == problem.rank(0, 0));
    Solution(shape, problem, output.B).verify(problem.rank(0, 0));
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    const Entries solutions_alone =
        Entries::tabulate(problem.B.rows, problem.B.cols,
                          [&](int i, int j) { return (i < shape.n ? output : problem).B(i, j); });
    BOOST_TEST(same_bits(output.B.entries, solutions_alone.entries));
    BOOST_TEST(output.info == 0);
}

Routine any_rank_with(Real rcond) {
    return {
        .name = "tephra_zgelsy_batched",
        .signature = {Argument::m, Argument::n, Argument::nrhs, Argument::A, Argument::lda,
                      Argument::B, Argument::ldb, Argument::other, Argument::rank, Argument::info,
                      Argument::count},
        .call =
            [rcond](const Arguments& a) {
                return tephra_zgelsy_batched(a.m, a.n, a.nrhs, a.A, a.lda, a.B, a.ldb, rcond,
                                             a.ranks, a.info, a.count, a.queue);
            },
        .verify = verify_any_rank,
        .pose = random_system,
        .parameters = {&gels::variant},
        .largest_if_slow = 24,
        .needs_info = false,
        .idles_if_empty = false,
    };
}

const Routine any_rank = any_rank_with(usual_rcond);

const Routine strided_any_rank =
    with_strides(any_rank, "tephra_zgelsy_batched_strided", {Argument::B}, [](const Arguments& a) {
        return tephra_zgelsy_batched_strided(a.m, a.n, a.nrhs, a.first_A, a.lda, a.stride_A,
                                             a.first_B, a.ldb, a.stride_B, usual_rcond, a.ranks,
                                             a.info, a.count, a.queue);
    });

/// A member's B has only the right-hand sides, and its C takes the solutions.
const Routine any_rank_apart = [] {
    Routine plain = any_rank;
    plain.signature.insert(std::ranges::find(plain.signature, Argument::other),
                           {Argument::C, Argument::ldc});
    plain.prepare = [](Member& member) {
        member.B = resized(member.B, member.A.rows, member.B.cols);
        member.C = Entries(member.A.cols, member.B.cols, not_a_number);
    };
    plain.verify = [](const Shape& shape, const Member& problem, const Member& output) {
        BOOST_TEST(output.rank(0, 0) == problem.rank(0, 0));
        Solution(shape, problem, output.C).verify(problem.rank(0, 0));
        BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
        BOOST_TEST(same_bits(output.B.entries, resized(problem.B, shape.m, shape.k).entries));
        BOOST_TEST(output.info == 0);
    };
    Routine routine =
        with_layouts(plain, "tephra_zgelsy_batched_fused", Argument::other, [](const Arguments& a) {
            const Placed A = a.placed_A();
            const Placed B = a.placed_B();
            const Placed X = a.placed_C();
            return tephra_zgelsy_batched_fused(a.m, a.n, a.nrhs, A.first, A.layout, B.first,
                                               B.layout, X.first, X.layout, usual_rcond, a.ranks,
                                               a.info, a.count, a.queue);
        });
    routine.overwritten = Argument::C;
    return routine;
}();

}  // namespace
}  // namespace tephra::z::testing
