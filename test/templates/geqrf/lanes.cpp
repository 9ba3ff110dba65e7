// QR and least squares in each of the cpu back end's ways, with each instruction set.

#include <numeric>

#include "generated/cpu.hpp"
#include "generated/geqrf_geqp3.hpp"
#include "generated/geqrf_lanes.hpp"
#include "generated/geqrf_unmqr.hpp"
#include "runtime/cpu/instruction_set.hpp"
#include "test/support/against_lapack.hpp"

//% include "contract/costs.hpp"

namespace tephra::z::testing {
namespace {

/// Hears which instruction set runs.
class SetTaken final : public tuning::Listener {
public:
    SetTaken() : before_(tuning::listen(this)) {}
    ~SetTaken() { tuning::listen(before_); }
    SetTaken(const SetTaken&) = delete;
    SetTaken& operator=(const SetTaken&) = delete;

    void looked_up(const tuning::Parameter& /*parameter*/, int /*size*/,
                   const tuning::Rule& /*rule*/) override {}
    void took(const tuning::Parameter& parameter, std::string_view variant) override {
        if (&parameter == &host_batches::instructions) name = variant;
    }

    std::string_view name = "none";

private:
    Listener* before_;
};

/// The other routines take steps, so that only `parameter` can make vector code run.
void for_each_way(tuning::Parameter& parameter, const std::function<void()>& check) {
    using namespace host_qr;
    const std::array<tuning::Force, 4> others{{{geqrf_variant, "steps"},
                                               {unmqr_variant, "steps"},
                                               {geqp3_variant, "steps"},
                                               {gels_variant, "steps"}}};
    for (const std::string_view steps : {"smallsq", "blocked"}) {  // loops, and LAPACK
        const std::array<tuning::Force, 2> forced{
            {{geqrf::variant, steps}, {unmqr::variant, steps}}};
        BOOST_TEST_CONTEXT("steps, " << steps) {
            check();
        }
    }
    const tuning::Force way(parameter, "lanes");
    const auto widest = static_cast<std::size_t>(cpu::widest_instruction_set());
    for (const std::string_view set : std::span(host_batches::instruction_sets).subspan(widest)) {
        const tuning::Force narrowed(host_batches::instructions, set);
        BOOST_TEST_CONTEXT("lanes, " << set) {
            SetTaken taken;
            check();
            BOOST_TEST(taken.name == set);
        }
    }
}

using Members = std::vector<Member>;

/// One operand of a strided batch in host memory, with padding after each column or row.
class Stored {
public:
    Stored(int rows, int cols, std::size_t count, bool by_rows = false)
        : ld((by_rows ? cols : rows) + 1),
          stride(Index{ld} * (by_rows ? rows : cols)),
          layout{by_rows ? MagmaRowMajor : MagmaColMajor, ld, stride},
          rows_(rows),
          cols_(cols),
          memory_(stride * count + 1, padding) {}

    Stored(const Members& members, Entries Member::* operand, bool by_rows = false)
        : Stored((members[0].*operand).rows, (members[0].*operand).cols, members.size(), by_rows) {
        for (std::size_t b = 0; b < members.size(); ++b) {
            for (int j = 0; j < cols_; ++j) {
                for (int i = 0; i < rows_; ++i) at(b, i, j) = (members[b].*operand)(i, j);
            }
        }
    }

    Scalar* first() { return memory_.data(); }

    /// Nothing but padding may remain.
    void move_to(Members& members, Entries Member::* operand) {
        for (std::size_t b = 0; b < members.size(); ++b) {
            members[b].*operand = Entries::tabulate(
                rows_, cols_, [&](int i, int j) { return std::exchange(at(b, i, j), padding); });
        }
        BOOST_TEST(std::ranges::count(memory_, padding) == std::ssize(memory_));
    }

    int ld;
    Index stride;
    tephra_layout_t layout;

private:
    static inline const Scalar padding = make_scalar<Scalar>(777);

    Scalar& at(std::size_t b, Index i, Index j) {
        return memory_[b * stride + (layout.order == MagmaRowMajor ? i * ld + j : i + j * ld)];
    }

