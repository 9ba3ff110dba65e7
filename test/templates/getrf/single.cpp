// LU of one matrix, and of a batch so small that each matrix spreads over the device.

#include <future>

#include "test/support/definite.hpp"
#include "test/support/gpu.hpp"

//% include "getrf/answers.hpp"
//% include "getrf/known_answers.hpp"
//% include "getrf/routines.hpp"

namespace tephra::z::testing {

/// Makes small matrices take the path of large ones: several panels, each of several blocks.
struct AsIfLarge : Fixture {
    tuning::Force short_batches{getrf::max_batch, "64"};
    tuning::Force never_one_block{getrf::variant, "right_looking"};
    tuning::Force stride{getrf::native_stride, "32"};
    tuning::Force rows{getrf::native_rows, "64"};
    tuning::Force triangle{getrf::native_triangle, "32"};
    tuning::Force cluster{getrf::native_cluster, "0"};
    tuning::Force squares{getrf::nopiv_batch, "64"};
    tuning::Force steps{getrf::nopiv_stride, "64"};
};

struct InClusters : AsIfLarge {
    tuning::Force clusters{getrf::native_cluster, "4"};
};

/// For the solves by sweeps, which take scratch memory.
struct BySweeps : Fixture {
    tuning::Force sweeps{trsm::sweeps, "256"};
};

namespace {

Routine without_variants(Routine routine) {
    routine.parameters = routine.geometry = {};
    return routine;
}

const Routine multi_block_getrf = without_variants(getrf_batched);

//% for name in ["native", "gpu"]
const Routine getrf_$name${
    .name = "magma_zgetrf_$name$",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::pivots,
                  Argument::info},
    .call = on_host([](const HostArguments& a) {
        return magma_zgetrf_$name$(a.m, a.n, a.A, a.lda, a.ipiv, a.info);
    }),
    .verify = verify_factors,
    .form = Form::single,
};

//% endfor
const Routine getrf_nopiv_gpu{
    .name = "magma_zgetrf_nopiv_gpu",
    .signature = {Argument::m, Argument::n, Argument::A, Argument::lda, Argument::info},
    .call = on_host([](const HostArguments& a) {
        return magma_zgetrf_nopiv_gpu(a.m, a.n, a.A, a.lda, a.info);
    }),
    .verify = verify_nopiv_factors,
    .tame = make_safe_without_pivoting,
    .form = Form::single,
};

const Routine getrs_gpu{
    .name = "magma_zgetrs_gpu",
    .signature = {Argument::trans, Argument::n, Argument::nrhs, Argument::A, Argument::lda,
                  Argument::pivots, Argument::B, Argument::ldb, Argument::info},
    .call = on_host([](const HostArguments& a) {
        return magma_zgetrs_gpu(a.trans, a.n, a.nrhs, a.A, a.lda, a.ipiv, a.B, a.ldb, a.info);
    }),
    .verify = verify_solve,
    .prepare = take_lapacks_factors,
    .form = Form::single,
};

const Routine gesv_gpu{
    .name = "magma_zgesv_gpu",
    .signature = {Argument::n, Argument::nrhs, Argument::A, Argument::lda, Argument::pivots,
                  Argument::B, Argument::ldb, Argument::info},
    .call = on_host([](const HostArguments& a) {
        return magma_zgesv_gpu(a.n, a.nrhs, a.A, a.lda, a.ipiv, a.B, a.ldb, a.info);
    }),
    .verify = verify_factors_and_solve,
    .form = Form::single,
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getrf_multi_block_$precision$, AsIfLarge)
BOOST_AUTO_TEST_CASE(replays_from_a_graph, *only_on({"cuda"})) {
    contract::check_graph(multi_block_getrf, {100, 70}, queue);
}
BOOST_AUTO_TEST_CASE(only_enqueues, *only_on({"cuda", "emulated"}) * unsanitized()) {
    contract::check_only_enqueues(multi_block_getrf, {100, 70}, queue);
}
BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    may_fall_back = true;
    contract::check_failing_allocations(multi_block_getrf, {36, 34}, *this);
}
BOOST_AUTO_TEST_CASE(a_full_device_is_enough, *only_on({"cuda"}) * exclusive() * unsanitized()) {
    for (const Shape& shape : {Shape{100, 70}, Shape{2100, 40}})
        BOOST_TEST(contract::check_full_device(multi_block_getrf, shape, *this) == MAGMA_SUCCESS);
}
BOOST_AUTO_TEST_CASE(beside_a_capture, *only_on({"cuda"}) * unsanitized()) {
    contract::check_beside_a_capture(multi_block_getrf, {100, 70}, queue);
}
TEPHRA_CONTRACT_CASE(multi_block_getrf, same_bits_everywhere)
TEPHRA_CONTRACT_CASE(multi_block_getrf, offsets_past_two_billion,
                     *exclusive() * unsanitized() * VastMemory::fits(sizeof(Scalar) * 3 << 30))

