// The contract for a routine that brings its own shapes and hard matrices.

/// What a routine takes of the contract besides its calls. Its own cases have the shapes.
// clang-format off
#define TEPHRA_CONTRACT_OWN_SHAPES(routine)                                                        \
    TEPHRA_CONTRACT_CALLS(by_the_tables_if_slow(routine))                                          \
    TEPHRA_CONTRACT_CASE(routine, same_bits_everywhere)                                            \
    TEPHRA_CONTRACT_CASE(routine, eight_threads_at_once)                                           \
    TEPHRA_CONTRACT_CASE(routine, offsets_past_two_billion, TEPHRA_IN_VAST_MEMORY)                 \
    BOOST_AUTO_TEST_CASE(a_long_batch, * unsanitized()) { check_long_batch(routine, queue); }
// clang-format on

namespace tephra::z::testing {
namespace {

/// More members than a grid has blocks along y.
inline void check_long_batch(const Routine& routine, magma_queue_t queue) {
    const auto check = [&] {
        contract::check_huge_batch(routine, routine.shape(4, 2, 1), up_to(65'537, 131), queue);
    };
    if (!backend_is("cuda")) return check();
    for (tuning::Parameter* parameter : routine.parameters) {
        for (const std::string_view choice : parameter->declaration().choices) {
            const tuning::Force way(*parameter, choice);
            check();
        }
    }
    if (routine.parameters.empty()) check();
}

/// Returns the outputs for the hard problems. Each has had a healthy one beside it, in the same
/// warp if they are small, whose bits must be those that it gets among its own kind.
inline std::vector<Member> run_among_healthy(const Routine& routine, const Shape& shape,
                                             const std::vector<Member>& hard, magma_queue_t queue) {
    Random random(shape.m + shape.n);
    const Member healthy = random_problems(routine, shape, 1, random)[0];
    std::vector<Member> problems(2 * hard.size(), healthy);
    const Member undisturbed = run(routine, shape, problems, queue)[0];
    for (std::size_t b = 0; b < hard.size(); ++b) problems[2 * b] = hard[b];
    const std::vector<Member> outputs = run(routine, shape, problems, queue);
    std::vector<Member> of_hard;
    for (std::size_t b = 0; b < hard.size(); ++b) {
        BOOST_TEST(identical(outputs[2 * b + 1], undisturbed), shape << ", beside problem " << b);
        of_hard.push_back(outputs[2 * b]);
    }
    return of_hard;
}

/// A column with no gaps is also a matrix by rows with an ld of 1, and a row likewise by columns.
inline void turn_if_lone(int rows, int cols, magma_order_t& order, int& ld) {
    if ((order == MagmaColMajor ? cols : rows) != 1) return;
    order = order == MagmaColMajor ? MagmaRowMajor : MagmaColMajor;
    ld = 1;
}

/// The call, with its arguments changed, must be refused for the one at this position.
inline void check_refused(Routine routine, const Shape& shape, int position, Fixture& fixture,
                          const std::function<void(Arguments&)>& change) {
    routine.call = [&, call = routine.call](Arguments arguments) {
        change(arguments);
        BOOST_TEST(call(arguments) == -position, shape);
        fixture.errors.expect(-position);
        return MAGMA_SUCCESS;
    };
    Random random(position);
    const Member problem = random_problems(routine, shape, 1, random)[0];
    const Member output = run(routine, shape, {problem}, fixture.queue)[0];
    BOOST_TEST(same_bits(output.A.entries, problem.A.entries));
    BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    BOOST_TEST(same_bits(output.C.entries, problem.C.entries));
    if (routine.takes(Argument::info)) BOOST_TEST(output.info == -position);
}

}  // namespace
}  // namespace tephra::z::testing
