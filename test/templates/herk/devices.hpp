// One update on several devices.

#include "test/support/dealt.hpp"
#include "test/support/gpu.hpp"

namespace tephra::z::testing {
namespace {

/// C lies on the diagonal of a larger matrix, and B below some rows of NaN.
struct DealtUpdate {
    DealtUpdate(Options options, Cyclic layout, int c_offset, const Member& problem)
        : options(options), layout(layout), c_offset(c_offset), problem(problem) {}

    int operator()(Spoiler arg = {}) {
        return ErrorLog::code_of([&] {
            magma_zherk_mgpu(arg(1, layout.devices, 0), arg(2, options.uplo, MagmaFull),
                             arg(3, options.trans, static_cast<magma_trans_t>(MagmaUpper)),
                             arg(4, layout.block, 0), arg(5, n, -1), arg(6, problem.B.cols, -1),
                             options.alpha, arg(8, B.pointers(), nullptr),
                             arg(9, B.ld(), B.ld() - 2), arg(10, b_offset, -1), options.beta,
                             arg(12, C.pointers(), nullptr), arg(13, C.ld(), c_offset + n - 1),
                             arg(14, c_offset, -1), arg(15, nqueue, 11),
                             arg(16, queues.by_device<10>(), nullptr));
        });
    }

    /// All of the larger matrix, with this for C.
    [[nodiscard]] Dense<Scalar> around(const Dense<Scalar>& inner) const {
        return Dense<Scalar>::tabulate(c_offset + n + 2, c_offset + n + 2, [&](int i, int j) {
            const bool inside = std::min(i, j) >= c_offset && std::max(i, j) < c_offset + n;
            return inside ? inner(i - c_offset, j - c_offset) : MAGMA_Z_HALF;
        });
    }

    /// One for each device, side by side.
    [[nodiscard]] Dense<Scalar> copies_of_B() const {
        const Dense<Scalar> stored = as_stored(options, problem.B);
        return Dense<Scalar>::tabulate(
            b_offset + stored.rows, stored.cols * layout.devices, [&](int i, int j) {
                return i < b_offset ? make_scalar<Scalar>(Limits::quiet_NaN())
                                    : stored(i - b_offset, j % stored.cols);
            });
    }

    void verify() const {
        const Dense<Scalar> all = C.gather();
        const Dense<Scalar> result = Dense<Scalar>::tabulate(
            n, n, [&](int i, int j) { return all(c_offset + i, c_offset + j); });
        BOOST_TEST(same_bits(all.entries, around(result).entries));
        magma_single(options).verify({}, problem,
                                     problem_of(result, as_stored(options, problem.B)));
    }

    Options options;
    Cyclic layout;
    int c_offset;
    Member problem;
    int n = problem.A.rows;
    int b_offset = n % 3;
    int nqueue = 1;
    Shares<Scalar> B{copies_of_B(),
                     {std::max(as_stored(options, problem.B).cols, 1), layout.devices},
                     Dealt::columns};
    Shares<Scalar> C{around(problem.A), layout, Dealt::columns};
    DeviceQueues queues{layout.devices, 10};
};

Member random_update(magma_uplo_t uplo, int n, int k, Random& random) {
    return problem_of(triangle(uplo, Dense<Scalar>::random(n, n, random)),
                      Dense<Scalar>::random(n, k, random));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(herk_mgpu_$precision$, DevicesFixture, *needs_devices())

// This comes first, so that nothing has warmed up.
BOOST_AUTO_TEST_CASE(replays_from_a_graph, *only_on({"cuda"})) {
    Random random(1);
    const tuning::Force way(herk::variant, "gemm");
    DealtUpdate update({}, {40, 1}, 7, random_update(MagmaLower, 150, 20, random));
    const OnDevice scope(0);
    gpu::with_graph(
        update.queues.data()[0], [&] { update(); }, [](const auto& replay) { replay(); });
    update.verify();
}

BOOST_AUTO_TEST_CASE(random_shapes) {
    Random random(2);
    for (int round = 0; round < up_to(128, 48); ++round) {
        const Options options = usual_options[round % 4];
        const int n = uniform(random, 0, round % 5 == 0 ? up_to(300, 90) : 30);
        const int k = uniform(random, 1, 20);
        const Cyclic layout{uniform(random, 1 + n / 10, 2 + n / 2), device_counts[round / 4 % 4]};
        const int c_offset =
            round % 3 == 0 ? layout.block * uniform(random, 0, 4) : uniform(random, 0, 20);
        const tuning::Force way(herk::variant, round / 16 % 2 == 0 ? "squares" : "gemm");
        BOOST_TEST_CONTEXT("round " << round << ": " << n << " x " << k << " at " << c_offset
                                    << ", nb " << layout.block) {
            DealtUpdate update(options, layout, c_offset,
                               random_update(options.uplo, n, k, random));
            update.nqueue = uniform(random, 1, 10);
            update();
            update.verify();
        }
    }
}

BOOST_AUTO_TEST_CASE(what_a_zero_multiplies_is_not_read) {
    Random random(3);
    const Scalar nan = make_scalar<Scalar>(Limits::quiet_NaN());
    for (int round = 0; round < 12; ++round) {
        Options options = usual_options[round % 4];
        const tuning::Force way(herk::variant, round % 2 == 0 ? "squares" : "gemm");
        Member problem = random_update(options.uplo, 11, round % 3 == 2 ? 0 : 3, random);
        if (round % 3 == 0) options.beta = 0;
        if (round % 3 == 1) options.alpha = 0;
        if (round % 3 < 2) std::ranges::fill((round % 3 == 0 ? problem.A : problem.B).entries, nan);
        DealtUpdate update(options, {4, 2}, 1, problem);
        if (round % 3 > 0) std::fill_n(update.B.pointers(), 2, nullptr);
        update();
        update.verify();
    }
}

/// Only the work of the queue that the host waits for is done.
BOOST_AUTO_TEST_CASE(each_block_is_on_its_queue, *only_on({"emulated"})) {
    constexpr int nb = 2;
    const Options ones{MagmaLower, MagmaNoTrans, 1, 0};
    DealtUpdate update(ones, {nb, 2}, nb,
                       problem_of(Dense<Scalar>(12, 12), Dense<Scalar>(12, 1, MAGMA_Z_ONE)));
    update.nqueue = 4;
    update();
    for (int block = 1; block <= 6; ++block) {
        const Matrix<Scalar> share{update.C.pointers()[block % 2], update.C.ld()};
        const Scalar& in_last_row = share(13, Index{block / 2} * nb);
        BOOST_TEST((in_last_row == MAGMA_Z_ZERO));
        magma_queue_sync(update.queues.by_device<10>()[block % 2][1 + block % 3]);
        BOOST_TEST((in_last_row == MAGMA_Z_ONE));
    }
}

BOOST_AUTO_TEST_CASE(bad_arguments) {
    Random random(4);
    for (const Options& options : usual_options) {
        DealtUpdate update(options, {4, 2}, 3, random_update(options.uplo, 10, 3, random));
        each_is_refused("magma_zherk_mgpu", {1, 2, 3, 4, 5, 6, 8, 9, 10, 12, 13, 14, 15, 16},
                        std::ref(update));
        std::swap(update.queues.data()[10], update.queues.data()[1]);
        BOOST_TEST(update() == -16);
        errors.expect(-16, "a queue for device 1 is on device 0");
        update.C.pointers()[1] = nullptr;
        BOOST_TEST(update() == -12);
        errors.expect(-12, "dC[1] is NULL");
        BOOST_TEST(same_bits(update.C.gather().entries, update.around(update.problem.A).entries));
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
