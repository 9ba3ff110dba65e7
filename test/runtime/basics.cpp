// The parts of the runtime that need no device.

#include <climits>
#include <cstdlib>
#include <set>
#include <thread>

#include "runtime/core/devices.hpp"
#include "runtime/core/error.hpp"
#include "test/support/fixture.hpp"

namespace tephra::test {

BOOST_FIXTURE_TEST_SUITE(basics, Fixture)

BOOST_AUTO_TEST_CASE(the_back_end_is_the_one_asked_for) {
    const char* wanted = std::getenv("TEPHRA_DEVICE");
    BOOST_TEST_REQUIRE(wanted != nullptr,
                       "set TEPHRA_DEVICE, so that no test runs elsewhere unnoticed");
    BOOST_TEST(backend_is(wanted));
    BOOST_TEST(contains(captured(stdout, magma_print_environment), tephra_getdevice_name()));
    BOOST_TEST((magma_getdevice_arch() == 0) == backend_is("cpu"));
    BOOST_TEST(magma_getdevice_multiprocessor_count() > 0);
}

BOOST_AUTO_TEST_CASE(init_and_finalize_are_counted) {
    BOOST_TEST(magma_init() == MAGMA_SUCCESS);
    BOOST_TEST(magma_init() == MAGMA_SUCCESS);
    BOOST_TEST(magma_finalize() == MAGMA_SUCCESS);
    BOOST_TEST(magma_finalize() == MAGMA_SUCCESS);
    BOOST_TEST(magma_finalize() == MAGMA_ERR_NOT_INITIALIZED);
    errors.expect(MAGMA_ERR_NOT_INITIALIZED);
}

BOOST_AUTO_TEST_CASE(the_version_is_2_9_0) {
    int major = -1;
    int minor = -1;
    int micro = -1;
    magma_version(&major, nullptr, &micro);
    BOOST_TEST(major == -1);
    magma_version(&major, &minor, &micro);
    BOOST_TEST(std::vector({major, minor, micro}) == std::vector({2, 9, 0}));
}

BOOST_AUTO_TEST_CASE(errors_go_to_the_handler_or_to_stderr) {
    magma_xerbla("mine", 4);
    errors.expect(-4, "mine: invalid argument 4");
    tephra_set_error_handler(nullptr, nullptr);
    BOOST_TEST(captured(stderr, [] { magma_xerbla("mine", 113); }) ==
               "tephra: mine: out of device memory (code -113)\n");

    tephra_set_error_handler(
        [](const char*, int, const char*, void*) { throw std::runtime_error("rude"); }, nullptr);
    BOOST_TEST(contains(captured(stderr, [] { magma_setdevice(-1); }), "dev is -1"));
}

BOOST_AUTO_TEST_CASE(a_failure_in_a_destructor_fails_its_call_and_no_other) {
    const auto fail = [] { clean_up("memory", [] { throw Error(MAGMA_ERR_UNKNOWN, "lost"); }); };
    const auto succeed = [] { return guarded({"other"}, [] { clean_up("memory", [] {}); }); };
    const int code = guarded({"routine"}, [&] {
        fail();
        BOOST_TEST(succeed() == MAGMA_SUCCESS);
        clean_up("memory", [] {});
    });
    BOOST_TEST(code == MAGMA_ERR_UNKNOWN);
    errors.expect(MAGMA_ERR_UNKNOWN, "lost");

    fail();  // in no call
    errors.expect(MAGMA_ERR_UNKNOWN, "lost");
    BOOST_TEST(succeed() == MAGMA_SUCCESS);
}

BOOST_AUTO_TEST_CASE(every_code_has_words_of_its_own) {
    std::set<std::string> texts;
    for (int code = MAGMA_ERR_NAN; code <= MAGMA_ERR; ++code) texts.insert(magma_strerror(code));
    for (const int code : {0, 5, -5, INT_MIN}) texts.insert(magma_strerror(code));
    BOOST_TEST(texts.size() == 23U);
}

BOOST_AUTO_TEST_CASE(letters_and_constants) {
    const auto round_trip = [](auto from_letter, auto to_word, auto to_letter,
                               std::string_view letters, std::vector<int> values) {
        for (std::size_t i = 0; i < letters.size(); ++i) {
            const auto constant = from_letter(letters[i]);
            BOOST_TEST(constant == values[i]);
            BOOST_TEST(from_letter(static_cast<char>(std::tolower(letters[i]))) == constant);
            BOOST_TEST(to_word(constant)[0] == letters[i]);
            BOOST_TEST(to_letter(constant) == letters[i]);
        }
    };
    round_trip(magma_bool_const, lapack_bool_const, lapacke_bool_const, "NY", {0, 1});
    round_trip(magma_order_const, lapack_order_const, lapacke_order_const, "RC", {101, 102});
    round_trip(magma_trans_const, lapack_trans_const, lapacke_trans_const, "NTC", {111, 112, 113});
    round_trip(magma_uplo_const, lapack_uplo_const, lapacke_uplo_const, "ULG", {121, 122, 123});
    round_trip(magma_diag_const, lapack_diag_const, lapacke_diag_const, "NU", {131, 132});
    round_trip(magma_side_const, lapack_side_const, lapacke_side_const, "LRB", {141, 142, 143});
    round_trip(magma_norm_const, lapack_norm_const, lapacke_norm_const, "12FIM",
               {171, 173, 174, 175, 177});
    round_trip(magma_vec_const, lapack_vec_const, lapacke_vec_const, "NVIASOB",
               {301, 302, 303, 304, 305, 306, 307});
    BOOST_TEST(magma_norm_const('o') == MagmaOneNorm);
    BOOST_TEST(magma_norm_const('E') == MagmaFrobeniusNorm);
    BOOST_TEST(magma_trans_const('?') == MagmaNoTrans);
    errors.expect(-1, "'?' is none of the letters NTC");
    BOOST_TEST(magma_vec_const('?') == MagmaNoVec);
    errors.expect(-1, "'?' is none of the letters NVIASOB");
}

BOOST_AUTO_TEST_CASE(rounding_up) {
    BOOST_TEST(magma_ceildiv(0, 4) == 0);
    BOOST_TEST(magma_ceildiv(8, 4) == 2);
    BOOST_TEST(magma_ceildiv(INT_MAX, 2) == 1 << 30);
    BOOST_TEST(magma_roundup(9, 4) == 12);
}

BOOST_AUTO_TEST_CASE(thread_counts) {
    const int omp = magma_get_omp_numthreads();
    const int lapack = magma_get_lapack_numthreads();
    magma_set_omp_numthreads(3);
    magma_set_omp_numthreads(0);
    BOOST_TEST(magma_get_omp_numthreads() == 3);
    magma_set_lapack_numthreads(2);
    magma_set_lapack_numthreads(-1);
    BOOST_TEST(magma_get_lapack_numthreads() == 2);
    magma_set_lapack_numthreads(lapack);
    magma_set_omp_numthreads(omp);

    const auto parallel_with = [](const char* value) {
        const ScopedVariable variable("MAGMA_NUM_THREADS", value);
        return magma_get_parallel_numthreads();
    };
    BOOST_TEST(parallel_with(" 1 ") == 1);
    BOOST_TEST(parallel_with("100000") == static_cast<int>(std::thread::hardware_concurrency()));
    BOOST_TEST(parallel_with("many") == parallel_with(""));
    errors.expect(MAGMA_ERR_ILLEGAL_VALUE, "MAGMA_NUM_THREADS is 'many'");
}

BOOST_AUTO_TEST_CASE(the_number_of_gpus_to_use) {
    BOOST_TEST(magma_num_gpus() == 1);
    std::vector<int> devices(MagmaMaxGPUs);
    int present = 0;
    magma_getdevices(devices.data(), MagmaMaxGPUs, &present);
    const ScopedVariable variable("MAGMA_NUM_GPUS", "99");
    BOOST_TEST(magma_num_gpus() == present);
}

BOOST_AUTO_TEST_CASE(timers_count_seconds) {
    const double start = magma_wtime();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const double elapsed = magma_sync_wtime(queue) - start;
    BOOST_TEST((elapsed >= 0.02 && elapsed < 19));
}

BOOST_AUTO_TEST_CASE(swaps_become_a_gather) {
    std::vector<int> pivots{3, 3, 4, 4};
    std::vector<int> gather(4);
    magma_swp2pswp(MagmaNoTrans, 4, pivots.data(), gather.data());
    BOOST_TEST(gather == std::vector({2, 0, 3, 1}));
    magma_swp2pswp(MagmaTrans, 4, pivots.data(), gather.data());
    BOOST_TEST(gather == std::vector({1, 3, 0, 2}));
    BOOST_TEST(pivots == std::vector({3, 3, 4, 4}));
    pivots[1] = 5;
    magma_swp2pswp(MagmaNoTrans, 4, pivots.data(), gather.data());
    errors.expect(-3, "a pivot is 5");
}

BOOST_AUTO_TEST_CASE(block_cyclic_ranges) {
    // Blocks of 10 on 3 devices: the local end on each device, for global ranges that start at 13.
    const std::vector<int> local_starts{10, 3, 0};
    const std::vector<std::pair<int, std::vector<int>>> local_ends{
        {69, {29, 20, 20}}, {70, {30, 20, 20}}, {71, {30, 21, 20}}, {72, {30, 22, 20}}};
    int start = -1;
    int end = -1;
    for (const auto& [j1, ends] : local_ends) {
        for (int device = 0; device < 3; ++device) {
            magma_indices_1D_bcyclic(10, 3, device, 13, j1, &start, &end);
            BOOST_TEST(start == local_starts[device]);
            BOOST_TEST(end == ends[device]);
        }
    }
    magma_indices_1D_bcyclic(0, 3, 0, 13, 69, &start, &end);
    errors.expect(-1);
}

BOOST_AUTO_TEST_CASE(memory_limits_as_people_write_them) {
    const auto read = [](const char* text) {
        const ScopedVariable variable("TEPHRA_DEVICE_MEMORY_LIMIT", text);
        return guarded_value({"test"}, std::size_t{0}, [] { return memory_limit().value_or(7); });
    };
    for (const char* text : {"4G", "4g", " 4 GiB\r\n", "4GB", "4.0G", "4096M", "4194304k",
                             "4294967296", "4294967296 B", "0.00390625T"})
        BOOST_TEST(read(text) == std::size_t{4} << 30, text);
    BOOST_TEST(read("1.5K") == 1536U);
    BOOST_TEST(read(" ") == 7U);
    for (const char* text : {"0", "0.1", "-4G", "G", "4X", "4GG", "4 G B", "1,5G", "1e9", "0x10",
                             "nan", "inf", "50%", "99999999T"}) {
        BOOST_TEST(read(text) == 0U, text);
        errors.expect(MAGMA_ERR_ILLEGAL_VALUE, "such as 4G");
    }
}

BOOST_AUTO_TEST_CASE(virtual_devices_share_their_free_memory, *only_on({"cpu"})) {
    const double ratio =
        static_cast<double>(memory_to_spare(1)) / static_cast<double>(memory_to_spare(4));
    BOOST_TEST((ratio > 3 && ratio < 5), ratio);  // others are using memory too
    const ScopedVariable variable("TEPHRA_DEVICE_MEMORY_LIMIT", "16K");
    BOOST_TEST(memory_to_spare(4) == 15U << 10);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::test
