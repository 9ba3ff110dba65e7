// What the suites of the inverse and of QR share.

//% include "contract/costs.hpp"

namespace tephra::z::testing {
namespace {

void check_each_way(const Routine& routine, magma_queue_t queue) {
    Random random(1);
    for_each_choice_of(routine, [&] {
        for (const int n : {1, 2, 7, 8, 9, 17, 33})
            check_random(routine, routine.shape(n + n % 3, n), 2, random, queue);
        contract::check_hard_batch(routine, routine.shape(10, 10), random, queue);
    });
}

Member output_for(const Routine& routine, const Entries& A, magma_queue_t queue) {
    return run(routine, {A.rows, A.cols}, {problem_of(A)}, queue)[0];
}

void check_matrix(const Routine& routine, const Entries& A, magma_queue_t queue) {
    BOOST_TEST_CONTEXT(A.rows << " x " << A.cols) {
        routine.verify({A.rows, A.cols}, problem_of(A), output_for(routine, A, queue));
    }
}

/// In the top left corner of an identity.
Entries embedded(const Entries& A, int order) {
    return Entries::tabulate(order, order, [&](int i, int j) {
        return i < A.rows && j < A.cols ? A(i, j) : make_scalar<Scalar>(i == j ? 1 : 0);
    });
}

}  // namespace
}  // namespace tephra::z::testing
