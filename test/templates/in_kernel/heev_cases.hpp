// heev of tephra.cuh. It follows the suites of heev.cpp.

//% include "in_kernel/spectral_calls.hpp"

namespace tephra::z::testing {

BOOST_FIXTURE_TEST_SUITE(in_kernel_heev_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(hard_matrices_and_ones_that_are_not_finite) {
    for (const in_thread::Instance& instance : in_thread::of_heev()) {
        const Routine routine = in_a_thread(diagonalising, instance);
        const Decomposition kind{routine, eigenproblem, eigenvalues.arranged,
                                 eigenvalues.verify_failure};
        const std::vector<Example> examples = hard_matrices(instance.rows, Examples());
        for (const magma_vec_t job : jobs) {
            const Shape shape = square(instance.rows, job, job);
            check_examples(kind, shape, examples, queue);
            check_not_finite(kind, shape, queue);
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
