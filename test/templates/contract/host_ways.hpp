// The cpu back end's ways, each with every instruction set that this machine has.

#include "generated/cpu.hpp"
#include "runtime/cpu/instruction_set.hpp"

namespace tephra::z::testing {
namespace {

/// Calls check() with each of them forced, for factors and solves alike.
void for_each_host_way(const std::function<void()>& check) {
    using namespace host_batches;
    const auto widest = static_cast<std::size_t>(cpu::widest_instruction_set());
    for (const std::string_view way : variants) {
        const std::array<tuning::Force, 4> forced{{{getrf_variant, way},
                                                   {getrs_variant, way},
                                                   {potrf_variant, way},
                                                   {potrs_variant, way}}};
        for (const std::string_view set : std::span(instruction_sets).subspan(widest)) {
            const tuning::Force narrowed(instructions, set);
            BOOST_TEST_CONTEXT(way << ", " << set) {
                check();
            }
            if (way == "steps") break;
        }
    }
}

/// Orders on both sides of every vector's width, and past a group of the widest strips. Right-hand
/// sides by themselves, in part of a strip, and in more strips than a tile has.
void check_host_orders(const Routine& routine, magma_queue_t queue) {
    Random random(1);
    for (const int n : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 53}) {
        for (const int nrhs : {1, n < 8 ? 51 : 3}) {
            const magma_trans_t trans = nth_transpose(n);
            check_random(routine, routine.shape(n, n, nrhs, trans), 2, random, queue);
            if (!routine.takes(Argument::nrhs)) break;
        }
    }
}

/// A member has the same bits alone, in any lane of a whole pack, and in a last pack of any length.
void check_pack_tails(const Routine& routine, magma_queue_t queue) {
    Random random(2);
    const Shape shape = routine.shape(7, 7, 1);
    const std::vector<Member> problems = random_problems(routine, shape, 35, random);
    const std::vector<Member> all = run(routine, shape, problems, queue);
    for (int count = 1; count <= 17; ++count) {
        const std::vector<Member> last(problems.end() - count, problems.end());
        BOOST_TEST(std::ranges::equal(run(routine, shape, last, queue), std::span(all).last(count),
                                      identical),
                   count << " members");
    }
}

}  // namespace
}  // namespace tephra::z::testing
