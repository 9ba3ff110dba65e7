// A whole matrix that is dealt out.

#include <thread>

namespace tephra::z::testing {
namespace {

struct Way {
    const char* name;
    decltype(&magma_zpotrf_mgpu) routine;
    magma_uplo_t uplo;
    Dealt dealt;

    [[nodiscard]] Shares<Scalar> deal(const Square& A, int devices, int padding = 1) const {
        return {A, {magma_get_zpotrf_nb(A.rows), devices}, dealt, padding};
    }

    int operator()(Shares<Scalar>& shares, int devices, int n) const {
        int info = -999;
        const int returned = routine(devices, uplo, n, shares.pointers(), shares.ld(), &info);
        return returned == info ? info : -999;
    }

    void check(const Square& A, int devices, int info = 0) const {
        BOOST_TEST_CONTEXT(name << ", " << lapack_uplo_const(uplo) << ", order " << A.rows << " on "
                                << devices) {
            Shares<Scalar> shares = deal(A, devices, A.rows % 3);
            BOOST_TEST((*this)(shares, devices, A.rows) == info);
            verify_minor(uplo, A, shares.gather(), info == 0 ? A.rows : info - 1);
        }
    }
};

/// The last takes the same steps as the second.
constexpr std::array<Way, 4> ways{
    {{"magma_zpotrf_mgpu", magma_zpotrf_mgpu, MagmaLower, Dealt::rows},
     {"magma_zpotrf_mgpu", magma_zpotrf_mgpu, MagmaUpper, Dealt::columns},
     {"magma_zpotrf_mgpu_right", magma_zpotrf_mgpu_right, MagmaLower, Dealt::columns},
     {"magma_zpotrf_mgpu_right", magma_zpotrf_mgpu_right, MagmaUpper, Dealt::columns}}};

}  // namespace

struct SmallBlocks : DevicesFixture {
    static constexpr int nb = 32;
    tuning::Force force{potrf::public_nb, "32"};
};

BOOST_FIXTURE_TEST_SUITE(potrf_mgpu_$precision$, SmallBlocks, *needs_devices())

BOOST_AUTO_TEST_CASE(each_number_of_devices) {
    Random random(1);
    for (const Way& way : ways) {
        for (const int devices : device_counts) {
            for (const int n : {0, 1, 33, 64, 101})
                way.check(random_triangle(way.uplo, n, random), devices);
        }
    }
}

BOOST_AUTO_TEST_CASE(every_device_has_several_blocks) {
    Random random(2);
    for (const Way& way : std::span(ways).first(3)) {
        for (const int devices : {2, 3})
            way.check(random_triangle(way.uplo, up_to(500, 197), random), devices);
        way.check(random_triangle(way.uplo, up_to(777, 290), random), most_devices);
    }
}

BOOST_AUTO_TEST_CASE(blocks_of_several_squares) {
    Random random(4);
    const tuning::Force wider(potrf::public_nb, "64");
    for (const Way& way : std::span(ways).subspan(1, 2)) {
        const tuning::Force square(potrf::square, "32");
        way.check(random_triangle(way.uplo, up_to(450, 200), random), 2);
    }
}

BOOST_AUTO_TEST_CASE(a_failed_minor_has_its_global_index) {
    const int n = 100;
    int turn = 0;
    for (const Way& way : std::span(ways).first(3)) {
        for (const int order : {1, nb, nb + 1, 70, n})
            way.check(failing_at(order, n, way.uplo), device_counts[1 + turn++ % 3], order);
        Square A = staircase<Scalar>(n);
        A(69, 3) = A(3, 69) = make_scalar<Scalar>(std::numeric_limits<Real>::quiet_NaN());
        way.check(triangle(way.uplo, A), 3, 70);
    }
}

BOOST_AUTO_TEST_CASE(earlier_work_of_the_default_streams_comes_first) {
    const int n = 2 * nb;
    for (const int current : {1, bystander}) {
        for (const Way& way : std::span(ways).subspan(1, 2)) {
            Shares<Scalar> source = way.deal(staircase<Scalar>(n), 2, 0);
            Shares<Scalar> shares = way.deal(Square(n, n), 2, 0);
            const OnDevice scope(1);
            magma_zcopyvector_async(n * nb, source.pointers()[1], 1, shares.pointers()[1], 1,
                                    nullptr);

            // The first share comes by way of the current device.
            magma_setdevice(current);
            const DeviceArray<Scalar> relay(Index{n} * nb);
            magma_zcopyvector_async(n * nb, source.pointers()[0], 1, relay.data(), 1, nullptr);
            magma_zcopyvector_async(n * nb, relay.data(), 1, shares.pointers()[0], 1, nullptr);
            BOOST_TEST(way(shares, 2, n) == 0);
            BOOST_TEST(
                same_values(hermitian(way.uplo, shares.gather()), Square(n, n, MAGMA_Z_ONE)));
        }
    }
}

BOOST_AUTO_TEST_CASE(bad_arguments) {
    for (const Way& way : ways) {
        const Square A = staircase<Scalar>(70);
        Shares<Scalar> shares = way.deal(A, 2, 0);
        std::array<Scalar*, 2> one_missing{shares.pointers()[0], nullptr};
        int info = 0;
        each_is_refused(way.name, {1, 2, 3, 4, 5, 6}, [&](Spoiler arg) {
            return way.routine(arg(1, 2, 0), arg(2, way.uplo, MagmaFull), arg(3, 70, -1),
                               arg(4, shares.pointers(), one_missing.data()),
                               arg(5, shares.ld(), shares.ld() - 1), arg(6, &info, nullptr));
        });
        BOOST_TEST(info == -5);
        BOOST_TEST(way(shares, devices_present() + 1, 70) == -1);
        errors.expect(-1, "must be from 1 to");
        BOOST_TEST(way.routine(2, way.uplo, 70, nullptr, 70, &info) == -4);
        errors.expect(-4);
        BOOST_TEST(same_values(shares.gather(), A));
        BOOST_TEST(way.routine(2, way.uplo, 0, nullptr, 1, &info) == 0);
    }
}

BOOST_AUTO_TEST_CASE(threads_get_the_same_bits, *unsanitized()) {
    Random random(3);
    const int n = up_to(300, 70);
    for (const Way& way : std::span(ways).subspan(1, 2)) {
        const Square A = random_triangle(way.uplo, n, random);
        std::array<std::vector<Scalar>, 4> factors;
        {
            std::list<std::jthread> threads;
            for (std::vector<Scalar>& factor : factors) {
                threads.emplace_back([&] {
                    Shares<Scalar> shares = way.deal(A, 3);
                    if (way(shares, 3, n) == 0) factor = shares.gather().entries;
                });
            }
        }
        verify_minor(way.uplo, A, Square(n, n, factors[0]), n);
        for (const std::vector<Scalar>& factor : factors) BOOST_TEST(same_bits(factor, factors[0]));
    }
}

BOOST_AUTO_TEST_CASE(the_other_triangle_is_not_read, *only_on({"emulated"})) {
    const int n = 70;
    for (const Way& way : ways) {
        Shares<Scalar> shares = way.deal(staircase<Scalar>(n), 2);
        std::list<Forbidden> guards;
        shares.for_each_entry([&](int row, int column, int device, int i, int j) {
            if (is_in(way.uplo, row, column)) return;
            guards.emplace_back(&Matrix<Scalar>{shares.pointers()[device], shares.ld()}(i, j),
                                sizeof(Scalar));
        });
        BOOST_TEST(way(shares, 2, n) == 0);
    }
}

/// The manual's figures: a device receives each block that it needs from the owner, once.
BOOST_AUTO_TEST_CASE(blocks_travel_once_and_directly, *only_on({"emulated"})) {
    constexpr int blocks = 6;
    constexpr int devices = 3;
    for (const Way& way : std::span(ways).subspan(1, 2)) {
        std::array<std::size_t, devices> sent{};
        std::array<std::size_t, devices> received{};
        for (int j = 0; j < blocks; ++j) {
            for (int later = j + 1; later < std::min(j + devices, blocks); ++later) {
                const int squares = way.uplo == MagmaUpper ? j + 1 : blocks - later;
                sent[j % devices] += sizeof(Scalar) * squares * nb * nb;
                received[later % devices] += sizeof(Scalar) * squares * nb * nb;
            }
        }
        Shares<Scalar> shares = way.deal(identity(blocks * nb), devices);
        device_stats.clear();
        BOOST_TEST(way(shares, devices, blocks * nb) == 0);
        for (int device = 0; device < devices; ++device) {
            const DeviceStats& stats = device_stats[device];
            BOOST_TEST(stats.to_peers == sent[device]);
            BOOST_TEST(stats.from_peers == received[device]);
            BOOST_TEST(stats.from_peers_indirectly + stats.from_host == 0U);
            BOOST_TEST(stats.to_host == sizeof(int));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_device_without_room_leaves_the_matrix_alone, *only_on({"emulated"})) {
    const Square A = staircase<Scalar>(70);
    Shares<Scalar> shares = ways[0].deal(A, 3);
    const std::vector<std::size_t> before = free_bytes_of_all();
    device_stats[2].capacity -= before[2] - 1000;
    BOOST_TEST(ways[0](shares, 3, 70) == MAGMA_ERR_DEVICE_ALLOC);
    device_stats.clear();
    errors.expect(MAGMA_ERR_DEVICE_ALLOC);
    BOOST_TEST(free_bytes_of_all() == before);
    BOOST_TEST(same_values(shares.gather(), A));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(potrf_mgpu_large_$precision$, DevicesFixture, *needs_devices())

/// With the table's blocks. On a GPU it is long enough for the queues really to overlap.
BOOST_AUTO_TEST_CASE(a_staircase, *only_on({"cpu", "cuda"}) * unsanitized()) {
    const int n = backend_is("cuda") ? 6001 : 1601;
    const SignedStaircase steps(n);
    int devices = 1;
    for (const Way& way : std::span(ways).first(3)) {
        const tuning::Force square(potrf::square, potrf::square_orders[++devices % 2]);
        Shares<Scalar> shares = way.deal(steps.matrix(), devices);
        BOOST_TEST(way(shares, devices, n) == 0);
        BOOST_TEST(steps.has_factor(way.uplo, shares.gather()));
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
