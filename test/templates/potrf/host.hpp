// Batched Cholesky in each of the cpu back end's ways.

namespace tephra::z::testing {

BOOST_FIXTURE_TEST_SUITE(potrf_host_ways_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(orders_and_tails, *only_on({"cpu"})) {
    for_each_host_way([&] {
        for (const magma_uplo_t uplo : triangles) {
            check_host_orders(posv_batch(uplo), queue);
            check_pack_tails(posv_batch(uplo), queue);
        }
    });
}

BOOST_AUTO_TEST_CASE(hard_matrices, *only_on({"cpu"})) {
    for_each_host_way([&] {
        for (const magma_uplo_t uplo : triangles) {
            for (const int n : {3, 18, 35}) check_trials(posv_batch(uplo), uplo, n, queue);
        }
    });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
