// Arguments, queues, workspace and memory.

namespace tephra::z::testing {

BOOST_FIXTURE_TEST_SUITE(potrf_calls_$precision$, Fixture)

// These two come first, so that nothing has warmed up.
BOOST_AUTO_TEST_CASE(rectile_replays_from_a_graph, *only_on({"cuda"})) {
    contract::check_graph(potrf_rectile_native({.uplo = MagmaUpper, .recnb = 64}), {150, 150},
                          queue);
}

BOOST_AUTO_TEST_CASE(rectile_only_enqueues, *only_on({"cuda", "emulated"}) * unsanitized()) {
    contract::check_only_enqueues(potrf_rectile_native({}), {40, 40}, queue);
}

BOOST_AUTO_TEST_CASE(bad_arguments_and_empty_problems) {
    for (const auto routine : {potrf_native, potrf_gpu, potrf_expert_gpu, potrf_expert_gpu_work,
                               potrf_host, potrf_expert, potrs_gpu, posv_gpu}) {
        BOOST_TEST_CONTEXT(routine({}).name) {
            contract::each_bad_argument(routine({}), *this);
            contract::empty_problems(routine({MagmaUpper, MagmaHybrid}), *this);
        }
    }
}

BOOST_AUTO_TEST_CASE(rectile_arguments_and_dinfo) {
    const std::vector<Scalar> entries = Square::from_rows({{4, 2}, {2, 1}}).entries;
    const DeviceArray<Scalar> A(entries, queue);
    const DeviceArray<int> dinfo({0}, queue);
    int info = 0;
    // Position 0 stands for a good call.
    const auto call = [&](int bad, int gbstep = 0) {
        return magma_zpotrf_rectile_native(
            bad == 1 ? MagmaFull : MagmaLower, bad == 2 ? -1 : 2, bad == 3 ? 0 : 8,
            bad == 4 ? nullptr : A.data(), bad == 5 ? 1 : 2, bad == 6 ? -1 : gbstep,
            bad == 7 ? nullptr : dinfo.data(), bad == 8 ? nullptr : &info, queue);
    };
    for (int bad = 1; bad <= 8; ++bad) {
        BOOST_TEST(call(bad) == -bad);
        BOOST_TEST(info == -std::min(bad, 7));
        errors.expect(-bad, "magma_zpotrf_rectile_native");
    }
    BOOST_TEST(same_bits(A.download(queue), entries));
    BOOST_TEST(dinfo.download(queue)[0] == -8);
    dinfo.upload({0}, queue);
    for (const int gbstep : {10, 20}) {
        BOOST_TEST(call(0, gbstep) == 0);
        BOOST_TEST(dinfo.download(queue)[0] == 12);
    }
}

BOOST_AUTO_TEST_CASE(workspace) {
    const int n = 30;
    const std::vector<Scalar> entries = staircase<Scalar>(n).entries;
    const DeviceArray<Scalar> A(entries, queue);
    int info = 0;
    const auto refused = [&](magma_mode_t mode, int position, auto spoil) {
        Work work(n, mode, 8);
        spoil(work);
        BOOST_TEST(work.call({MagmaLower, mode, 8}, n, A.data(), n, &info) == -position);
        BOOST_TEST(info == -position);
        errors.expect(-position);
    };
    refused(MagmaHybrid, 10, [](Work& work) { --work.host_bytes; });
    refused(MagmaNative, 12, [](Work& work) { --work.device_bytes; });
    refused(MagmaNative, 13,
            [](Work& work) { magma_event_destroy(std::exchange(work.events[1], {})); });
    BOOST_TEST(same_bits(A.download(queue), entries));

    // Either negative size asks for both, and they do not grow with n.
    for (const magma_mode_t mode : modes) {
        Work work(100'000, mode, 8);
        BOOST_TEST(work.queried == 0);
        work.host_bytes = 12'345;
        work.device_bytes = -1;
        BOOST_TEST(work.call({MagmaLower, mode, 8}, n, A.data(), n, &info) == 0);
        BOOST_TEST(work.host_bytes == (mode == MagmaHybrid ? 64 * int{sizeof(Scalar)} : 0));
        BOOST_TEST(work.device_bytes == (mode == MagmaHybrid ? 0 : int{sizeof(int)}));
        BOOST_TEST(same_bits(A.download(queue), entries));
    }
}

BOOST_AUTO_TEST_CASE(hybrid_factors_on_the_host) {
    const DeviceArray<Scalar> A(staircase<Scalar>(6).entries, queue);
    Work work(6, MagmaHybrid, 2);
    int info = -1;
    BOOST_TEST(work.call({MagmaLower, MagmaHybrid, 2}, 6, A.data(), 6, &info) == 0);
    magma_queue_sync(work.queues[0]);
    const auto* const last_block = reinterpret_cast<const Scalar*>(work.host.data());
    BOOST_TEST((last_block[0] == Real(1) && last_block[1] == Real(1) && last_block[3] == Real(1)));
}

BOOST_AUTO_TEST_CASE(earlier_work_on_either_queue_comes_first) {
    const DeviceArray<Scalar> source(staircase<Scalar>(20).entries, queue);
    for (int turn = 0; turn < 4; ++turn) {
        const DeviceArray<Scalar> A(source.size());
        const magma_mode_t mode = modes[turn / 2];
        Work work(20, mode, 8);
        const DeviceArray<int> info(1, Where::pinned);
        magma_zcopyvector_async(400, source.data(), 1, A.data(), 1, work.queues[turn % 2]);
        work.call({MagmaLower, mode, 8}, 20, A.data(), 20, info.data());
        const Square L(20, 20, A.download(work.queues[1 - turn % 2]));
        BOOST_TEST(*info.data() == 0);
        BOOST_TEST(same_values(hermitian(MagmaLower, L), Square(20, 20, MAGMA_Z_ONE)));
    }
}

BOOST_AUTO_TEST_CASE(host_matrices) {
    Random random(1);
    const tuning::Force nb(potrf::public_nb, "128");
    const tuning::Force mode(potrf::mode, backend_is("emulated") ? "hybrid" : "native");
    const int large = 2 * magma_get_zpotrf_nb(0) + 1;
    for (const magma_uplo_t uplo : triangles) {
        for (const int n : {large - 1, large + 9}) {
            check_random(potrf_host({uplo}), {n, n}, 1, random, queue);
            check_random(potrf_expert({uplo}), {n, n}, 1, random, queue);
        }
        Square A = staircase<Scalar>(large);
        A(199, 199) -= MAGMA_Z_ONE;
        BOOST_TEST(factor_by(potrf_host({uplo}), A, queue).info == 200);
    }

    Square A = staircase<Scalar>(large);
    Scalar* const some = A.entries.data();
    int info = 0;
    for (const int bad : {5, 6, 8}) {
        std::array<magma_queue_t, 2> queues{};
        BOOST_TEST(magma_zpotrf_expert(MagmaLower, large, some, large, bad == 5 ? nullptr : some,
                                       bad == 6 ? large - 1 : large, &info,
                                       bad == 8 ? nullptr : queues.data()) == -bad);
        errors.expect(-bad);
    }
}

BOOST_AUTO_TEST_CASE(a_host_matrix_needs_no_room_on_the_device,
                     *only_on({"cuda"}) * exclusive() * unsanitized()) {
    Square A = staircase<Scalar>(1500);
    int info = -1;
    const auto ballast = fill_device(errors);
    BOOST_TEST(magma_zpotrf(MagmaUpper, A.rows, A.entries.data(), A.rows, &info) == 0);
    BOOST_TEST(same_values(hermitian(MagmaUpper, A), Square(A.rows, A.rows, MAGMA_Z_ONE)));
}

BOOST_AUTO_TEST_CASE(solves) {
    Random random(2);
    for (const magma_uplo_t uplo : triangles) {
        for (const int nrhs : {1, 5}) {
            check_random(potrs_gpu({uplo}), {70, 70, nrhs}, 1, random, queue);
            check_random(posv_gpu({uplo}), {45, 45, nrhs}, 1, random, queue);
        }
        const Member problem =
            problem_of(Square::from_rows({{1, 2}, {2, 1}}), Square::random(2, 1, random));
        const Member output = run(posv_gpu({uplo}), {2, 2, 1}, {problem}, queue)[0];
        BOOST_TEST(output.info == 2);
        BOOST_TEST(same_bits(output.B.entries, problem.B.entries));
    }
}

BOOST_AUTO_TEST_CASE(threads_get_the_same_bits, *unsanitized()) {
    contract::eight_threads_at_once(potrf_expert_gpu({.nb = 16}), *this);
}

BOOST_AUTO_TEST_CASE(offsets_past_two_billion,
                     *exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30)) {
    contract::offsets_past_two_billion(posv_gpu({MagmaUpper}), *this);
    contract::offsets_past_two_billion(potrf_expert_gpu({MagmaLower, MagmaHybrid}), *this);
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    const DeviceArray<Scalar> A(embedded(Square(), 9, 0).entries, queue);
    int info = 0;
    for (const magma_mode_t mode : modes) {
        BOOST_TEST(fail_each_allocation([&] {
                       return magma_zpotrf_expert_gpu(MagmaLower, 9, A.data(), 9, &info, 5, mode);
                   }) > 0);
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
