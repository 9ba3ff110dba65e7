// Band LU and its solves: each routine joins the contract, and then meets bands of every kind.

//% include "gbtrf/answers.hpp"
//% include "gbtrf/routines.hpp"
//% include "gbtrf/widths.hpp"
//% include "gbtrf/known_answers.hpp"
//% include "gbtrf/forms.hpp"

namespace tephra::z::testing {

//% for routine in ["gbtrf_batched", "gbtrs_batched"]
BOOST_FIXTURE_TEST_SUITE($routine$_$precision$, Fixture)
TEPHRA_CONTRACT($routine$)
BOOST_AUTO_TEST_SUITE_END()

//% endfor
BOOST_FIXTURE_TEST_SUITE(gbtrf_unpivoted_$precision$, Fixture)
TEPHRA_CONTRACT_CALLS(gbtrf_unpivoted)
BOOST_AUTO_TEST_SUITE_END()

/// Without memory for its right-hand sides to arrive in, it factors and then solves.
struct WithoutFusedRhs : Fixture {
    WithoutFusedRhs() { may_fall_back = true; }
};

BOOST_FIXTURE_TEST_SUITE(gbsv_batched_$precision$, WithoutFusedRhs)
TEPHRA_CONTRACT(gbsv_batched)

BOOST_AUTO_TEST_CASE(a_fused_rhs_replays_from_a_graph, *only_on({"cuda"})) {
    contract::check_graph(gbsv_batched, {41, 41, 1}, queue);
}

BOOST_AUTO_TEST_CASE(a_fused_rhs_only_enqueues, *only_on({"cuda", "emulated"}) * unsanitized()) {
    contract::check_only_enqueues(gbsv_batched, {41, 41, 1}, queue);
}

BOOST_AUTO_TEST_CASE(no_room_for_a_fused_rhs, *only_on({"emulated"})) {
    contract::check_failing_allocations(gbsv_batched, {41, 41, 1}, *this);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
