// Entry points that take strides.

#include "test/support/device_stats.hpp"

namespace tephra::z::testing {

Routine with_strides(Routine routine, const char* name, const std::vector<Argument>& outputs,
                     std::function<int(const Arguments&)> call) {
    using enum Argument;
    std::vector<Argument>& signature = routine.signature;
    for_each_operand([&](const auto& operand) {
        auto place = std::ranges::find(signature, operand.argument);
        if (place++ == signature.end()) return;
        if (*place == lda || *place == ldb || *place == ldc) ++place;
        const bool is_output = std::ranges::count(outputs, operand.argument) > 0;
        signature.insert(place, is_output ? operand.stride_argument : other);
    });
    routine.name = name;
    routine.call = std::move(call);
    routine.form = Form::strided;
    routine.has_long_strides = true;
    return routine;
}

namespace contract {
namespace {

/// A guarded batch's strides are negative. These are positive, and 0 for the `shared` input, if
/// any. Pivots go with A.
void check_forward_strides(const Routine& routine, const Shape& shape, Argument shared,
                           magma_queue_t queue) {
    Random random(21);
    std::vector<Member> problems = random_problems(routine, shape, 5, random);
    const Staged staged(routine, shape, problems, queue);
    const auto is_shared = [&](const auto& operand) {
        return (operand.argument == Argument::pivots ? Argument::A : operand.argument) == shared;
    };
    Arguments arguments = staged.arguments();
    for_each_operand([&](const auto& operand) {
        arguments.*operand.first += (arguments.count - 1) * arguments.*operand.stride;
        arguments.*operand.stride *= is_shared(operand) ? 0 : -1;
    });
    BOOST_TEST(routine.call(arguments) == MAGMA_SUCCESS);

    std::vector<Member> outputs = staged.download();
    for_each_result([&](const auto& result) {  // the call has seen the members in reverse order
        for (int b = 0; b < arguments.count / 2; ++b)
            std::swap(outputs[b].*result.entries, outputs[arguments.count - 1 - b].*result.entries);
    });
    for_each_operand([&](const auto& operand) {
        for (int b = 0; b < arguments.count && is_shared(operand); ++b) {
            BOOST_TEST(same_bits((outputs[b].*operand.entries).entries,
                                 (staged.inputs()[b].*operand.entries).entries));
            problems[b].*operand.entries = problems.back().*operand.entries;
            outputs[b].*operand.entries = outputs.back().*operand.entries;
        }
    });
    verify_all(routine, shape, problems, outputs);
}

/// The strided form has the other's bits, and in the emulator launches no more kernels.
void compare_forms(const Routine& routine, const Routine& strided, const Shape& shape,
                   magma_queue_t queue) {
    Random random(24);
    const std::vector<Member> problems =
        random_problems(routine, shape, shape.n > 32 ? 2 : 5, random);
    const long before = launches;
    const std::vector<Member> expected = run(routine, shape, problems, queue);
    const long between = launches;
    const std::vector<Member> outputs = run(strided, shape, problems, queue);
    if (backend_is("emulated")) BOOST_TEST(launches - between <= between - before, shape);
    verify_all(strided, shape, problems, outputs);
    // Above this order a solve may call cuBLAS, which has other kernels for strides.
    if (shape.n <= 32 || !backend_is("cuda")) BOOST_TEST(identical(outputs, expected), shape);
}

}  // namespace

void any_strides(const Routine& routine, Fixture& fixture) {
    for_each_sample(routine, {routine.shape(9, 6)}, [&](const Shape& shape) {
        check_forward_strides(routine, shape, Argument::other, fixture.queue);
        for (const auto& operand : matrix_operands) {
            if (routine.takes(operand.argument) && !routine.takes(operand.stride_argument) &&
                operand.argument != routine.overwritten && !routine.only_writes(operand.argument))
                check_forward_strides(routine, shape, operand.argument, fixture.queue);
        }
    });
}

/// The last member starts past entry 2^31.
void vast_strides(const Routine& routine, Fixture& fixture) {
    const int steps = routine.has_long_strides ? 1 : 2;
    for_each_sample(routine, {routine.shape(7, 7)}, [&](const Shape& shape) {
        check_far_apart(routine, shape, 21, (Index{1} << 31) / steps + 1, 1 + steps, fixture.queue);
    });
}

void strided_form(const Routine& routine, const Routine& strided, Fixture& fixture) {
    if (backend_is("cuda")) replays_from_a_graph(strided, fixture);
    each_bad_argument(strided, fixture);
    empty_problems(strided, fixture);
    Random random(25);
    for_each_choice_of(routine, [&] {
        for (const int n : {2, 10, 21, 35, up_to(150, 0)}) {
            const Shape shape = routine.shape(n, n, n % 2 == 0 ? 1 : 3, nth_transpose(n));
            if (n > 0)
                compare_forms(routine, strided, oriented(routine, shape, random), fixture.queue);
        }
    });
}

}  // namespace contract
}  // namespace tephra::z::testing
