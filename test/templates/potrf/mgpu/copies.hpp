// The block-cyclic copies.

namespace tephra::z::testing {
namespace {

struct CopyPair {
    Dealt dealt;
    decltype(&magma_zsetmatrix_1D_col_bcyclic) set;
    decltype(&magma_zgetmatrix_1D_col_bcyclic) get;
};

constexpr std::array<CopyPair, 2> copy_pairs{
    {{Dealt::columns, magma_zsetmatrix_1D_col_bcyclic, magma_zgetmatrix_1D_col_bcyclic},
     {Dealt::rows, magma_zsetmatrix_1D_row_bcyclic, magma_zgetmatrix_1D_row_bcyclic}}};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(cyclic_copies_$precision$, DevicesFixture, *needs_devices())

BOOST_AUTO_TEST_CASE(worked_by_hand) {
    const Square A = Square::from_rows({{0, 1, 2, 3, 4, 5, 6}});
    Shares<Scalar> shares(Square(1, 7), {2, 2}, Dealt::columns, 0);
    DeviceQueues queues(2);
    magma_zsetmatrix_1D_col_bcyclic(2, 1, 7, 2, A.entries.data(), 1, shares.pointers(), 1,
                                    queues.data());
    Square second(1, 3);
    magma_zgetvector(3, shares.pointers()[1], 1, second.entries.data(), 1, queues.data()[1]);
    BOOST_TEST(same_values(second, Square::from_rows({{2, 3, 6}})));
}

BOOST_AUTO_TEST_CASE(random_shapes) {
    Random random(1);
    DeviceQueues queues(most_devices);
    std::array<magma_queue_t, most_devices> default_streams{};
    for (int round = 0; round < 64; ++round) {
        const auto& [dealt, set, get] = copy_pairs[round % 2];
        const Cyclic layout{uniform(random, 1, 9), device_counts[round / 2 % 4]};
        const int m = uniform(random, 0, 40);
        const int n = uniform(random, 0, 40);
        magma_queue_t* const used = round % 3 == 0 ? default_streams.data() : queues.data();

        // The host's matrix has a row of padding, which the way back leaves as it finds it.
        Square padded = Square::random(m + 1, n, random);
        const Square A = Square::tabulate(m, n, [&](int i, int j) { return padded(i, j); });
        Shares<Scalar> shares(Square(m, n), layout, dealt, round % 5);
        set(layout.devices, m, n, layout.block, padded.entries.data(), m + 1, shares.pointers(),
            shares.ld(), used);
        padded = Square::tabulate(m + 1, n,
                                  [&](int i, int j) { return i < m ? Scalar{} : padded(i, j); });
        const Square expected = Square::tabulate(
            m + 1, n, [&](int i, int j) { return i < m ? A(i, j) : padded(i, j); });
        BOOST_TEST(same_values(shares.gather(), A));
        get(layout.devices, m, n, layout.block, shares.pointers(), shares.ld(),
            padded.entries.data(), m + 1, used);
        BOOST_TEST(same_values(padded, expected));
    }
}

BOOST_AUTO_TEST_CASE(bad_arguments) {
    DeviceQueues queues(2);
    std::array swapped{queues.data()[1], queues.data()[0]};
    for (const CopyPair& pair : copy_pairs) {
        Square A = staircase<Scalar>(5);
        Shares<Scalar> shares(identity(5), {2, 2}, pair.dealt, 0);
        std::array<Scalar*, 2> one_missing{shares.pointers()[0], nullptr};
        for (const bool to_host : {false, true}) {
            const int host = to_host ? 7 : 5;
            const int device = to_host ? 5 : 7;
            each_is_refused("bcyclic", {1, 2, 3, 4, 5, 6, 7, 8, 9}, [&](Spoiler arg) {
                const int ngpu = arg(1, 2, devices_present() + 1);
                const int m = arg(2, 5, -1);
                const int n = arg(3, 5, -1);
                const int nb = arg(4, 2, 0);
                Scalar* const hA = arg(host, A.entries.data(), nullptr);
                const int lda = arg(host + 1, 5, 4);
                Scalar** const dA = arg(device, shares.pointers(), one_missing.data());
                const int ldda = arg(device + 1, shares.ld(), shares.ld() - 1);
                magma_queue_t* const used = arg(9, queues.data(), swapped.data());
                return ErrorLog::code_of([&] {
                    to_host ? pair.get(ngpu, m, n, nb, dA, ldda, hA, lda, used)
                            : pair.set(ngpu, m, n, nb, hA, lda, dA, ldda, used);
                });
            });
        }
        BOOST_TEST(same_values(A, staircase<Scalar>(5)));
        BOOST_TEST(same_values(shares.gather(), identity(5)));
        pair.set(2, 0, 5, 2, nullptr, 0, nullptr, 0, nullptr);
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
