// gesvd of tephra.cuh. It follows the suites of gesvd.cpp.

//% include "in_kernel/spectral_calls.hpp"

namespace tephra::z::testing {

BOOST_FIXTURE_TEST_SUITE(in_kernel_gesvd_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(hard_matrices_and_ones_that_are_not_finite) {
    Routine with_adjoint = decomposing;
    with_adjoint.prepare = decomposing_into.prepare;
    with_adjoint.verify = decomposing_into.verify;
    for (const in_thread::Instance& instance : in_thread::of_gesvd()) {
        const Routine routine = in_a_thread(with_adjoint, instance);
        const Decomposition kind{routine, svd_problem, as_singular_values, verify_failed_svd};
        const Shape thin{instance.rows, instance.cols};
        const std::vector<Example> examples = hard_matrices(thin, Examples());
        for (const Shape& shape :
             {instance.whole_bases ? whole_bases(thin) : thin, values_only(thin)}) {
            check_examples(kind, shape, examples, queue);
            check_not_finite(kind, shape, queue);
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