    int rows_;
    int cols_;
    std::vector<Scalar> memory_;
};

/// Which of a call's inputs and outputs are stored by rows, if it takes layouts.
struct ByRows {
    bool inputs = false;
    bool outputs = false;
};

/// A call on host memory. It turns problems into their outputs.
struct Call {
    int m;
    int n;
    int nrhs;
    int count;
    ByRows by_rows;
    magma_queue_t queue;
    Members members;
    std::vector<int> info = std::vector<int>(count, Member::unwritten);

    Call(Members problems, ByRows layouts, magma_queue_t q)
        : m(problems[0].A.rows),
          n(problems[0].A.cols),
          nrhs(problems[0].B.cols),
          count(static_cast<int>(problems.size())),
          by_rows(layouts),
          queue(q),
          members(std::move(problems)) {}

    [[nodiscard]] Stored input(Entries Member::* operand) const {
        return {members, operand, by_rows.inputs};
    }
    [[nodiscard]] Stored output(int rows, int cols) const {
        return {rows, cols, members.size(), by_rows.outputs};
    }
    [[nodiscard]] Stored list() const { return {std::min(m, n), 1, members.size()}; }

    Members finish() {
        for (int b = 0; b < count; ++b) members[b].info = info[b];
        return std::move(members);
    }
};

/// The taus go to C.
Members geqrf_into(Call c) {
    Stored A = c.input(&Member::A);
    Stored QR = c.output(c.m, c.n);
    Stored taus = c.list();
    tephra_zgeqrf_batched_into(c.m, c.n, A.first(), A.layout, QR.first(), QR.layout, taus.first(),
                               taus.stride, c.info.data(), c.count, c.queue);
    QR.move_to(c.members, &Member::A);
    taus.move_to(c.members, &Member::C);
    return c.finish();
}

/// R goes to A, and Q to C. That is whole for an even m, and else thin, and formed in V's place.
Members geqrf_fused(Call c) {
    const int k = c.m % 2 == 0 ? c.m : std::min(c.m, c.n);
    Stored A = c.input(&Member::A);
    Stored Q = c.output(c.m, k);
    Stored R = c.output(k, c.n);
    tephra_zgeqrf_batched_fused(c.m, c.n, k, A.first(), A.layout, Q.first(), Q.layout, R.first(),
                                R.layout, c.count, c.queue);
    R.move_to(c.members, &Member::A);
    Q.move_to(c.members, &Member::C);
    return c.finish();
}

Members geqp3_strided(Call c) {
    Stored A(c.members, &Member::A);
    Stored taus = c.list();
    Dense<int> pivots(c.n, c.count);
    tephra_zgeqp3_batched_strided(c.m, c.n, A.first(), A.ld, A.stride, &pivots(0, 0), c.n,
                                  taus.first(), taus.stride, c.info.data(), c.count, c.queue);
    A.move_to(c.members, &Member::A);
    taus.move_to(c.members, &Member::C);
    for (int b = 0; b < c.count; ++b)
        c.members[b].pivots =
            Dense<int>::tabulate(c.n, 1, [&](int j, int) { return pivots(j, b); });
    return c.finish();
}

/// For factors in A and taus in C.
Members unmqr_strided(magma_side_t side, magma_trans_t trans, Call c) {
    Stored V(c.members, &Member::A);
    Stored taus(c.members, &Member::C);
    Stored B(c.members, &Member::B);
    tephra_zunmqr_batched_strided(side, trans, c.members[0].B.rows, c.nrhs, std::min(c.m, c.n),
                                  V.first(), V.ld, V.stride, taus.first(), taus.stride, B.first(),
                                  B.ld, B.stride, c.info.data(), c.count, c.queue);
    B.move_to(c.members, &Member::B);
    return c.finish();
}

Members gels_strided(Call c) {
    Stored A(c.members, &Member::A);
    Stored B(c.members, &Member::B);
    tephra_zgels_batched_strided(MagmaNoTrans, c.m, c.n, c.nrhs, A.first(), A.ld, A.stride,
                                 B.first(), B.ld, B.stride, c.info.data(), c.count, c.queue);
    A.move_to(c.members, &Member::A);
    B.move_to(c.members, &Member::B);
    return c.finish();
}

/// The rank goes to the pivots.
Members gelsy_fused(Call c) {
    Stored A = c.input(&Member::A);
    Stored B = c.input(&Member::B);
    Stored X = c.output(c.n, c.nrhs);
    std::vector<int> ranks(c.count, Member::unwritten);
    tephra_zgelsy_batched_fused(c.m, c.n, c.nrhs, A.first(), A.layout, B.first(), B.layout,
                                X.first(), X.layout, -1, ranks.data(), c.info.data(), c.count,
                                c.queue);
    X.move_to(c.members, &Member::B);
    for (int b = 0; b < c.count; ++b) c.members[b].pivots = {1, 1, ranks[b]};
    return c.finish();
}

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

/// Columns in each remainder of a group, rows on both sides of each vector's width, and more
/// columns and right-hand sides than move at a time.
const std::vector<Shape> tall_shapes{{1, 1, 1}, {2, 2, 3},  {5, 3, 2},   {4, 4, 1},
                                     {9, 7, 4}, {33, 6, 1}, {18, 17, 19}};
const std::vector<Shape> any_shapes = [] {
    std::vector<Shape> shapes = tall_shapes;
    shapes.insert(shapes.end(), {{1, 5, 2}, {3, 21, 1}});
    return shapes;
}();

struct Subject {
    std::function<Members(Call)> call;
    std::function<void(Kind, const Member& problem, const Member& output)> verify;
    bool takes_layouts = false;
    std::function<void(Members&)> prepare = [](Members&) {};
};

/// Of a NaN, only its place counts: which operand's sign it takes is the compiler's choice.
bool same_outputs(const Member& a, const Member& b) {
    const auto tidy = [](Member member) {
        for (Entries* const operand : {&member.A, &member.B, &member.C}) {
            std::ranges::replace_if(
                operand->entries, [](Scalar x) { return std::isnan(abs1(x)); }, not_a_number);
        }
        return member;
    };
    return identical(tidy(a), tidy(b));
}

/// Hard and healthy members share vectors. Each has the same bits alone, and in every layout.
void check_batch(const Subject& subject, const Shape& shape, magma_queue_t queue) {
    Random random(shape.m + shape.n);
    Members problems(batch_size);
    for (int b = 0; b < batch_size; ++b) problems[b] = problem_like(kind_at(b), shape, random);
    subject.prepare(problems);
    const Members outputs = subject.call({problems, {}, queue});
    for (int b = 0; b < batch_size; ++b) {
        BOOST_TEST_CONTEXT("member " << b) {
            if (b % 2 == 0) subject.verify(kind_at(b), problems[b], outputs[b]);
            BOOST_TEST(same_outputs(subject.call({{problems[b]}, {}, queue})[0], outputs[b]));
        }
    }
    if (!subject.takes_layouts) return;
    for (const ByRows by_rows : {ByRows{true, false}, ByRows{false, true}})
        BOOST_TEST(
            std::ranges::equal(subject.call({problems, by_rows, queue}), outputs, same_outputs));
}

void check_ways(tuning::Parameter& parameter, const Subject& subject,
                const std::vector<Shape>& shapes, magma_queue_t queue) {
    for_each_way(parameter, [&] {
        for (const Shape& shape : shapes) {
            BOOST_TEST_CONTEXT(shape) {
                check_batch(subject, shape, queue);
            }
        }
    });
}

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

BOOST_FIXTURE_TEST_SUITE(geqrf_lanes_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(factors, *only_on({"cpu"})) {
    check_ways(host_qr::geqrf_variant, {geqrf_into, verify_geqrf, true}, any_shapes, queue);
}

BOOST_AUTO_TEST_CASE(whole_factors, *only_on({"cpu"})) {
    check_ways(host_qr::unmqr_variant, {geqrf_fused, verify_Q_and_R, true}, any_shapes, queue);
}

BOOST_AUTO_TEST_CASE(pivoted_factors, *only_on({"cpu"})) {
    const Subject subject{geqp3_strided, verify_geqp3};
    check_ways(host_qr::geqp3_variant, subject, any_shapes, queue);
    const tuning::Force way(geqp3::variant, "triangle");
    check_ways(host_qr::geqp3_variant, subject, {{13, 6}}, queue);
}

BOOST_AUTO_TEST_CASE(products_with_Q, *only_on({"cpu"})) {
    for (int turn = 0; turn < 6; ++turn) {
        const magma_side_t side = turn < 3 ? MagmaLeft : MagmaRight;
        const magma_trans_t trans = nth_transpose(turn);
        const auto verify = [=](Kind kind, const Member& problem, const Member& output) {
            if (!has_all_digits(kind)) return;
            const Dense<Wide> Q = op(trans, whole_Q(problem));
            const Dense<Wide> B = widen(problem.B);
            const Dense<Wide> answer = side == MagmaLeft ? product(Q, B) : product(B, Q);
            BOOST_TEST(error_ratio(widen(output.B), answer, Q.rows) < ratio_limit);
        };
        const auto prepare = [&](Members& problems) {
            problems = geqrf_into({problems, {}, queue});
            for (Member& problem : problems) {
                const Entries B = problem.B;
                if (side == MagmaRight)
                    problem.B =
                        Entries::tabulate(B.cols, B.rows, [&](int i, int j) { return B(j, i); });
            }
        };
        BOOST_TEST_CONTEXT("side " << side << ", trans " << trans) {
            check_ways(host_qr::unmqr_variant,
                       {std::bind_front(unmqr_strided, side, trans), verify, false, prepare},
                       {{1, 1, 1}, {9, 7, 2}, {6, 3, 19}}, queue);
        }
    }
}

BOOST_AUTO_TEST_CASE(least_squares, *only_on({"cpu"})) {
    check_ways(host_qr::gels_variant, {gels_strided, verify_gels}, tall_shapes, queue);
    check_ways(host_qr::gels_variant, {gelsy_fused, verify_gelsy, true}, tall_shapes, queue);
}

BOOST_AUTO_TEST_CASE(signs_and_the_top_of_the_range, *only_on({"cpu"})) {
    const auto check = [&](double alpha, double below, double beta, double tau) {
        const Member problem = problem_of(Entries::from_rows({{alpha}, {below}}));
        const Member output = geqrf_into({{problem}, {}, queue})[0];
        constexpr double slack = ratio_limit * Limits::epsilon();
        BOOST_TEST(std::abs(real(output.A(0, 0)) / beta - 1) <= slack);
        BOOST_TEST(std::abs(real(output.C(0, 0)) - tau) <= slack);
    };
    for_each_way(host_qr::geqrf_variant, [&] {
        const double unit = Limits::max() / 6.0;
        check(3, 4, -5, 1.6);
        check(-3, 4, 5, 1.6);
        check(0, 2, -2, 1);
        check(-3, 0, -3, 0);
        check(3 * unit, 4 * unit, -5 * unit, 1.6);
    });
}

/// Its neighbour has reflections, so the vector code cannot just skip them.
BOOST_AUTO_TEST_CASE(an_infinity_that_nothing_reflects_stays_put, *only_on({"cpu"})) {
    Random random(1);
    Members problems{problem_like(Kind::healthy, {7, 7, 5}, random),
                     problem_like(Kind::triangle, {7, 7, 5}, random)};
    problems[1].A(0, 5) = problems[1].B(3, 2) = make_scalar<Scalar>(Limits::infinity());
    for_each_way(host_qr::geqrf_variant, [&] {
        BOOST_TEST(
            same_bits(geqrf_into({problems, {}, queue})[1].A.entries, problems[1].A.entries));
    });
    for_each_way(host_qr::unmqr_variant, [&] {
        Members factors = geqrf_into({problems, {}, queue});
        factors[1].A(4, 1) = not_a_number;  // a vector whose tau is 0 does not count
        const Members products = unmqr_strided(MagmaLeft, MagmaNoTrans, {factors, {}, queue});
        BOOST_TEST(same_bits(products[1].B.entries, problems[1].B.entries));
    });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
