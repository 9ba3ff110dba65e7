// Right answers, and the same ones every time.

#include <set>

namespace tephra::z::testing::contract {
namespace {

std::vector<tuning::Parameter*> all_parameters(const Routine& routine) {
    std::vector<tuning::Parameter*> all = routine.parameters;
    all.insert(all.end(), routine.geometry.begin(), routine.geometry.end());
    return all;
}

/// The sizes after which a parameter's choice changes, and those that fill a warp.
std::set<int> boundaries(const Routine& routine) {
    std::set<int> sizes{8, 16, 32, 64, 128};
    for (const tuning::Parameter* parameter : all_parameters(routine)) {
        for (const tuning::Rule& rule : parameter->rules(0)) {
            if (rule.up_to < INT_MAX) sizes.insert(rule.up_to);
        }
    }
    std::erase_if(sizes, [&](int size) { return size >= routine.largest_order; });
    if (routine.largest_order < INT_MAX) sizes.insert(routine.largest_order - 1);
    return sizes;
}

/// Beyond this a size takes the emulator and the sanitizers too long.
constexpr int largest_quick_size = 128;

void check_both_sides(const Routine& routine, int size, Random& random, magma_queue_t queue) {
    for (const int n : {size, size + 1})
        check_random(routine, routine.shape(n, n, 1 + n % 2, nth_transpose(n)), 1, random, queue);
}

}  // namespace

void every_variant_at_every_small_order(const Routine& routine, Fixture& fixture) {
    Random random(1);
    for_each_variant_of(routine, [&] {
        for (int n = 1; n <= 35; ++n) {
            check_random(routine, routine.shape(n, n, 1 + n % 2, nth_transpose(n)), 3, random,
                         fixture.queue);
        }
    });
}

void both_sides_of_each_boundary(const Routine& routine, Fixture& fixture) {
    // A GPU has the next case for the larger ones.
    const bool has_time = std::getenv("TEPHRA_TEST_ALL") != nullptr && !backend_is("cuda");
    const int largest = has_time ? up_to(1024, std::min(256, routine.largest_if_slow)) : 0;
    Random random(2);
    for (const int size : boundaries(routine)) {
        for (int corner = 0; corner < 4 && size <= largest_quick_size; ++corner) {
            const Shape shape =
                routine.shape(size + corner / 2, size + corner % 2, std::min(size, 32) + corner / 2,
                              nth_transpose(corner / 2 + size));
            check_random(routine, shape, size <= 32 ? 2 : 1, random, fixture.queue);
        }
        if (size > largest_quick_size && size <= largest)
            check_both_sides(routine, size, random, fixture.queue);
    }
}

void both_sides_of_large_boundaries(const Routine& routine, Fixture& fixture) {
    Random random(15);
    std::set<int> sizes = boundaries(routine);
    std::erase_if(sizes, [](int size) { return size <= largest_quick_size; });
    sizes.insert(1024);
    for (const int size : sizes) check_both_sides(routine, size, random, fixture.queue);
}

void random_shapes(const Routine& routine, Fixture& fixture) {
    Random random(3);
    const auto size = [&] { return uniform(random, 1, 1 << uniform(random, 2, 7)); };
    const auto check_some = [&] {
        for (int round = 0; round < 6; ++round) {
            const int m = size();
            const int n = size();
            const Shape shape = routine.shape(m, n, 1 + size() / 3, nth_transpose(round));
            check_random(routine, shape, uniform(random, 1, 1 + 160 / (shape.m + shape.n)), random,
                         fixture.queue);
        }
    };
    MayGiveWay any;  // since these shapes may all be too large for it
    for (const tuning::Parameter* parameter : routine.parameters)
        std::ranges::copy(parameter->declaration().choices, std::back_inserter(any));
    for_each_variant_of(routine, check_some, any);
}

void same_bits_everywhere(const Routine& routine, Fixture& fixture) {
    Random random(4);
    for_each_variant_of(routine, [&] {
        for (const int n : {2, 3, 11, 20, 37}) {
            const Shape shape = routine.shape(n, n, 2, nth_transpose(n));
            const std::vector<Member> problem = random_problems(routine, shape, 1, random);
            const Member alone = run(routine, shape, problem, fixture.queue)[0];
            const std::vector<Member> copies(2 + 100 / n, problem[0]);
            for (const Member& output : run(routine, shape, copies, fixture.queue))
                BOOST_TEST(identical(output, alone), shape);
        }
    });
}

}  // namespace tephra::z::testing::contract
