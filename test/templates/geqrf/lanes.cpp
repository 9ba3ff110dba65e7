// QR and least squares in each of the cpu back end's ways, with each instruction set.

#include <numeric>

#include "generated/geqrf_geqp3.hpp"
#include "generated/geqrf_lanes.hpp"
#include "generated/geqrf_unmqr.hpp"
#include "test/support/against_lapack.hpp"

//% include "contract/costs.hpp"
//% include "contract/instruction_sets.hpp"
//% include "geqrf/lanes/calls.hpp"
//% include "geqrf/lanes/problems.hpp"
//% include "geqrf/lanes/answers.hpp"

namespace tephra::z::testing {
namespace {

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
    for_each_instruction_set(check);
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
