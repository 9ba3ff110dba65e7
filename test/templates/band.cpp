// Band LU and its solves: each routine joins the contract, and then meets bands of every kind.

//% include "band/answers.hpp"
//% include "band/routines.hpp"
//% include "band/widths.hpp"
//% include "band/known_answers.hpp"
//% include "band/forms.hpp"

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
struct WithoutPassengers : Fixture {
    WithoutPassengers() { may_fall_back = true; }
};

BOOST_FIXTURE_TEST_SUITE(gbsv_batched_$precision$, WithoutPassengers)
TEPHRA_CONTRACT(gbsv_batched)

BOOST_AUTO_TEST_CASE(passengers_replay_from_a_graph, *only_on({"cuda"})) {
    contract::check_graph(gbsv_batched, {41, 41, 1}, queue);
}

BOOST_AUTO_TEST_CASE(passengers_only_enqueue, *only_on({"cuda", "emulated"}) * unsanitized()) {
    contract::check_only_enqueues(gbsv_batched, {41, 41, 1}, queue);
}

BOOST_AUTO_TEST_CASE(no_room_for_passengers, *only_on({"emulated"})) {
    contract::check_failing_allocations(gbsv_batched, {41, 41, 1}, *this);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
