// The getters say what the tables say, and what the routines then do.

#include <cmath>
#include <ranges>

#include "generated/blas_gemm.hpp"
#include "generated/blas_trsm.hpp"
#include "generated/cpu.hpp"
#include "generated/geqrf.hpp"
#include "generated/getrf_inverse.hpp"
#include "generated/getrf_vbatched.hpp"
#include "generated/potrf.hpp"
#include "generated/potrf_batched.hpp"
#include "generated/util_estimates.hpp"
#include "generated/util_untuned.hpp"
#include "test/support/device_stats.hpp"
#include "test/support/fixture.hpp"
#include "test/support/guarded_batch.hpp"

namespace tephra::z::testing {
namespace {

using namespace test;
using tuning::Force;

/// While it lives, a parameter has these values up to these sizes.
class Table {
public:
    Table(tuning::Parameter& parameter, const std::vector<std::pair<int, const char*>>& rows)
        : parameter_(parameter), before_(parameter.rules(0)) {
        std::vector<tuning::Rule> rules;
        for (const auto& [up_to, value] : rows)
            rules.emplace_back(required_rule(parameter.declaration(), value)).up_to = up_to;
        parameter.set_rules(0, rules);
    }
    ~Table() { parameter_.set_rules(0, std::move(before_)); }
    Table(const Table&) = delete;
    Table& operator=(const Table&) = delete;

private:
    tuning::Parameter& parameter_;
    std::vector<tuning::Rule> before_;
};

/// Identity matrices, and what else a call on them needs.
struct Identities {
    Identities(int order, int members, magma_queue_t on) : n(order), count(members), queue(on) {}

    [[nodiscard]] GuardedBatch<Scalar> batch() const {
        Dense<Scalar> identity(n, n);
        for (int i = 0; i < n; ++i) identity(i, i) = MAGMA_Z_ONE;
        return {count, [&](int) { return identity; }, 0, Where::device, queue};
    }

    /// Each returns the shape of its last launch.
    LaunchShape getrf() const {
        magma_zgetrf_batched(n, n, A.pointers(), n, pivots.pointers(), info.data(), count, queue);
        return finished();
    }
    LaunchShape getri() const {
        getrf();
        magma_zgetri_outofplace_batched(n, A.pointers(), n, pivots.pointers(), B.pointers(), n,
                                        nullptr, count, queue);
        return finished();
    }
    LaunchShape geqrf() const {
        magma_zgeqrf_batched(n, n, A.pointers(), n, B.pointers(), info.data(), count, queue);
        return finished();
    }
    LaunchShape gemm() const {
        magma_zgemm_batched(MagmaNoTrans, MagmaNoTrans, n, n, n, MAGMA_Z_ONE, A.pointers(), n,
                            A.pointers(), n, MAGMA_Z_ZERO, B.pointers(), n, count, queue);
        return finished();
    }
    LaunchShape potrf() const {
        magma_zpotrf_batched(MagmaLower, n, A.pointers(), n, info.data(), count, queue);
        return finished();
    }

    LaunchShape finished() const {
        magma_queue_sync(queue);
        return std::exchange(last_launch, {});
    }

