// Bands of every kind, through every kernel. The fill and the corners hold NaN.

namespace tephra::z::testing {
namespace {

constexpr std::array transposes{MagmaNoTrans, MagmaTrans, MagmaConjTrans};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(gbtrf_widths_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(both_sides_of_each_size_of_window) {
    Random random(1);
    const tuning::Force window(gbtrf::variant, "window");
    for (const int kl : {0, 1, 2, 3, 4, 7, 8, 15, 16}) {
        for (const int reach : {3, 4, 7, 8, 11, 12, 15, 16, 19, 20, 23, 24, 27, 28, 31, 32}) {
            if (reach < kl || reach > 2 * kl + 9) continue;
            const int n = reach + 14;
            check_bands(BandCall::gbtrf, {n, n}, {kl, reach - kl}, 1 + 16 / (kl + 1), random,
                        queue);
        }
    }
}

BOOST_AUTO_TEST_CASE(rectangles_and_bands_wider_than_the_matrix) {
    Random random(2);
    const auto size = [&](int bits) { return uniform(random, 0, 1 << uniform(random, 1, bits)); };
    for_each_variant({&gbtrf::variant}, [&] {
        for (int round = 0; round < 24; ++round) {
            const Shape shape{1 + size(6), 1 + size(6)};
            const Bandwidths widths{size(6), size(6)};
            check_bands(round % 4 == 0 ? BandCall::unpivoted : BandCall::gbtrf, shape, widths, 2,
                        random, queue);
        }
    });
}

BOOST_AUTO_TEST_CASE(each_chunk_of_a_window) {
    Random random(3);
    for_each_variant({&gbtrf::chunk}, [&] {
        check_bands(BandCall::gbtrf, {45, 50}, {2, 1}, 9, random, queue);
        check_bands(BandCall::gbsv, {53, 53, 1}, {5, 4}, 5, random, queue);
    });
}

BOOST_AUTO_TEST_CASE(each_geometry_of_panels) {
    Random random(4);
    const tuning::Force panels(gbtrf::variant, "panels");
    for_each_variant({&gbtrf::panel_width, &gbtrf::warps, &gbtrf::blocks}, [&] {
        const int n = uniform(random, 70, 100);
        check_bands(BandCall::gbtrf, {n, n + 3}, {uniform(random, 9, 50), uniform(random, 9, 50)},
                    1, random, queue);
    });
    const tuning::Force narrow_slabs(gbtrf::blocks, "12");
    for (const BandCall call : {BandCall::gbtrf, BandCall::unpivoted})
        check_bands(call, {150, 160}, {70, 61}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(taller_than_a_block_holds, *unsanitized()) {
    Random random(5);
    for (const int kl : {500, 700, 992, 993, 1008, 1009, 1100})
        check_bands(BandCall::gbtrf, {kl + 40, up_to(90, 19)}, {kl, 3}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(wide_bands, *only_on({"cpu", "cuda"}) * unsanitized()) {
    Random random(6);
    for (const Bandwidths widths : {Bandwidths{100, 100}, {128, 128}, {200, 7}, {3, 300}}) {
        // A random band that is mostly below is singular to rounding, which then picks its pivots.
        if (widths.kl <= widths.ku)
            check_bands(BandCall::gbtrf, {600, 600}, widths, 1, random, queue);
        check_bands(BandCall::gbsv, {601, 601, 2}, widths, 1, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(long_bands, *unsanitized()) {
    Random random(7);
    const int n = up_to(10'000, 400);
    for (const Bandwidths widths : {Bandwidths{1, 1}, {6, 9}, {22, 22}})
        check_bands(BandCall::gbsv, {n, n, 1}, widths, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(each_geometry_of_a_solve) {
    Random random(8);
    const auto size = [&](int bits) { return uniform(random, 0, 1 << uniform(random, 1, bits)); };
    for_each_variant(
        {&gbtrf::solve_variant, &gbtrf::solve_chunk, &gbtrf::share, &gbtrf::upper_lanes}, [&] {
            for (const magma_trans_t trans : transposes) {
                const int n = 1 + size(6);
                const Shape shape{n, n, 1 + size(4), trans};
                const Bandwidths widths{size(5), size(5)};
                check_bands(BandCall::gbtrs, shape, widths, 3, random, queue);
            }
        });
    for (const magma_trans_t trans : transposes) {
        check_bands(BandCall::gbtrs, {21, 21, 1, trans}, {1, 1}, 35, random, queue);
        check_bands(BandCall::gbtrs, {130, 130, 1, trans}, {50, 60}, 1, random, queue);
    }
}

BOOST_AUTO_TEST_CASE(very_many_right_hand_sides, *unsanitized()) {
    Random random(9);
    check_bands(BandCall::gbtrs, {30, 30, up_to(3000, 70), MagmaTrans}, {4, 9}, 2, random, queue);
    for_each_variant({&gbtrf::solve_variant}, [&] {
        const int nrhs = backend_is("cuda") ? 2'100'000 : 300;
        check_bands(BandCall::gbtrs, {3, 3, nrhs}, {1, 1}, 1, random, queue);
    });
}

BOOST_AUTO_TEST_CASE(wider_than_a_solve_holds, *only_on({"cuda"}) * unsanitized()) {
    Random random(10);
    const tuning::Force long_chunks(gbtrf::solve_chunk, "16");
    for (const Bandwidths widths : {Bandwidths{400, 2}, {700, 2}, {1800, 2}, {2, 3000}}) {
        const int n = widths.kl + widths.ku + 9;
        check_bands(BandCall::gbtrs, {n, n, 9}, widths, 1, random, queue);
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