BOOST_AUTO_TEST_CASE(known_answers) {
    Routine modest = multi_block_getrf;
    modest.largest_order = 299;
    check_known_factors(modest, queue);
    check_first_pivots(modest, queue);
    check_finished_rows(modest, queue);
}

BOOST_AUTO_TEST_CASE(ties_between_blocks) {
    Random random(1);
    check_ties_at(multi_block_getrf, 150, random, queue);
}

BOOST_AUTO_TEST_CASE(hard_matrices) {
    Random random(2);
    contract::check_hard_batch(multi_block_getrf, {100, 19}, random, queue);
    contract::check_hard_batch(getrf_nopiv_gpu, {70, 11}, random, queue);
}

BOOST_AUTO_TEST_CASE(every_geometry) {
    Random random(3);
    for_each_variant({&getrf::native_stride, &getrf::native_rows},
                     [&] { check_random(multi_block_getrf, {131, 43}, 1, random, queue); });
    const tuning::Force wide(getrf::native_stride, "128");
    for (const char* width : {"32", "256"}) {
        const tuning::Force force(getrf::native_width, width);
        check_random(multi_block_getrf, {150, 141}, 1, random, queue);
    }
    check_random(getrf_nopiv_gpu, {210, 141}, 1, random, queue);
    check_random(multi_block_getrf, {45, 170}, 2, random, queue);
    check_random(multi_block_getrf, {300, 21}, 2, random,
                 queue);  // more blocks than the emulator holds
}

BOOST_AUTO_TEST_CASE(threads_whose_panels_compete, *only_on({"cuda"}) * unsanitized()) {
    const auto work = [](int seed) {
        Random random(seed);
        const Shape shape{6000, 70};
        return run(multi_block_getrf, shape, random_problems(multi_block_getrf, shape, 1, random),
                   OwnedQueue())[0];
    };
    std::array<std::future<Member>, 4> threads;
    for (int t = 0; t < 4; ++t) threads[t] = std::async(std::launch::async, work, t);
    for (int t = 0; t < 4; ++t) BOOST_TEST(identical(threads[t].get(), work(t)));
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrf_clusters_$precision$, InClusters)
BOOST_AUTO_TEST_CASE(replays_from_a_graph, *only_on({"cuda"})) {
    contract::check_graph(multi_block_getrf, {100, 70}, queue);
}

BOOST_AUTO_TEST_CASE(ties_and_hard_matrices) {
    Random random(1);
    check_ties_at(multi_block_getrf, 150, random, queue);
    contract::check_hard_batch(multi_block_getrf, {100, 19}, random, queue);
}

/// The size of a cluster changes no bit.
BOOST_AUTO_TEST_CASE(every_size_of_cluster, *only_on({"cuda", "emulated"})) {
    Random random(2);
    const Shape shape{up_to(1000, 150), 43};
    const std::vector<Member> problems =
        random_problems(multi_block_getrf, shape, up_to(19, 2), random);
    std::optional<Member> first;
    for (const char* blocks : {"0", "2", "4", "16"}) {
        const tuning::Force size(getrf::native_cluster, blocks);
        const Member output = run(multi_block_getrf, shape, problems, queue).back();
        verify_factors(shape, problems.back(), output);
        BOOST_TEST(identical(output, first ? *first : first.emplace(output)), blocks);
    }
}

