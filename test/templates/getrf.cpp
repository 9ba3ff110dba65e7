// The pivoted LU routines for one size: each joins the contract, and then meets the cases whose
// answers are known.

//% unit "getrf/nopiv.cpp"
//% unit "getrf/vbatched.cpp"
//% unit "getrf/single.cpp"
//% unit "getrf/panels.cpp"
//% unit "getrf/inverse.cpp"
//% unit "getrf/into.cpp"

//% include "getrf/answers.hpp"
//% include "getrf/routines.hpp"
//% include "getrf/known_answers.hpp"
//% include "getrf/geometries.hpp"
//% include "contract/host_ways.hpp"
//% include "getrf/host.hpp"

namespace tephra::z::testing {

//% for routine in ["getrf_batched", "smallsq_shfl", "smallsq_noshfl"]
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT($routine$)

BOOST_AUTO_TEST_CASE(known_factors) {
    check_known_factors($routine$, queue);
}
BOOST_AUTO_TEST_CASE(equal_rows_are_singular) {
    check_equal_rows($routine$, queue);
}
BOOST_AUTO_TEST_CASE(ties_go_as_in_lapack) {
    check_ties($routine$, queue);
}
BOOST_AUTO_TEST_CASE(pivots_among_near_ties_and_nans) {
    check_first_pivots($routine$, queue);
}
BOOST_AUTO_TEST_CASE(an_infinity_spares_finished_rows) {
    check_finished_rows($routine$, queue);
}

//% if routine == "getrf_batched"
TEPHRA_CONTRACT_STRIDED_FORM(getrf_batched, strided_getrf_batched)

BOOST_AUTO_TEST_CASE(very_tall_and_very_wide) {
    Random random(1);
    for (const Shape& shape : {Shape{700, 35}, Shape{35, 700}, Shape{1, 300}, Shape{300, 1}}) {
        check_random(getrf_batched, shape, 2, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(taller_than_a_block_holds, *unsanitized()) {
    Random random(4);
    for (const int m : {1024, 1025, 2048, 2049})
        check_random(getrf_batched, {m, 9}, 1, random, queue);
    const tuning::Force narrow(getrf::stride, "32");
    check_random(getrf_batched, {2060, 43}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(more_panels_than_fit_along_y, *only_on({"cuda"}) * unsanitized()) {
    const tuning::Force right(getrf::variant, "right_looking");
    contract::check_huge_batch(getrf_batched, {2, 3}, 65'537, queue);
}

BOOST_AUTO_TEST_CASE(more_tiles_than_fit_along_y, *only_on({"cuda"}) * unsanitized()) {
    Random random(2);
    const tuning::Force blocked(getrf::variant, "blocked");
    const tuning::Force narrow(getrf::panel_width, "8");
    const Shape shape{65'536 * 32 + 50, 9};
    const Member problem = random_problems(getrf_batched, shape, 1, random)[0];
    const Member output = run(getrf_batched, shape, {problem}, queue)[0];
    BOOST_TEST(lu_ratio(problem.A, output.A, output.pivots.entries) < ratio_limit);
}
//% endif
BOOST_AUTO_TEST_SUITE_END()

//% endfor
//% for routine in ["getrs_batched", "gesv_batched"]
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, AsInAFullBatch)
TEPHRA_CONTRACT($routine$)
TEPHRA_CONTRACT_STRIDED_FORM($routine$, strided_$routine$)

BOOST_AUTO_TEST_CASE(known_solutions) {
    check_known_solutions($routine$, queue);
}

BOOST_AUTO_TEST_CASE(quotients_at_the_ends_of_the_range) {
    const tuning::Force never(getrf::min_columns, "0");  // that kernel has a suite of its own
    check_extreme_quotients($routine$, queue);
}

BOOST_AUTO_TEST_CASE(one_right_hand_side) {
    check_one_right_hand_side($routine$, queue);
}

BOOST_AUTO_TEST_CASE(very_many_right_hand_sides, *unsanitized()) {
    Random random(3);
    check_random($routine$, $routine$.shape(34, 34, backend_is("emulated") ? 70 : 3000, MagmaTrans),
                 2, random, queue);
    for (const char* fewest : {"0", "1"}) {
        const tuning::Force columns(getrf::min_columns, fewest);
        check_random($routine$, $routine$.shape(2, 2, backend_is("cuda") ? 1'100'000 : 3000), 1,
                     random, queue);
    }
}
BOOST_AUTO_TEST_SUITE_END()

//% endfor
/// However few the right-hand sides are.
struct WithLanePerColumn : AsInAFullBatch {
    tuning::Force always{getrf::min_columns, "1"};
};

BOOST_FIXTURE_TEST_SUITE(getrs_columns_$precision$, WithLanePerColumn)
TEPHRA_CONTRACT_CASE(small_getrs, replays_from_a_graph, *only_on({"cuda"}))
TEPHRA_CONTRACT_CASE(small_getrs, same_bits_everywhere)
TEPHRA_CONTRACT_CASE(small_getrs, hard_matrices_among_healthy_ones)
TEPHRA_CONTRACT_CASE(small_getrs, huge_batches, *unsanitized())
TEPHRA_CONTRACT_CASE(small_getrs, offsets_past_two_billion, TEPHRA_IN_VAST_MEMORY)

BOOST_AUTO_TEST_CASE(every_order) {
    check_small_solves(small_getrs, queue);
}

BOOST_AUTO_TEST_CASE(every_block_size) {
    Random random(8);
    for_each_variant({&getrf::column_blocks},
                     [&] { check_random(small_getrs, {14, 14, 20}, 9, random, queue); });
}

BOOST_AUTO_TEST_CASE(known_solutions) {
    check_known_solutions(small_getrs, queue);
    check_extreme_quotients(small_getrs, queue);
}

BOOST_AUTO_TEST_CASE(a_singular_member_keeps_its_right_hand_sides) {
    Random random(10);
    contract::check_hard_batch(gesv_batched, {7, 7, 11}, random, queue);
}

BOOST_AUTO_TEST_CASE(bad_pivots) {
    for (const int n : {3, 7, 20})
        contract::check_bad_pivots(small_getrs, {n, n, 2 * n, nth_transpose(n)}, *this);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrf_geometries_$precision$, AsInAFullBatch)
//% for way in ["left_looking", "right_looking", "blocked", "hard_large_matrices"]
BOOST_AUTO_TEST_CASE($way$) {
    check_$way$(getrf_batched, queue);
}
//% endfor
BOOST_AUTO_TEST_CASE(solve_blocks) {
    check_solve_blocks(getrs_batched, queue);
}

BOOST_AUTO_TEST_CASE(small_solves_without_a_lane_per_column) {
    const tuning::Force never(getrf::min_columns, "0");
    for_each_variant({&getrf::solve_variant}, [&] { check_small_solves(getrs_batched, queue); });
}

BOOST_AUTO_TEST_CASE(bad_pivots_in_a_long_batch_that_is_split, *only_on({"cuda", "emulated"})) {
    const tuning::Force split(getrf::triangle_width, "8");
    contract::check_bad_pivots(getrs_batched, {12, 12, up_to(900, 9)}, *this);
}

BOOST_AUTO_TEST_CASE(more_rows_than_a_solve_holds, *only_on({"cuda"}) * unsanitized()) {
    Random random(7);
    check_random(getrs_batched, {2100, 2100, 3, MagmaTrans}, 1, random, queue);
    check_random(getrs_batched, {2100, 2100, 1}, 1, random, queue);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
