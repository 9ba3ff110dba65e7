// The checks of the cpu back end's ways to eigenvalues and to the SVD.

//% include "contract/instruction_sets.hpp"

namespace tephra::z::testing {
namespace {

/// Hard matrices share vectors, and take different numbers of sweeps. Each has the same bits alone.
void check_lanes(const Decomposition& kind, const Shape& shape,
                 const std::vector<Example>& examples, magma_queue_t queue) {
    std::vector<Member> problems;
    problems.reserve(examples.size());
    for (const Example& example : examples) problems.push_back(kind.problem(shape, example.A));
    for_each_instruction_set([&] {
        check_examples(kind, shape, examples, queue);
        check_not_finite(kind, shape, queue);
        const std::vector<Member> outputs = run(kind.routine, shape, problems, queue);
        for (std::size_t b = 0; b < problems.size(); ++b) {
            BOOST_TEST(identical(run(kind.routine, shape, {problems[b]}, queue)[0], outputs[b]),
                       shape << ", " << examples[b].name);
        }
    });
}

}  // namespace
}  // namespace tephra::z::testing
