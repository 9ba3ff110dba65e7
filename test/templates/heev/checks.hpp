// The checks that eigenvalues and the SVD share.

#include "magma_lapack.h"
#include "test/support/device_stats.hpp"

//% include "contract/matrices.hpp"
//% include "contract/own_shapes.hpp"
//% include "contract/shared_memory.hpp"
//% include "heev/ratios.hpp"
//% include "heev/examples.hpp"

namespace tephra::z::testing {
namespace {

/// What an output holds before the call. It is finite, so that a NaN there has been written.
const Scalar blank = make_scalar<Scalar>(Member::unwritten);

inline Shape with_jobs(Shape shape, magma_vec_t job, magma_vec_t job_C = MagmaVec) {
    shape.job = job;
    shape.job_C = job_C;
    return shape;
}

/// A routine, and what these checks must know besides.
struct Decomposition {
    const Routine& routine;
    Member (*problem)(const Shape&, const Entries& A);

    /// An example's values, as the routine returns them.
    Values (*arranged)(Values);

    /// For a member that is not finite, apart from its info and values.
    void (*verify_failure)(const Shape&, const Member& problem, const Member& output);
};

/// In one batch.
inline void check_examples(const Decomposition& kind, const Shape& shape,
                           const std::vector<Example>& examples, magma_queue_t queue) {
    std::vector<Member> problems;
    problems.reserve(examples.size());
    for (const Example& example : examples) problems.push_back(kind.problem(shape, example.A));
    const std::vector<Member> outputs = run(kind.routine, shape, problems, queue);
    for (std::size_t b = 0; b < examples.size(); ++b) {
        const auto& [A, values, name] = examples[b];
        BOOST_TEST_CONTEXT(shape << ", " << name) {
            kind.routine.verify(shape, problems[b], outputs[b]);
            if (values.empty()) continue;
            BOOST_TEST(values_ratio(A, values_of(outputs[b]), kind.arranged(values)) <
                       ratio_limit * coarseness(A));
        }
    }
}

/// The last of the hard members is finite, but may take longer than its neighbours.
inline void check_not_finite(const Decomposition& kind, const Shape& shape, magma_queue_t queue) {
    Random random(shape.m);
    std::vector<Member> hard;
    for (const Entries& A : not_finite(shape.m, shape.n, random))
        hard.push_back(kind.problem(shape, A));
    const Grading& grading = gradings[0];
    hard.push_back(kind.problem(shape, with_grades(Entries::random(shape.m, shape.n, random),
                                                   grading.value, grading.value)));
    const std::vector<Member> outputs = run_among_healthy(kind.routine, shape, hard, queue);
    for (std::size_t b = 0; b + 1 < hard.size(); ++b) {
        BOOST_TEST_CONTEXT(shape << ", problem " << b) {
            BOOST_TEST(outputs[b].info == 1);
            BOOST_TEST(is_all_nan(outputs[b].values));
            kind.verify_failure(shape, hard[b], outputs[b]);
        }
    }
    BOOST_TEST_CONTEXT(shape) {
        kind.routine.verify(shape, hard.back(), outputs.back());
    }
}

/// The emulator frees scratch only as the queue runs, so its peak is all that a call takes.
inline void check_workspace(const Decomposition& kind, const Shape& shape, int count,
                            magma_queue_t queue) {
    Routine measured = kind.routine;
    measured.call = [&](const Arguments& arguments) {
        std::size_t& peak = device_stats[0].peak;
        magma_queue_sync(queue);
        peak = 0;
        const DeviceArray<char> sets_the_peak(1);
        const std::size_t before = peak;
        const int code = kind.routine.call(arguments);
        BOOST_TEST(before > 0U);
        BOOST_TEST(peak - before <= 3 * sizeof(Scalar) * shape.m * shape.n * count);
        return code;
    };
    // Zeros take the same memory as any other matrix, and the least time.
    const Member problem = kind.problem(shape, Entries(shape.m, shape.n));
    BOOST_TEST_CONTEXT(shape << ", " << count << " members") {
        kind.routine.verify(shape, problem,
                            run(measured, shape, std::vector(count, problem), queue).back());
    }
}

/// The rules of a call, for a shape whose jobs take other kernels than the contract's.
inline void check_rules(const Routine& routine, const Shape& shape, Fixture& fixture) {
    if (backend_is("cuda")) contract::check_graph(routine, shape, fixture.queue);
    if (!backend_is("cpu")) contract::check_only_enqueues(routine, shape, fixture.queue);
    if (backend_is("emulated")) contract::check_failing_allocations(routine, shape, fixture);
}

}  // namespace
}  // namespace tephra::z::testing
