// Least squares, of full rank and of any.

#include "generated/geqrf_geqp3.hpp"
#include "magma_lapack.h"

//% include "geqrf/matrices.hpp"
//% include "geqrf/ways.hpp"
//% include "geqrf/least_squares.hpp"

namespace tephra::z::testing {
namespace {

Shape shape_of(const Member& problem, magma_trans_t trans = MagmaNoTrans) {
    return {problem.A.rows, problem.A.cols, problem.B.cols, trans};
}

Member solved(const Routine& routine, const Member& problem, magma_queue_t queue) {
    return run(routine, shape_of(problem), {problem}, queue)[0];
}

/// fused takes only some systems, so each check has at least one of those.
void for_each_way(const std::function<void()>& body) {
    for_each_choice({&gels::variant}, body);
}

void for_each_way_of_steps(const std::function<void()>& body) {
    const tuning::Force way(gels::variant, "steps");
    for_panel_and_blocked(body);
}

bool is_all_nan(const Entries& X) {
    return std::ranges::all_of(X.entries, [](Scalar x) { return std::isnan(real(x)); });
}

void verify_each(const Routine& routine, const Shape& shape, const std::vector<Member>& problems,
                 const std::vector<Member>& outputs) {
    for (std::size_t b = 0; b < problems.size(); ++b) {
        BOOST_TEST_CONTEXT(shape << ", problem " << b) {
            routine.verify(shape, problems[b], outputs[b]);
        }
    }
}

/// A and B of integers, at the ends of the range and where their squares leave it. The norms of
/// the largest overflow.
std::vector<Member> at_each_scale(const Entries& A, const Entries& B, int rank) {
    constexpr int least = Limits::min_exponent;
    constexpr int most = Limits::max_exponent;
    constexpr int digits = Limits::digits;
    std::vector<Member> problems;
    for (const auto& [of_A, of_B] : {std::pair{least - 6, least - 6},
                                     {least - 6, least + 2 * digits},
                                     {least + digits + 2, least},
                                     {most - digits, most - digits},
                                     {most, most},
                                     {most, most / 2},
                                     {digits, most}})
        problems.push_back(system_of(just_below(of_A, A), just_below(of_B, B), rank));
    return problems;
}

/// With right-hand sides that A can reach, but for roundoff.
Member consistent(const Entries& A, int nrhs, int rank, Random& random) {
    return system_of(A, product(A, Entries::random(A.cols, nrhs, random)), rank);
}

/// With right-hand sides that are mostly within its reach, so that the solutions are not small.
Member nearly_consistent(const Entries& A, int nrhs, int rank, Random& random) {
    const Entries B = product(A, Entries::random(A.cols, nrhs, random));
    return system_of(A, disturbed(B, -8, random), rank);
}

}  // namespace
}  // namespace tephra::z::testing

//% include "geqrf/gels/full_rank.hpp"
//% include "geqrf/gels/any_rank.hpp"
