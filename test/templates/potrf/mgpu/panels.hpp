// A tall panel that is dealt out, with the caller's means.

namespace tephra::z::testing {
namespace {

/// The first k columns of a lower triangle, or rows of an upper one, and all that a call takes.
struct PanelCall {
    PanelCall(magma_uplo_t uplo, const Square& whole, int k, Cyclic layout)
        : uplo(uplo),
          k(k),
          layout(layout),
          input(Square::tabulate(uplo == MagmaLower ? whole.rows : k,
                                 uplo == MagmaLower ? k : whole.rows,
                                 [&](int i, int j) { return whole(i, j); })) {
        for (int device = 0; device < layout.devices; ++device) {
            const OnDevice scope(device);
            magma_event_create_untimed(&events[device][0]);
        }
    }

    ~PanelCall() {
        for (const auto& of_device : events) magma_event_destroy(of_device[0]);
    }

    PanelCall(const PanelCall&) = delete;
    PanelCall& operator=(const PanelCall&) = delete;

    int operator()(Spoiler arg = {}) {
        int info = -999;
        const int returned = magma_zpotrf3_mgpu(
            arg(1, layout.devices, 0), arg(2, uplo, MagmaFull),
            arg(3, input.rows, uplo == MagmaLower ? k - 1 : -1),
            arg(4, input.cols, uplo == MagmaUpper ? k - 1 : -1), arg(5, off_i, -1),
            arg(6, off_j, -1), arg(7, layout.block, 0), arg(8, shares.pointers(), nullptr),
            arg(9, shares.ld(), shares.ld() - 2), arg(10, work.pointers(), nullptr),
            arg(11, k, k - 1), arg(12, host.entries.data(), nullptr),
            arg(13, host.rows, off_i + k - 1), arg(14, h, -1),
            arg(15, queues.by_device<3>(), nullptr), arg(16, &events[0], nullptr),
            arg(17, &info, nullptr));
        return arg.bad == 17 || returned == info ? returned : -999;
    }

    /// The worst entry of A - L L^H, against the diagonal's, in units of k eps.
    [[nodiscard]] double ratio(const Square& whole) const {
        const magma_trans_t to_lower = uplo == MagmaLower ? MagmaNoTrans : MagmaConjTrans;
        const Dense<Wide> A = widen(hermitian(uplo, whole));
        const Dense<Wide> L = widen(shares.gather(), to_lower);
        long double worst = 0;
        for (int j = 0; j < k; ++j) {
            for (int i = j; i < L.rows; ++i) {
                Wide residual = A(i, j);
                for (int l = 0; l <= j; ++l) residual -= L(i, l) * std::conj(L(j, l));
                worst = worse(worst, std::abs(residual) / A(j, j).real());
            }
        }
        return in_roundoffs<Scalar>(worst, k);
    }

    static constexpr int off_i = 3;
    static constexpr int off_j = 1;

