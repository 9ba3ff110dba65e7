// No limit but memory.

#include "test/support/vast_memory.hpp"

namespace tephra::z::testing::contract {
namespace {

/// After a call that failed with this code.
void check_no_member_seems_done(const Routine& routine, const Staged& staged, int code) {
    if (!routine.takes(Argument::info) && !routine.takes(Argument::optional_info)) return;
    for (const Member& output : staged.download()) BOOST_TEST(output.info == code);
}

}  // namespace

void check_huge_batch(const Routine& routine, const Shape& shape, int count, magma_queue_t queue) {
    Random random(8);
    const std::vector<Member> problems = random_problems(routine, shape, 7, random);
    const Staged staged(routine, shape, problems, queue, count);
    BOOST_TEST(routine.call(staged.arguments()) == MAGMA_SUCCESS);
    const std::vector<Member> outputs = staged.download();
    verify_all(routine, shape, problems, outputs);
    int wrong = 0;
    for (int b = 0; b < count; ++b)
        wrong += identical(outputs[b], outputs[b % problems.size()]) ? 0 : 1;
    BOOST_TEST(wrong == 0);
}

void huge_batches(const Routine& routine, Fixture& fixture) {
    const Shape shape = routine.shape(2, 2, 1);
    // The emulator is too slow for that many blocks, and the cpu has no grid to outgrow.
    if (!backend_is("cuda"))
        return check_huge_batch(routine, shape, backend_is("cpu") ? 65'537 : 1'031, fixture.queue);
    for_each_variant(routine.parameters,
                     [&] { check_huge_batch(routine, shape, 65'537, fixture.queue); });
    check_huge_batch(routine, shape, 1'000'003, fixture.queue);
}

int check_full_device(const Routine& routine, const Shape& shape, Fixture& fixture) {
    Random random(14);
    const std::vector<Member> problems = random_problems(routine, shape, 2, random);
    const Staged staged(routine, shape, problems, fixture.queue);

    auto ballast = fill_device(fixture.errors);
    const int code = routine.call(staged.arguments());
    ballast.clear();
    if (code != MAGMA_SUCCESS) {
        BOOST_TEST(code == MAGMA_ERR_DEVICE_ALLOC);
        fixture.errors.expect(MAGMA_ERR_DEVICE_ALLOC);
        check_no_member_seems_done(routine, staged, code);
        staged.restore();
        BOOST_TEST(routine.call(staged.arguments()) == MAGMA_SUCCESS);
    }
    verify_all(routine, shape, problems, staged.download());
    return code;
}

void a_full_device(const Routine& routine, Fixture& fixture) {
    check_full_device(routine, routine.shape(70, 70), fixture);
}

void offsets_past_two_billion(const Routine& routine, Fixture& fixture) {
    Random random(9);
    for (const int order : {11, 41, up_to(120, 90)}) {
        // A and B are the top rows of one array, whose last columns start past entry 2^31.
        const Shape shape = routine.shape(order, order, std::min(order, routine.largest_order));
        const int n = shape.n;
        const int ld = INT_MAX / (n - 3);
        const VastMemory memory(sizeof(Scalar) * ld * n);
        auto* const A = static_cast<Scalar*>(memory.data());
        const std::vector<Member> problems = random_problems(routine, shape, 1, random);
        const Staged staged(routine, shape, problems, fixture.queue);
        const Member& input = staged.inputs()[0];
        const int rows = input.A.rows;
        const Dense<Scalar>& X = input.B;
        Scalar* const B = A + rows;
        const DeviceArray<Scalar*> pointers({A, B}, fixture.queue);

        Arguments arguments = staged.arguments();
        arguments.A = pointers.data();
        arguments.first_A = A;
        arguments.B = pointers.data() + 1;
        arguments.first_B = B;
        arguments.lda = arguments.ldb = ld;

        magma_zsetmatrix(rows, n, input.A.entries.data(), rows, A, ld, fixture.queue);
        magma_zsetmatrix(X.rows, X.cols, X.entries.data(), X.rows, B, ld, fixture.queue);
        BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS);
        std::vector<Member> outputs = staged.download();
        magma_zgetmatrix(rows, n, A, ld, outputs[0].A.entries.data(), rows, fixture.queue);
        magma_zgetmatrix(X.rows, X.cols, B, ld, outputs[0].B.entries.data(), X.rows, fixture.queue);
        verify_all(routine, shape, problems, outputs);
    }
}

void check_failing_allocations(const Routine& routine, const Shape& shape, Fixture& fixture) {
    Random random(10);
    const std::vector<Member> problems = random_problems(routine, shape, 1, random);
    const Staged staged(routine, shape, problems, fixture.queue);
    const auto call = [&] {
        const int code = routine.call(staged.arguments());
        if (code != MAGMA_SUCCESS) check_no_member_seems_done(routine, staged, code);
        return code;
    };
    BOOST_TEST(fixture.fail_each_allocation(call) > 0);
    verify_all(routine, shape, problems, run(routine, shape, problems, fixture.queue));
}

void each_allocation_fails(const Routine& routine, Fixture& fixture) {
    // A varied batch makes the same launches whatever its sizes.
    for (const Shape& shape : small_and_large(routine)) {
        check_failing_allocations(routine, shape, fixture);
        if (routine.form == Form::varied) break;
    }
}

}  // namespace tephra::z::testing::contract
