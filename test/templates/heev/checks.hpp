// The checks that eigenvalues and the SVD share.

#include "generated/util_moves.hpp"
#include "magma_lapack.h"
#include "test/support/device_stats.hpp"

//% include "contract/matrices.hpp"
//% include "contract/own_shapes.hpp"
//% include "contract/shared_memory.hpp"
//% include "heev/ratios.hpp"
//% include "heev/examples.hpp"

namespace tephra::z::testing {
namespace {

/// Unheard, or it would count as a call that took the choice.
inline int choice_of(const tuning::Parameter& parameter) {
    tuning::Listener* const listener = tuning::listen(nullptr);
    const int choice = parameter.choice(0, 1);
    tuning::listen(listener);
    return std::stoi(std::string(parameter.declaration().choices[choice]));
}

/// What an output holds before the call. It is finite, so that a NaN there has been written.
const Scalar blank = make_scalar<Scalar>(Member::unwritten);

/// For LAPACK to work on. OpenBLAS's complex gemv reads one entry past the end of a row.
inline std::vector<Scalar> with_spare_column(const Entries& A) {
    return resized(A, A.rows, A.cols + 1).entries;
}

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

inline void verify_not_finite(const Decomposition& kind, const Shape& shape, const Member& problem,
                              const Member& output) {
    BOOST_TEST(output.info == 1);
    BOOST_TEST(is_all_nan(output.values));
    kind.verify_failure(shape, problem, output);
}

/// In a batch so short that even the emulator gives each member several blocks.
inline void check_pair_with_nan(const Decomposition& kind, const Shape& shape, const Entries& A,
                                magma_queue_t queue) {
    Entries spoiled = A;
    spoiled(shape.m - 1, shape.n - 1) = not_a_number;
    const std::vector<Member> problems{kind.problem(shape, spoiled), kind.problem(shape, A)};
    const std::vector<Member> outputs = run(kind.routine, shape, problems, queue);
    BOOST_TEST_CONTEXT(shape) {
        verify_not_finite(kind, shape, problems[0], outputs[0]);
        kind.routine.verify(shape, problems[1], outputs[1]);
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
            verify_not_finite(kind, shape, hard[b], outputs[b]);
        }
    }
    BOOST_TEST_CONTEXT(shape) {
        kind.routine.verify(shape, hard.back(), outputs.back());
    }
}

/// Zeros take the same memory as any other matrix, and the least time.
inline void check_workspace(const Decomposition& kind, const Shape& shape, int count,
                            magma_queue_t queue) {
    const Member problem = kind.problem(shape, Entries(shape.m, shape.n));
    device_stats.clear();
    const Member output = run(kind.routine, shape, std::vector(count, problem), queue).back();
    const auto matrices = static_cast<double>(sizeof(Scalar) * problem.A.entries.size() * count);
    const double multiple = static_cast<double>(device_stats[0].scratch_peak) / matrices;
    BOOST_TEST_CONTEXT(shape << ", " << count << " members") {
        BOOST_TEST(multiple <= 3);
        if (std::max(shape.m, shape.n) > 8) BOOST_TEST(multiple > 0);
        kind.routine.verify(shape, problem, output);
    }
}

/// More members than a GPU takes at a time, if it needs room for this many copies of each.
inline void check_batch_in_parts(const Routine& routine, const Shape& shape, int copies,
                                 magma_queue_t queue) {
    const Index part = moves::members_at_a_time(Index{copies} * shape.m * shape.n, *queue);
    contract::check_huge_batch(routine, shape, static_cast<int>(part) + 3, queue);
}

/// The rules of a call, for a shape whose jobs take other kernels than the contract's.
inline void check_rules(const Routine& routine, const Shape& shape, Fixture& fixture) {
    if (backend_is("cuda")) contract::check_graph(routine, shape, fixture.queue);
    if (!backend_is("cpu")) contract::check_only_enqueues(routine, shape, fixture.queue);
    if (backend_is("emulated")) contract::check_failing_allocations(routine, shape, fixture);
}

}  // namespace
}  // namespace tephra::z::testing
