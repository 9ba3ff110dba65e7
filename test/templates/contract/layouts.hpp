// Entry points whose matrices may be stored by rows, and whose results may go elsewhere.

#include "runtime/cpu/team.hpp"

namespace tephra::z::testing {
namespace {

/// Each of the routine's inputs by columns or by rows, with its output likewise or in place.
std::vector<Layouts> all_layouts(const Routine& routine) {
    std::vector<Layouts> all{{}};
    if (routine.takes(Argument::output))
        all.insert(all.end(), {{{}, false}, {{Argument::output}, false}});
    for (const auto& operand : matrix_operands) {
        if (!routine.takes(operand.layout_argument)) continue;
        for (Layouts layouts : std::vector(all)) {
            layouts.by_rows.push_back(operand.argument);
            all.push_back(std::move(layouts));
        }
    }
    return all;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Layouts& layouts) {
    for (const Argument matrix : {Argument::A, Argument::B, Argument::C, Argument::output})
        out << (layouts.order_of(matrix) == MagmaRowMajor ? 'R' : 'C');
    return out << (layouts.in_place ? " in place" : "");
}

Routine with_layouts(Routine routine, const char* name, Argument overwritten,
                     std::function<int(const Arguments&)> call) {
    using enum Argument;
    std::vector<Argument>& signature = routine.signature;
    for_each_operand([&](const auto& operand) {
        auto place = std::ranges::find(signature, operand.argument);
        if (place++ == signature.end()) return;
        if (*place != lda && *place != ldb && *place != ldc) {  // a list; pivots go with A
            const bool is_output = overwritten == A || operand.argument == values;
            signature.insert(place, is_output ? operand.stride_argument : other);
            return;
        }
        *place++ = operand.layout_argument;
        if (operand.argument == overwritten) signature.insert(place, {output, layout_output});
    });
    routine.name = name;
    routine.call = std::move(call);
    routine.form = Form::strided;
    routine.has_long_strides = true;
    routine.overwritten = overwritten;
    routine.layouts = [all = all_layouts(routine)](const Shape& shape) {
        Random random(shape.m + 37 * shape.n + 101 * shape.k);
        return all[uniform(random, 0, static_cast<int>(all.size()) - 1)];
    };
    return routine;
}

Routine in_place(Routine routine) {
    routine.layouts = Routine{}.layouts;
    return routine;
}

Routine without_info(Routine routine) {
    routine.configure = [others = routine.configure](Arguments& arguments) {
        others(arguments);
        arguments.info = nullptr;
    };
    return routine;
}

namespace contract {

/// `plain` takes its matrices by columns, and in place. Where there are many layouts, the emulator
/// gets some, which move on with each order. If `plain` has no parameters, a small matrix takes one
/// kernel.
void check_layouts(const Routine& plain, const Routine& laid_out, const Shape& shape,
                   magma_queue_t queue) {
    Random random(26);
    const std::vector<Member> problems =
        random_problems(plain, shape, shape.n > 32 ? 2 : 5, random);
    const long before = launches;
    const std::vector<Member> expected = run(plain, shape, problems, queue);
    const bool takes_one_kernel = backend_is("emulated") && launches == before + 1;
    verify_all(plain, shape, problems, expected);

    Routine routine = laid_out;
    int turn = shape.m;
    const std::vector<Layouts> all = all_layouts(routine);
    for (const Layouts& layouts : all) {
        if (all.size() > 6 && backend_is("emulated") && turn++ % 5 > 1) continue;
        routine.layouts = [&](const Shape&) { return layouts; };
        const long earlier = launches;
        BOOST_TEST(identical(run(routine, shape, problems, queue), expected),
                   shape << ", " << layouts);
        if (takes_one_kernel && shape.n <= 32 && shape.m <= 32 && plain.parameters.empty())
            BOOST_TEST(launches == earlier + 1, shape << ", " << layouts);
    }
}

void same_bits_in_every_layout(const Routine& plain, const Routine& laid_out, Fixture& fixture) {
    Random random(27);
    const auto check = [&](const Routine& routine, int m, int n, int k) {
        const Shape shape = routine.shape(m, n, k, nth_transpose(m + k));
        check_layouts(routine, laid_out, oriented(routine, shape, random), fixture.queue);
    };
    Routine by_the_tables = plain;
    by_the_tables.parameters = {};
    for (const int n : {1, 2, 3, 4, 7, 10, 12, 13, 16, 19, 24, 27, 32, 33, 41, up_to(64, 0),
                        up_to(97, 0), up_to(150, 0), up_to(270, 0)}) {
        if (n == 0) continue;
        check(by_the_tables, n, n, n % 2 == 0 ? 1 : 9);
        if (!backend_is("emulated")) check(by_the_tables, n, n, n % 2 == 0 ? 35 : 1);
    }
    check(by_the_tables, 21, 6, 2);
    check(by_the_tables, 5, 35, 37);
    if (plain.parameters.empty()) return;
    for_each_choice_of(plain, [&] {
        for (const int n : {2, 9, 10, 35}) check(plain, n, n, 1 + n % 3);
    });
}

/// More members than a CPU copies at a time.
void a_batch_in_parts(const Routine& routine, Fixture& fixture) {
    Random random(28);
    Routine by_rows = routine;
    by_rows.layouts = [&](const Shape&) { return all_layouts(routine).back(); };
    const int count =
        7 + (2 << 18) * cpu::usable_threads() / static_cast<int>(sizeof(Scalar) * 20 * 20);
    check_huge_batch(by_rows, oriented(routine, routine.shape(20, 20, 3), random),
                     std::max(count, 403), fixture.queue);
}

}  // namespace contract
}  // namespace tephra::z::testing
