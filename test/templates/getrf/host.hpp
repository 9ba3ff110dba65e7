// LU in each of the cpu back end's ways.

namespace tephra::z::testing {
namespace {

/// Without the kernels' variants, which a CPU ignores, and without the largest known answers.
Routine for_the_host(Routine routine) {
    routine.parameters.clear();
    routine.largest_order = 64;
    return routine;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getrf_host_ways_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(orders_and_tails, *only_on({"cpu"})) {
    for_each_host_way([&] {
        for (const Routine& routine : {gesv_batched, getrs_batched}) {
            check_host_orders(routine, queue);
            check_pack_tails(routine, queue);
        }
        Random random(1);
        check_shapes(getrf_batched, {{1, 9}, {9, 1}, {70, 19}, {19, 70}, {51, 50}}, random, queue);
    });
}

BOOST_AUTO_TEST_CASE(hard_matrices, *only_on({"cpu"})) {
    for_each_host_way([&] {
        Random random(2);
        for (const int n : {3, 19})
            contract::check_hard_batch(gesv_batched, {n, n, 1 + n / 10}, random, queue);
    });
}

BOOST_AUTO_TEST_CASE(bad_pivots, *only_on({"cpu"})) {
    for_each_host_way([&] {
        for (const Shape& shape : {Shape{5, 5, 1}, Shape{40, 40, 3, MagmaTrans}})
            contract::check_bad_pivots(getrs_batched, shape, *this);
    });
}

#ifdef __x86_64__
BOOST_AUTO_TEST_CASE(every_thread_flushes_to_zero_when_the_caller_does, *only_on({"cpu"})) {
    constexpr unsigned flush_inputs_and_results = 0x8040;
    const double tiny = std::ldexp(double{Limits::min()}, -18);
    const std::vector<Member> copies(64, problem_of(Exact::from_rows({{tiny, 0}, {tiny / 2, 1}})));
    const unsigned usual = __builtin_ia32_stmxcsr();
    for (const bool flushes : {false, true, false}) {
        __builtin_ia32_ldmxcsr(flushes ? usual | flush_inputs_and_results : usual);
        for (const Member& output : run(getrf_batched, {2, 2}, copies, queue))
            BOOST_TEST(output.info == (flushes ? 1 : 0));
    }
}
#endif

BOOST_AUTO_TEST_CASE(known_answers, *only_on({"cpu"})) {
    for_each_host_way([&] {
        check_known_factors(for_the_host(getrf_batched), queue);
        check_equal_rows(for_the_host(getrf_batched), queue);
        check_ties(for_the_host(getrf_batched), queue);
        check_first_pivots(for_the_host(getrf_batched), queue);
        check_finished_rows(for_the_host(getrf_batched), queue);
        check_known_solutions(for_the_host(getrs_batched), queue);
        check_extreme_quotients(for_the_host(getrs_batched), queue);
    });
}

BOOST_AUTO_TEST_CASE(a_few_matrices_are_left_to_the_steps, *only_on({"cpu"})) {
    Random random(3);
    const std::vector<Member> problems = random_problems(getrf_batched, {70, 70}, 2, random);
    const auto forcing = [&](tuning::Parameter& parameter, std::string_view choice) {
        const tuning::Force force(parameter, choice);
        return run(getrf_batched, {70, 70}, problems, queue);
    };
    BOOST_TEST(std::ranges::equal(forcing(host_batches::max_batch, "2"),
                                  forcing(host_batches::getrf_variant, "steps"), identical));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