/// The emulator's clusters have up to four blocks.
BOOST_AUTO_TEST_CASE(a_cluster_that_is_too_large_gives_way, *only_on({"emulated"})) {
    Random random(3);
    const tuning::Force size(getrf::native_cluster, "8");
    for (const int m : {250, 260}) {
        const std::string log =
            logged([&] { check_random(getrf_native, {m, 9}, 1, random, queue); });
        BOOST_TEST(contains(log, "8 gives way to 0") == (m > 256));
    }
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrs_many_blocks_$precision$, Fixture)
BOOST_AUTO_TEST_CASE(each_transpose) {
    Random random(1);
    for_each_way_of_many_blocks([&](std::string_view way) {
        const int n = up_to(401, way == "sweeps" ? 133 : 69);
        for (const magma_trans_t trans : {MagmaNoTrans, MagmaTrans, MagmaConjTrans})
            check_random(without_variants(getrs_batched), {n, n, 2, trans}, up_to(3, 1), random,
                         queue);
        contract::check_hard_batch(without_variants(gesv_batched), {35, 35, 2}, random, queue);
    });
}

BOOST_FIXTURE_TEST_CASE(replays_from_a_graph, BySweeps, *only_on({"cuda"})) {
    contract::check_graph(without_variants(getrs_batched), {150, 150, 2}, queue);
}

BOOST_FIXTURE_TEST_CASE(each_allocation_fails, BySweeps, *only_on({"emulated"})) {
    may_fall_back = true;
    contract::check_failing_allocations(without_variants(getrs_batched), {34, 34, 1}, *this);
}
BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(getrf_single_$precision$, Fixture)
BOOST_FIXTURE_TEST_CASE(without_pivoting_by_squares, AsIfLarge) {
    Random random(7);
    for_each_choice({&getrf::nopiv_square}, [&] {
        for (const Shape& shape :
             {Shape{33, 33}, Shape{131, 70}, Shape{41, 135}, Shape{up_to(400, 77), up_to(395, 75)}})
            check_random(getrf_nopiv_gpu, shape, 1, random, queue);

        // A zero pivot divides nothing, and the steps after it are still taken.
        Exact A = staircase<Scalar>(100);
        BOOST_TEST(same_values(run(getrf_nopiv_gpu, {100, 100}, {problem_of(A)}, queue)[0].A,
                               Exact(100, 100, MAGMA_Z_ONE)));
        A(69, 69) -= MAGMA_Z_ONE;
        const Member singular = run(getrf_nopiv_gpu, {100, 100}, {problem_of(A)}, queue)[0];
        BOOST_TEST(singular.info == 70);
        BOOST_TEST(same_values(singular.A, Exact::tabulate(100, 100, [](int i, int j) {
                                   return make_scalar<Scalar>(i == 69 && j == 69 ? 0 : 1);
                               })));
    });
}

//% for routine in ["getrf_native", "getrf_gpu", "getrf_nopiv_gpu", "getrs_gpu", "gesv_gpu"]
BOOST_AUTO_TEST_CASE($routine$_arguments) {
    contract::each_bad_argument($routine$, *this);
    contract::empty_problems($routine$, *this);
}

BOOST_FIXTURE_TEST_CASE($routine$_with_products, AsIfLarge) {
    Random random(1);
    for (const magma_trans_t trans : {MagmaNoTrans, MagmaTrans, MagmaConjTrans}) {
        const int turn = trans - MagmaNoTrans;
        check_random($routine$, $routine$.shape(90 - 20 * turn, 75, 1 + 2 * turn, trans), 1, random,
                     queue);
    }
}

