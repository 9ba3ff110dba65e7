// Matrices that are singular, not finite, or at the ends of the range.

#include "test/support/residuals.hpp"

namespace tephra::z::testing::contract {
namespace {

using Limits = std::numeric_limits<Real>;

/// What can be asked of a hard member's own output. Its pivots are in range in any case.
enum class Demand { nothing, finite_factors, full_verification };

struct MatrixKind {
    const char* name;
    Demand demand;
    std::function<void(Member&)> inflict;
};

void scale(Member& member, Real factor) {
    for (Scalar& entry : member.A.entries) entry *= factor;
    for (Scalar& entry : member.B.entries) entry *= factor;
}

std::function<void(Member&)> planting(Real value) {
    return [value](Member& member) {
        member.A(member.A.rows / 2, member.A.cols / 3) = make_scalar<Scalar>(value);
    };
}

std::vector<MatrixKind> hard_kinds() {
    const auto zero_column = [](Member& member) {
        for (int i = 0; i < member.A.rows; ++i) member.A(i, member.A.cols / 2) = {};
    };
    const auto grade_rows = [](Member& member) {
        Dense<Scalar>& A = member.A;
        A = Dense<Scalar>::tabulate(A.rows, A.cols, [&](int i, int j) {
            return A(i, j) * std::ldexp(Real(1), i * 7 % 20);
        });
    };
    return {
        {"zero", Demand::full_verification, [](Member& member) { scale(member, 0); }},
        {"zero column", Demand::full_verification, zero_column},
        {"graded", Demand::full_verification, grade_rows},
        {"huge", Demand::full_verification,
         [](Member& member) { scale(member, Limits::max() / 0x1p14F); }},
        {"tiny", Demand::full_verification,
         [](Member& member) { scale(member, Limits::min() * 0x1p14F); }},
        {"subnormal", Demand::finite_factors,
         [](Member& member) { scale(member, Limits::min() / 0x1p6F); }},
        {"one NaN", Demand::nothing, planting(Limits::quiet_NaN())},
        {"one infinity", Demand::nothing, planting(Limits::infinity())},
        {"all NaN", Demand::nothing, [](Member& member) { scale(member, Limits::quiet_NaN()); }},
    };
}

}  // namespace

/// Hard and healthy members alternate, so that they share warps and blocks.
void check_hard_batch(const Routine& routine, const Shape& shape, Random& random,
                      magma_queue_t queue) {
    const std::vector<MatrixKind> kinds = hard_kinds();
    const Member healthy = random_problems(routine, shape, 1, random)[0];
    std::vector<Member> problems(2 * kinds.size(), healthy);
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind].inflict(problems[2 * kind]);

    const Member undisturbed = run(routine, shape, {healthy}, queue)[0];
    const std::vector<Member> outputs = run(routine, shape, problems, queue);
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        BOOST_TEST_CONTEXT(shape << ", " << kinds[kind].name) {
            const Member& output = outputs[2 * kind];
            BOOST_TEST(identical(outputs[2 * kind + 1], undisturbed));
            if (routine.takes(Argument::pivots))
                BOOST_TEST(pivots_in_range(output.pivots.entries, shape.m));
            if (kinds[kind].demand != Demand::nothing) BOOST_TEST(is_finite(output.A));
            if (kinds[kind].demand == Demand::full_verification)
                routine.verify(shape, problems[2 * kind], output);
        }
    }
}

void hard_matrices_among_healthy_ones(const Routine& routine, Fixture& fixture) {
    Random random(5);
    for_each_variant_of(routine, [&] {
        for (const int n : {2, 3, 8, 11, 19, 34}) {
            check_hard_batch(routine, routine.shape(n, n, 1, nth_transpose(n / 3)), random,
                             fixture.queue);
        }
    });
}

}  // namespace tephra::z::testing::contract