    magma_uplo_t uplo;
    int k;
    Cyclic layout;
    Square input;
    Shares<Scalar> shares{input, layout, uplo == MagmaLower ? Dealt::rows : Dealt::columns};
    Shares<Scalar> work{
        Square(2 * layout.block * k, layout.devices), {1, layout.devices}, Dealt::columns};
    Square host{off_i + k + 1, off_j + k + 1, MAGMA_Z_HALF};
    int h = magma_ceildiv(k, layout.block);
    DeviceQueues queues{layout.devices, 3};
    magma_event_t events[most_devices][5]{};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(potrf3_mgpu_$precision$, DevicesFixture, *needs_devices())

BOOST_AUTO_TEST_CASE(random_panels) {
    Random random(1);
    for (int round = 0; round < up_to(96, 32); ++round) {
        const magma_uplo_t uplo = triangles[round % 2];
        const int rows = uniform(random, 1, round % 16 < 13 ? 40 : up_to(300, 100));
        const int k = round % 3 == 0 ? rows : uniform(random, 1, rows);
        const Cyclic layout{uniform(random, 1 + k / 10, 2 + k / 2), device_counts[round / 2 % 4]};
        BOOST_TEST_CONTEXT("round " << round << ": " << rows << " x " << k << ", nb "
                                    << layout.block) {
            const tuning::Force square(potrf::square,
                                       potrf::square_orders[round % 16 < 13 ? 1 : 0]);
            const Square whole = random_triangle(uplo, rows, random);
            PanelCall call(uplo, whole, k, layout);
            const bool to_host = round % 5 != 0;
            if (!to_host) --call.h;
            if (round % 7 == 0) std::fill_n(call.queues.data(), 3 * layout.devices, nullptr);
            Square expected = call.host;
            BOOST_TEST(call() == 0);
            const Square on_host = call.host;  // before anything else waits for the queues

            const Square factor = call.shares.gather();
            BOOST_TEST(call.ratio(whole) < ratio_limit);
            BOOST_TEST(same_other_triangle(uplo, call.input, factor));
            BOOST_CHECK_NO_THROW(static_cast<void>(call.work.gather()));
            for (int j = 0; to_host && j < k; ++j) {
                for (int i = 0; i < k; ++i) {
                    if (is_in(uplo, i, j))
                        expected(PanelCall::off_i + i, PanelCall::off_j + j) = factor(i, j);
                }
            }
            BOOST_TEST(same_values(on_host, expected));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_failed_minor_counts_from_the_corner) {
    for (const magma_uplo_t uplo : triangles) {
        BOOST_TEST(PanelCall(uplo, failing_at(11, 30, uplo), 16, {4, 3})() == 11);
        BOOST_TEST(PanelCall(uplo, failing_at(17, 30, uplo), 16, {4, 3})() == 0);
    }
}

BOOST_AUTO_TEST_CASE(earlier_work_of_any_queue_comes_first) {
    for (int used = 0; used < 3; ++used) {
        const Square A = staircase<Scalar>(8);
        PanelCall source(MagmaLower, A, 8, {4, 2});
        PanelCall call(MagmaLower, Square(8, 8), 8, {4, 2});
        for (int device = 0; device < 2; ++device) {
            magma_zcopymatrix_async(4, 8, source.shares.pointers()[device], source.shares.ld(),
                                    call.shares.pointers()[device], call.shares.ld(),
                                    call.queues.by_device<3>()[device][used]);
        }
        BOOST_TEST(call() == 0);
        BOOST_TEST(call.ratio(A) == 0);
    }
}

BOOST_AUTO_TEST_CASE(on_queues_of_a_green_context, *only_on({"cuda"}) * unsanitized()) {
    Random random(2);
    const Square whole = random_triangle(MagmaLower, 1500, random);
    PanelCall call(MagmaLower, whole, 256, {256, 1});
    const OnDevice first(0);
    gpu::with_green_queue([&](magma_queue_t green) {
        std::fill_n(call.queues.data(), 3, green);
        BOOST_TEST(call() == 0);
    });
    BOOST_TEST(call.ratio(whole) < ratio_limit);
}

BOOST_AUTO_TEST_CASE(bad_arguments) {
    for (const magma_uplo_t uplo : triangles) {
        PanelCall call(uplo, staircase<Scalar>(20), 12, {4, 2});
        std::vector<int> positions(17);
        std::iota(positions.begin(), positions.end(), 1);
        each_is_refused("magma_zpotrf3_mgpu", positions, std::ref(call));
        std::swap(call.queues.data()[2], call.queues.data()[3]);
        BOOST_TEST(call() == -15);
        errors.expect(-15, "a queue for device 0 is on device 1");
        BOOST_TEST(same_values(call.shares.gather(), call.input));
    }
    int info = -1;
    BOOST_TEST(magma_zpotrf3_mgpu(2, MagmaLower, 5, 0, 0, 0, 4, nullptr, 4, nullptr, 0, nullptr, 0,
                                  2, nullptr, nullptr, &info) == 0);
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    PanelCall call(MagmaLower, identity(2), 2, {1, 2});
    const std::vector<std::size_t> before = free_bytes_of_all();
    BOOST_TEST(fail_each_allocation([&] { return call(); }) > 0);
    BOOST_TEST(free_bytes_of_all() == before);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