    int n;
    int count;
    magma_queue_t queue;
    GuardedBatch<Scalar> A = batch();
    GuardedBatch<Scalar> B = batch();
    GuardedBatch<int> pivots{count, [this](int) { return Dense<int>(n, 1); }, 0, Where::device,
                             queue};
    DeviceArray<int> info{static_cast<std::size_t>(count)};
};

/// That many members take one block, and one more takes two.
void check_per_block(int per_block, int n, LaunchShape (Identities::*call)() const,
                     magma_queue_t queue) {
    BOOST_TEST_CONTEXT("order " << n) {
        BOOST_TEST((Identities(n, per_block, queue).*call)().blocks == 1);
        BOOST_TEST((Identities(n, per_block + 1, queue).*call)().blocks == 2);
    }
}

template <class Getter, class... Sizes>
std::vector<int> widths(Getter getter, Sizes... sizes) {
    std::vector<int> both(2);
    getter(sizes..., both.data(), &both[1]);
    return both;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(getters_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(every_size_gets_a_positive_answer) {
    const auto by_one = {magma_get_zgeqrf_batched_nb,   magma_get_zgemm_batched_smallsq_limit,
                         magma_get_zgemm_batched_ntcol, magma_get_zpotrf_nb,
                         magma_get_zpotrf_right_nb,     magma_get_zgehrd_nb,
                         magma_get_zhetrd_nb,           magma_get_zhetrf_nb,
                         magma_get_zhetrf_aasen_nb,     magma_get_zhetrf_nopiv_nb,
                         magma_get_zhegst_nb,           magma_get_zhegst_m_nb,
                         magma_get_zgetri_nb,           magma_get_zbulge_mgpu_nb};
    const auto by_two = {magma_get_zgeqr2_fused_sm_batched_nthreads,
                         magma_get_zgetri_batched_ntcol,
                         magma_get_zgetrf_batched_ntcol,
                         magma_get_zgeqrf_batched_ntcol,
                         magma_get_zgeqp3_nb,
                         magma_get_zgeqrf_nb,
                         magma_get_zgeqlf_nb,
                         magma_get_zgelqf_nb,
                         magma_get_zgetrf_nb,
                         magma_get_zgetrf_native_nb,
                         magma_get_zgebrd_nb,
                         magma_get_zgesvd_nb,
                         magma_get_zbulge_nb};
    const auto sizes = {INT_MIN, -1, 0, 1, 2, 9, 32, 33, 1000, 100'000, INT_MAX};
    const auto is_sound = [](const std::vector<int>& w) { return w[0] >= w[1] && w[1] > 0; };
    const auto is_flag = [](int answer) { return answer == 0 || answer == 1; };
    for (const int m : sizes) {
        for (const auto getter : by_one) BOOST_TEST(getter(m) > 0);
        BOOST_TEST(is_sound(widths(magma_get_zgetrf_batched_nbparam, m)));
        BOOST_TEST(is_sound(widths(magma_get_zpotrf_batched_nbparam, m)));
        for (const int n : sizes) {
            for (const auto getter : by_two) BOOST_TEST(getter(m, n) > 0);
            BOOST_TEST(is_sound(widths(magma_get_zgetrf_vbatched_nbparam, m, n)));
            BOOST_TEST(magma_get_ztrsm_batched_stop_nb(MagmaLeft, m, n) > 0);
            BOOST_TEST(is_sound({std::max(n, 1), magma_get_zbulge_vblksiz(m, n, 1)}));
            BOOST_TEST(is_flag(magma_use_zgeqrf_batched_fused_update(m, n, 100)));
            BOOST_TEST(
                is_flag(magma_zrecommend_cublas_gemm_batched(MagmaNoTrans, MagmaTrans, m, n, m)));
            BOOST_TEST(
                is_flag(magma_zrecommend_cublas_gemm_stream(MagmaNoTrans, MagmaTrans, m, n, m)));
        }
    }
    BOOST_TEST(magma_get_zpotrf_batched_crossover() > 1);
    BOOST_TEST(magma_get_zpotrf_vbatched_crossover() > 1);
    BOOST_TEST(magma_get_zbulge_gcperf() > 0);
    BOOST_TEST(magma_get_smlsize_divideconquer() > 1);
}

BOOST_AUTO_TEST_CASE(a_null_pointer_is_reported) {
    int nb = 0;
    magma_get_zpotrf_batched_nbparam(8, nullptr, &nb);
    errors.expect(-2, "nb");
    magma_get_zgetrf_vbatched_nbparam(8, 8, &nb, nullptr);
    errors.expect(-4, "recnb");
}

BOOST_AUTO_TEST_CASE(they_follow_the_rows) {
    const bool cpu = backend_is("cpu");
    const Table strides(getrf::stride, {{100, "64"}, {INT_MAX, "192"}});
    const Table panels(getrf::panel_width, {{100, "8"}, {INT_MAX, "16"}});
    const Table classes(getrf::class_variant, {{90, "left_looking"}, {INT_MAX, "right_looking"}});
    const std::vector<int> narrow{cpu ? 8 : 64, 8};
    const std::vector<int> wide{cpu ? 16 : 192, 16};
    BOOST_TEST(widths(magma_get_zgetrf_batched_nbparam, 100) == narrow);
    BOOST_TEST(widths(magma_get_zgetrf_batched_nbparam, 101) == wide);
    BOOST_TEST(widths(magma_get_zgetrf_vbatched_nbparam, 90, 5) == narrow);
    BOOST_TEST(widths(magma_get_zgetrf_vbatched_nbparam, 5, 91) == (cpu ? narrow : wide));

    const Table short_batches(getrf::max_batch, {{500, "0"}, {INT_MAX, "1"}});
    const Force native_stride(getrf::native_stride, "1024");
    BOOST_TEST(magma_get_zgetrf_native_nb(500, 500) == wide[0]);
    BOOST_TEST(magma_get_zgetrf_nb(501, 501) == (cpu ? 16 : 1024));

    const Table triangles(trsm::triangle, {{10, "32"}, {INT_MAX, "256"}});
    BOOST_TEST(magma_get_ztrsm_batched_stop_nb(MagmaLeft, 10, 11) == 32);
    BOOST_TEST(magma_get_ztrsm_batched_stop_nb(MagmaRight, 10, 11) == 256);
    const Force one_side(trsm::vector_triangle, "64");
    BOOST_TEST(magma_get_ztrsm_batched_stop_nb(MagmaLeft, 10, 1) == 64);
    BOOST_TEST(magma_get_ztrsm_batched_stop_nb(MagmaRight, 1, 11) == 64);

    const Force block(potrf::public_nb, "64");
    const Force square(potrf_batched::square, "32");
    BOOST_TEST(magma_get_zpotrf_right_nb(5000) == 64);
    BOOST_TEST(widths(magma_get_zpotrf_batched_nbparam, 500) == std::vector({32, 8}));

    const Table ways(potrf_batched::variant,
                     {{8, "registers"}, {21, "shared"}, {INT_MAX, "one_block"}});
    const Table lanes(host_batches::potrf_variant, {{21, "lanes"}, {INT_MAX, "strips"}});
    const Table class_ways(potrf_batched::class_variant, {{INT_MAX, "registers"}});
    const Force small(potrf_batched::small, "96");
    BOOST_TEST(magma_get_zpotrf_batched_crossover() == 21);
    BOOST_TEST(magma_get_zpotrf_vbatched_crossover() == (cpu ? 96 : 32));

    const Table products(gemm::variant, {{13, "smallsq"}, {INT_MAX, "vendor"}});
    BOOST_TEST(magma_get_zgemm_batched_smallsq_limit(1) == 13);
    BOOST_TEST(magma_zrecommend_cublas_gemm_batched(MagmaNoTrans, MagmaNoTrans, 13, 13, 13) == 0);
    BOOST_TEST(magma_zrecommend_cublas_gemm_batched(MagmaNoTrans, MagmaNoTrans, 2, 2, 14) == 1);

    const Table untuned_nb(untuned::gebrd_nb, {{10, "7"}, {INT_MAX, "77"}});
    BOOST_TEST(magma_get_zgebrd_nb(10, 99) == 7);
    BOOST_TEST(magma_get_zgebrd_nb(99, 11) == 77);
}

BOOST_AUTO_TEST_CASE(ntcol_is_what_a_block_takes, *only_on({"emulated"})) {
    for (const char* way : {"tiny", "two_rows", "shfl", "left_looking"}) {
        const Force force(getrf::variant, way);
        for (const int n : {1, 2, 10, 17})
            check_per_block(magma_get_zgetrf_batched_ntcol(n, n), n, &Identities::getrf, queue);
    }
    const Force small_products(gemm::variant, "smallsq");
    for (const int n : {3, 9, 32}) {
        check_per_block(magma_get_zgetri_batched_ntcol(n, n), n, &Identities::getri, queue);
        check_per_block(magma_get_zgeqrf_batched_ntcol(n, n), n, &Identities::geqrf, queue);
        check_per_block(magma_get_zgemm_batched_ntcol(n), n, &Identities::gemm, queue);
    }
}

BOOST_AUTO_TEST_CASE(qr_runs_as_its_getters_say, *only_on({"emulated"})) {
    const Identities problem(64, 1, queue);
    const Force warps(geqrf::warps, "2");
    BOOST_TEST(magma_get_zgeqr2_fused_sm_batched_nthreads(64, 64) == 64);
    BOOST_TEST(problem.geqrf().threads == 64);
    BOOST_TEST(magma_use_zgeqrf_batched_fused_update(64, 64, 1) == 0);

    const Force one(geqrf::blocks, "1");
    const Force slabs(geqrf::variant, "slabs");
    BOOST_TEST(magma_get_zgeqrf_batched_nb(600) <= magma_get_zgeqrf_batched_nb(64));
    BOOST_TEST(magma_get_zgeqrf_batched_nb(64) == 24);
    // A matrix too tall for any slab goes by the stride.
    const Force stride(geqrf::stride, "16");
    BOOST_TEST(magma_get_zgeqrf_batched_nb(1000) <= magma_get_zgeqrf_batched_nb(64));
    const Force blocked(geqrf::variant, "blocked");
    BOOST_TEST(magma_get_zgeqrf_batched_nb(64) == 16);
    const Force unblocked(geqrf::variant, "unblocked");
    BOOST_TEST(magma_get_zgeqrf_batched_nb(64) == 1);
    BOOST_TEST(magma_use_zgeqrf_batched_fused_update(64, 64, 1) == 1);
}

BOOST_AUTO_TEST_CASE(a_crossover_stops_where_the_kernel_does, *only_on({"emulated"})) {
    const Table ways(potrf_batched::variant, {{INT_MAX, "shared"}});
    const int largest = magma_get_zpotrf_batched_crossover();
    const auto gives_way = [&](int n) {
        return contains(logged([&] { Identities(n, 1, queue).potrf(); }), "shared gives way");
    };
    BOOST_TEST(!gives_way(largest));
    BOOST_TEST(gives_way(largest + 1));
}

BOOST_AUTO_TEST_CASE(any_rows_make_size_classes) {
    std::vector rows(51, std::pair(INT_MAX, "registers"));
    for (int top = 0; top < 50; ++top) rows[top].first = top;
    const Table lu(getrf::class_variant, rows);
    const Table cholesky(potrf_batched::class_variant, rows);

    const Identities problem(45, 2, queue);
    const DeviceArray<int> sizes({45, 45}, queue);
    int* const n = sizes.data();
    for (const bool is_lu : {true, false}) {
        problem.info.upload({-1, -1}, queue);
        Scalar** const A = problem.A.pointers();
        int* const info = problem.info.data();
        is_lu ? magma_zgetrf_vbatched(n, n, A, n, problem.pivots.pointers(), info, 2, queue)
              : magma_zpotrf_vbatched(MagmaLower, n, A, n, info, 2, queue);
        BOOST_TEST(problem.info.download(queue) == std::vector({0, 0}));
    }
}

BOOST_AUTO_TEST_CASE(the_log_says_which_way_a_call_took, *only_on({"emulated", "cuda"})) {
    const auto check = [&](tuning::Parameter& parameter, const char* chosen, int n, auto call,
                           const std::string& taken) {
        const Force force(parameter, chosen);
        const std::string log = logged([&] { (Identities(n, 2, queue).*call)(); });
        const std::string name = std::string(parameter.declaration().routine) + " variant ";
        BOOST_TEST(contains(log, name + "is " + chosen), log);
        const std::string gives_way = name + chosen + " gives way to ";
        BOOST_TEST(contains(log, gives_way + taken) == !taken.empty(), log);
    };
    check(getrf::variant, "tiny", 2, &Identities::getrf, "");
    check(getrf::variant, "tiny", 3, &Identities::getrf, "noshfl");
    check(getrf::variant, "shfl", 33, &Identities::getrf, "bordered");
    check(getrf::variant, "bordered", 8, &Identities::getrf, "noshfl");
    check(getrf::variant, "bordered", 64, &Identities::getrf, "left_looking");
    check(getrf::variant, "blocked", 8, &Identities::getrf, "");
    check(getri::variant, "smallsq", 33, &Identities::getri, "slabs");
    check(geqrf::variant, "smallsq", 33, &Identities::geqrf, "slabs");
    check(geqrf::variant, "bordered", 8, &Identities::geqrf, "smallsq");
    check(geqrf::variant, "bordered", 41, &Identities::geqrf, "slabs");
    check(geqrf::variant, "unblocked", 8, &Identities::geqrf, "");
}

BOOST_AUTO_TEST_CASE(the_time_of_an_update_comes_from_its_rates) {
    const auto time = magma_get_gemex_rankk_time;
    BOOST_TEST(std::isinf(time(1000, 100, Magma_MP_ENABLE_TC_MATH)));
    for (const auto type : {Magma_MP_SGEMM, Magma_MP_HGEMM, Magma_MP_TC_GEMEX_I16_O32_C32}) {
        BOOST_TEST(time(0, 100, type) == 0);
        BOOST_TEST(std::isfinite(time(INT_MAX, INT_MAX, type)));
        BOOST_TEST(std::ranges::is_sorted(std::views::iota(1, 5000), {},
                                          [&](int k) { return time(1000, k, type); }));
    }
    const Table rates(estimates::i32_o32_c32, {{100, "2"}, {INT_MAX, "8"}});
    for (const auto& [k, seconds] : {std::pair(50, 0.05), {100, 0.1}, {101, 0.1}, {800, 0.2}})
        BOOST_TEST(time(1000, k, Magma_MP_SGEMM) == seconds, boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
