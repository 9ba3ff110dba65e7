// Right answers, and the same ones every time.

#include <charconv>
#include <set>

namespace tephra::z::testing::contract {
namespace {

magma_trans_t nth_transpose(int n) {
    return static_cast<magma_trans_t>(MagmaNoTrans + n % 3);
}

/// The sizes after which a parameter's choice changes, or which a choice itself names.
std::set<int> boundaries(const Routine& routine) {
    std::set<int> sizes;
    for (const tuning::Parameter* parameter : routine.parameters) {
        for (const tuning::Rule rule : parameter->rules(0)) {
            if (rule.up_to < INT_MAX) sizes.insert(rule.up_to);
        }
        for (const std::string_view choice : parameter->declaration().choices) {
            int width = 0;
            if (std::from_chars(choice.begin(), choice.end(), width).ec == std::errc())
                sizes.insert({width, 2 * width});
        }
    }
    if (routine.largest_order < INT_MAX) sizes.insert(routine.largest_order - 1);
    return sizes;
}

/// The lookup follows the rules to the letter, and no device's table names an unknown choice.
void check_tables(const tuning::Parameter& parameter) {
    int covered = 0;
    for (const tuning::Rule rule : parameter.rules(0)) {
        if (rule.up_to <= covered) continue;
        BOOST_TEST(parameter.choice(0, covered + 1) == rule.choice);
        BOOST_TEST(parameter.choice(0, rule.up_to) == rule.choice);
        covered = rule.up_to;
    }
    for (tuning::Row row : tuning::builtin_rows()) {
        row.device = "cpu";
        BOOST_CHECK_NO_THROW(tuning::rules_for(parameter.declaration(), {&row, 1}, 0));
    }
}

}  // namespace

void every_variant_at_every_small_order(const Routine& routine, Fixture& fixture) {
    Random random(1);
    for_each_variant(routine.parameters, [&] {
        for (int n = 1; n <= 35; ++n) {
            check_random(routine, routine.shape(n, n, 1 + n % 2, nth_transpose(n)), 3, random,
                         fixture.queue);
        }
    });
}

void both_sides_of_each_boundary(const Routine& routine, Fixture& fixture) {
    Random random(2);
    const std::set<int> sizes = boundaries(routine);
    BOOST_TEST(!sizes.empty());
    for (const tuning::Parameter* parameter : routine.parameters) check_tables(*parameter);
    for (const int size : sizes) {
        for (int corner = 0; corner < 4; ++corner) {
            const Shape shape = routine.shape(size + corner / 2, size + corner % 2,
                                              size + corner / 2, nth_transpose(corner / 2 + size));
            check_random(routine, shape, 2, random, fixture.queue);
        }
    }
}

void random_shapes(const Routine& routine, Fixture& fixture) {
    Random random(3);
    const auto size = [&] { return uniform(random, 1, 1 << uniform(random, 2, 7)); };
    for_each_variant(routine.parameters, [&] {
        for (int round = 0; round < 6; ++round) {
            const int m = size();
            const int n = size();
            const Shape shape = routine.shape(m, n, 1 + size() / 3, nth_transpose(round));
            check_random(routine, shape, uniform(random, 1, 1 + 160 / (shape.m + shape.n)), random,
                         fixture.queue);
        }
    });
}

void same_bits_everywhere(const Routine& routine, Fixture& fixture) {
    Random random(4);
    for_each_variant(routine.parameters, [&] {
        for (const int n : {3, 11, 20, 37}) {
            const Shape shape = routine.shape(n, n, 2, nth_transpose(n));
            const std::vector<Member> problem = random_problems(shape, 1, random);
            const Member alone = run(routine, shape, problem, fixture.queue)[0];
            const std::vector<Member> copies(2 + 100 / n, problem[0]);
            for (const Member& output : run(routine, shape, copies, fixture.queue))
                BOOST_TEST(identical(output, alone), shape);
        }
    });
}

}  // namespace tephra::z::testing::contract
