// No limit but memory.

#include "test/support/vast_memory.hpp"

namespace tephra::z::testing::contract {
namespace {

/// After a call that failed with this code.
void check_no_member_seems_done(const Routine& routine, const Staged& staged, int code) {
    if (!routine.takes(Argument::info) && !routine.takes(Argument::optional_info)) return;
    for (const Member& output : staged.download()) BOOST_TEST(output.info == code);
}

/// With each member's matrices one above another, in an array of this leading dimension. Its
/// values start in the next column, and have the same stride in their own units.
void check_far_apart(const Routine& routine, const Shape& shape, int ld, Index stride, int count,
                     magma_queue_t queue) {
    Random random(9);
    const std::vector<Member> problems = random_problems(routine, shape, count, random);
    const Staged staged(routine, shape, problems, queue);
    const Index end = Index{ld} * shape.n;
    const int value_count = staged.inputs()[0].values.rows;
    const VastMemory memory(sizeof(Scalar) * (end + value_count + stride * (count - 1)));
    Arguments arguments = staged.arguments();
    std::list<DeviceArray<Scalar*>> tables;
    auto* top = static_cast<Scalar*>(memory.data());
    for (const auto& operand : matrix_operands) {
        std::vector<Scalar*> pointers(count);
        for (Index b = 0; b < count; ++b) {
            const Dense<Scalar>& X = staged.inputs()[b].*operand.entries;
            pointers[b] = top + b * stride;
            magma_zsetmatrix(X.rows, X.cols, X.entries.data(), std::max(X.rows, 1), pointers[b], ld,
                             queue);
        }
        arguments.*operand.pointers = tables.emplace_back(pointers, queue).data();
        arguments.*operand.first = top;
        arguments.*operand.ld = ld;
        arguments.*operand.stride = stride;
        top += (staged.inputs()[0].*operand.entries).rows;
    }
    const bool moves_values = value_count > 0 && routine.form == Form::strided;
    if (moves_values) {
        arguments.first_values = reinterpret_cast<Real*>(static_cast<Scalar*>(memory.data()) + end);
        arguments.stride_values = stride;
    }
    BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS);
    std::vector<Member> outputs = staged.download();
    for (Index b = 0; b < count && moves_values; ++b) {
        magma_getvector(value_count, sizeof(Real), arguments.first_values + b * stride, 1,
                        outputs[b].values.entries.data(), 1, queue);
    }
    for (const auto& operand : matrix_operands) {
        for (Index b = 0; b < count; ++b) {
            Dense<Scalar>& X = outputs[b].*operand.entries;
            magma_zgetmatrix(X.rows, X.cols, arguments.*operand.first + b * stride, ld,
                             X.entries.data(), std::max(X.rows, 1), queue);
        }
    }
    verify_all(routine, shape, problems, outputs);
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
    Random random(22);
    const Shape shape = oriented(routine, routine.shape(2, 2, 1), random);
    // The emulator is too slow for that many blocks, and the cpu has no grid to outgrow.
    if (!backend_is("cuda"))
        return check_huge_batch(routine, shape, backend_is("cpu") ? 65'537 : 1'031, fixture.queue);
    for_each_variant_of(routine, [&] { check_huge_batch(routine, shape, 65'537, fixture.queue); });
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
    Random random(23);
    check_full_device(routine, oriented(routine, routine.shape(70, 70), random), fixture);
}

void offsets_past_two_billion(const Routine& routine, Fixture& fixture) {
    std::vector<Shape> shapes;
    for (const int order : {11, 41, up_to(120, 90)})
        shapes.push_back(routine.shape(order, order, routine.shape(order, order).n));
    for_each_sample(routine, shapes, [&](const Shape& shape) {
        // The last columns start past entry 2^31.
        check_far_apart(routine, shape, INT_MAX / (shape.n - 3), 0, 1, fixture.queue);
    });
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
    std::vector<Shape> shapes = small_and_large(routine);
    if (routine.form == Form::varied) shapes.resize(1);  // its launches do not follow its sizes
    for_each_sample(routine, shapes, [&](const Shape& shape) {
        check_failing_allocations(routine, shape, fixture);
    });
}

}  // namespace tephra::z::testing::contract