//% endfor
BOOST_AUTO_TEST_CASE(small_and_hard_matrices) {
    Random random(2);
    for (const int n : {1, 7, 34}) contract::check_hard_batch(gesv_gpu, {n, n, 2}, random, queue);
}

BOOST_AUTO_TEST_CASE(large_matrices, *only_on({"cuda", "cpu"}) * unsanitized()) {
    Random random(3);
    const int n = backend_is("cuda") ? 1500 : 400;
    check_random(gesv_gpu, {n + 1, n + 1, 3}, 1, random, queue);
    check_random(getrs_gpu, {n, n, 2, MagmaConjTrans}, 1, random, queue);
    check_random(getrf_nopiv_gpu, {n, n - 99}, 1, random, queue);
    check_random(getrf_native, {10 * n, 333}, 1, random, queue);
    check_random(getrf_gpu, {333, 4 * n}, 1, random, queue);
    check_random(getrf_batched, {n / 2, n / 2}, 3, random, queue);
}

BOOST_AUTO_TEST_CASE(equal_rows_are_singular) {
    check_equal_rows(getrf_gpu, queue);
}

/// Their panels would take more blocks than those multiprocessors hold.
BOOST_AUTO_TEST_CASE(in_a_green_context, *only_on({"cuda"}) * unsanitized()) {
    Random random(5);
    gpu::with_green_queue([&](magma_queue_t green) {
        contract::check_huge_batch(getrf_batched, {3000, 34}, 24, green);
        check_random(getrf_batched, {16'384, 40}, 1, random, green);
        check_random(getrf_batched, {1500, 140}, 1, random, green);
        gpu::in_context_of(green,
                           [&] { check_random(getrf_gpu, {8192, 140}, 1, random, nullptr); });
    });
}

BOOST_AUTO_TEST_CASE(in_one_context_after_another, *only_on({"cuda"}) * unsanitized()) {
    Random random(6);
    const tuning::Force multi_block(getrf::max_batch, "1");
    for (int round = 0; round < 2; ++round)
        gpu::in_a_new_context(
            [&] { check_random(gesv_gpu, {300, 300, 2}, 1, random, OwnedQueue()); });
    check_random(gesv_gpu, {300, 300, 2}, 1, random, queue);
}

BOOST_AUTO_TEST_CASE(pivots_out_of_range) {
    Random random(4);
    for (const int bad : {0, 2, 6}) {
        Routine spoiled = getrs_gpu;
        spoiled.prepare = [&](Member& member) { member.pivots.entries = {1, 2, bad, 4, 5}; };
        BOOST_CHECK_THROW(check_random(spoiled, {5, 5, 1}, 1, random, queue), std::runtime_error);
        errors.expect(-6, "an entry of ipiv");
    }
}

BOOST_AUTO_TEST_CASE(earlier_work_on_a_queue_comes_first) {
    const std::vector<Scalar> entries = Exact::from_rows({{1, 2}, {2, 2}}).entries;
    const DeviceArray<Scalar> source(entries, queue);
    const DeviceArray<Scalar> A(entries.size());
    magma_zcopyvector_async(4, source.data(), 1, A.data(), 1, queue);
    std::array<int, 2> ipiv{};
    int info = -1;
    BOOST_TEST(magma_zgetrf_gpu(2, 2, A.data(), 2, ipiv.data(), &info) == 0);
    BOOST_TEST(same_bits(A.download(queue), Exact::from_rows({{2, 2}, {0.5, 1}}).entries));
}

BOOST_FIXTURE_TEST_CASE(each_allocation_fails, AsIfLarge, *only_on({"emulated"})) {
    const DeviceArray<Scalar> A(embedded(Exact(), 34, 0).entries, queue);
    const DeviceArray<Scalar> b(std::vector(34, MAGMA_Z_ONE), queue);
    std::array<int, 34> ipiv{};
    int info = 0;
    may_fall_back = true;
    BOOST_TEST(fail_each_allocation([&] {
                   return magma_zgesv_gpu(34, 1, A.data(), 34, ipiv.data(), b.data(), 34, &info);
               }) > 0);
}
BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
