// The runtime's functions that have a precision.

//% unit "util/moves.cpp"
//% unit "util/determinants.cpp"

#include <limits>

#include "runtime/scalar.hpp"
#include "test/support/dense.hpp"
#include "test/support/fixture.hpp"

namespace tephra::z::testing {

using namespace tephra::test;
using Host = Dense<Scalar>;
using Limits = std::numeric_limits<Real>;

BOOST_FIXTURE_TEST_SUITE(util_$precision$, Fixture)

BOOST_AUTO_TEST_CASE(scalar_macros) {
    const Scalar a = MAGMA_Z_MAKE(3, -4);
    BOOST_TEST(MAGMA_Z_REAL(a) == 3);
    BOOST_TEST(MAGMA_Z_IMAG(MAGMA_Z_CONJ(a)) == (is_complex<Scalar> ? 4 : 0));
    BOOST_TEST(MAGMA_Z_ABS(a) == (is_complex<Scalar> ? 5 : 3));
    BOOST_TEST(MAGMA_Z_ABS1(MAGMA_Z_NEGATE(a)) == (is_complex<Scalar> ? 7 : 3));
    BOOST_TEST(MAGMA_Z_EQUAL(MAGMA_Z_ADD(MAGMA_Z_HALF, MAGMA_Z_NEG_ONE), MAGMA_Z_NEG_HALF));
    BOOST_TEST(MAGMA_Z_EQUAL(MAGMA_Z_SUB(a, a), MAGMA_Z_ZERO));
    BOOST_TEST(MAGMA_Z_EQUAL(MAGMA_Z_DIV(MAGMA_Z_MUL(a, a), a), a));
    BOOST_TEST(!MAGMA_Z_EQUAL(a, MAGMA_Z_ONE));
}

//% if complex
BOOST_AUTO_TEST_CASE(operators) {
    Scalar a = MAGMA_Z_MAKE(1, 2);
    BOOST_TEST((a * conj(a) == Real(5)));
    BOOST_TEST((Real(5) / a == conj(a)));
    BOOST_TEST((Real(1) - a == MAGMA_Z_MAKE(0, -2)));
    a += Real(1);
    a *= a;
    a /= Real(8);
    BOOST_TEST((a == MAGMA_Z_MAKE(0, 1)));
    MAGMA_Z_REAL(a) = 3;
    BOOST_TEST(abs1(a) == 4);
}

BOOST_AUTO_TEST_CASE(division_at_the_ends_of_the_range) {
    for (const Real unit : {Limits::max(), Limits::min(), Limits::denorm_min()}) {
        const Scalar quotient = MAGMA_Z_MAKE(unit, -unit) / MAGMA_Z_MAKE(unit, unit);
        BOOST_TEST(abs1(quotient - MAGMA_Z_MAKE(0, -1)) <= Limits::epsilon());
    }
}
//% endif

BOOST_AUTO_TEST_CASE(allocation_counts_elements) {
    Scalar* array = nullptr;
    BOOST_TEST_REQUIRE(magma_zmalloc(&array, 100) == MAGMA_SUCCESS);
    BOOST_TEST(magma_is_devptr(array + 99) == 1);
    BOOST_TEST(magma_free(array) == MAGMA_SUCCESS);
    BOOST_TEST_REQUIRE(magma_zmalloc_pinned(&array, 100) == MAGMA_SUCCESS);
    array[99] = MAGMA_Z_ONE;
    BOOST_TEST(magma_free_pinned(array) == MAGMA_SUCCESS);

    BOOST_TEST(magma_zmalloc_cpu(&array, SIZE_MAX / sizeof(Scalar) + 2) == MAGMA_ERR_HOST_ALLOC);
    errors.expect(MAGMA_ERR_HOST_ALLOC);
    BOOST_TEST(array == nullptr);
}

BOOST_AUTO_TEST_CASE(a_block_goes_there_and_back) {
    Random random(1);
    const Host source = Host::random(7, 5, random);
    const DeviceArray<Scalar> first(60);
    const DeviceArray<Scalar> second(60);
    Host result(5, 4, MAGMA_Z_HALF);
    magma_zsetmatrix_async(4, 3, &source(2, 1), 7, first.data(), 9, queue);
    magma_zcopymatrix_async(4, 3, first.data(), 9, second.data(), 4, queue);
    magma_zgetmatrix(4, 3, second.data(), 4, result.entries.data(), 5, queue);
    BOOST_TEST(same_values(result, Host::tabulate(5, 4, [&](int i, int j) {
                               return i < 4 && j < 3 ? source(i + 2, j + 1) : MAGMA_Z_HALF;
                           })));

    Host row(1, 5);
    magma_zsetvector(5, &source(3, 0), 7, first.data(), 2, queue);
    magma_zcopyvector(5, first.data(), 2, second.data(), 3, queue);
    magma_zgetvector_async(5, second.data(), 3, row.entries.data(), 1, queue);
    magma_queue_sync(queue);
    BOOST_TEST(same_values(row, Host::tabulate(1, 5, [&](int, int j) { return source(3, j); })));

    magma_zgetmatrix(4, 3, second.data(), 3, result.entries.data(), 5, queue);
    errors.expect(-4, "magma_zgetmatrix: invalid argument 4: ldsrc is 3");
}

BOOST_AUTO_TEST_CASE(pointer_arrays) {
    constexpr int count = 300;
    constexpr int stride = 1 << 30;  // never followed: offsets must not wrap
    const DeviceArray<Scalar> base(1);
    const DeviceArray<Scalar*> pointers(count);
    const auto offsets = [&] {
        std::vector<Index> result;
        for (const Scalar* pointer : pointers.download(queue)) {
            result.push_back(
                (reinterpret_cast<Index>(pointer) - reinterpret_cast<Index>(base.data())) /
                Index{sizeof(Scalar)});
        }
        return result;
    };
    const auto strided_from = [&](Index first) {
        std::vector<Index> result(count);
        for (int b = 0; b < count; ++b) result[b] = first + Index{b} * stride;
        return result;
    };
    magma_zset_pointer(pointers.data(), base.data(), 10, 2, 3, stride, count, queue);
    BOOST_TEST(offsets() == strided_from(32));
    magma_zdisplace_pointers(pointers.data(), pointers.data(), stride, -1, 4, count, queue);
    BOOST_TEST(offsets() == strided_from(31 + Index{4} * stride));

    magma_zset_pointer(pointers.data(), base.data(), 10, 0, 0, 1, -1, queue);
    errors.expect(-7);
    magma_zdisplace_pointers(pointers.data(), nullptr, 10, 0, 0, 1, queue);
    errors.expect(-2);
}

BOOST_AUTO_TEST_CASE(a_panel_becomes_q_and_back) {
    const Host panel = Host::from_rows({{2, 3, 4}, {5, 6, 7}, {8, 9, 10}, {11, 12, 13}});
    const auto check = [&](magma_uplo_t uplo, const Host& q, const Host& saved) {
        Host A = panel;
        Host work(1, 6);
        magma_zpanel_to_q(uplo, 3, A.entries.data(), 4, work.entries.data());
        BOOST_TEST(same_values(A, q));
        BOOST_TEST(same_values(work, saved));
        magma_zq_to_panel(uplo, 3, A.entries.data(), 4, work.entries.data());
        BOOST_TEST(same_values(A, panel));
    };
    check(MagmaUpper, Host::from_rows({{1, 0, 0}, {5, 1, 0}, {8, 9, 1}, {11, 12, 13}}),
          Host::from_rows({{2, 3, 6, 4, 7, 10}}));
    for (const magma_uplo_t uplo : {MagmaLower, MagmaFull}) {
        check(uplo, Host::from_rows({{1, 3, 4}, {0, 1, 7}, {0, 0, 1}, {11, 12, 13}}),
              Host::from_rows({{2, 5, 8, 6, 9, 10}}));
    }
}

BOOST_AUTO_TEST_CASE(printing) {
    Host A = Host::from_rows({{1, -2.5}, {1e-9, 4}, {77, 77}});
    A(1, 1) = MAGMA_Z_MAKE(4, -3);
    //% if complex
    const std::string expected =
        "[\n            1+0i         -2.5+0i\n        1e-09+0i            4-3i\n];\n";
    //% else
    const std::string expected = "[\n            1         -2.5\n        1e-09            4\n];\n";
    //% endif
    const DeviceArray<Scalar> dA(A.entries, queue);
    BOOST_TEST(captured(stdout, [&] { magma_zprint(2, 2, A.entries.data(), 3); }) == expected);
    BOOST_TEST(captured(stdout, [&] { magma_zprint_gpu(2, 2, dA.data(), 3, queue); }) == expected);
    BOOST_TEST(captured(stdout, [&] { magma_zprint_gpu(2, 2, dA.data(), 1, queue); }).empty());
    errors.expect(-4);
}

BOOST_AUTO_TEST_CASE(nans_and_infinities) {
    constexpr int m = 200;
    constexpr int n = 70;
    Host A(m + 1, n, MAGMA_Z_ONE);
    A(0, 0) = MAGMA_Z_MAKE(INFINITY, 0);
    A(199, 3) = A(150, 69) = MAGMA_Z_MAKE(NAN, INFINITY);
    A(2, 69) = MAGMA_Z_MAKE(-INFINITY, 0);
    A(m, 5) = MAGMA_Z_MAKE(NAN, 0);  // padding
    const DeviceArray<Scalar> dA(A.entries, queue);
    for (const auto& [uplo, nans, infinities] :
         {std::tuple{MagmaFull, 2, 2}, {MagmaLower, 2, 1}, {MagmaUpper, 0, 2}}) {
        std::vector<int> counts(4, -1);
        BOOST_TEST(magma_znan_inf(uplo, m, n, A.entries.data(), m + 1, &counts.front(),
                                  &counts[1]) == nans + infinities);
        BOOST_TEST(magma_znan_inf_gpu(uplo, m, n, dA.data(), m + 1, &counts[2], &counts[3],
                                      queue) == nans + infinities);
        BOOST_TEST(counts == std::vector<int>({nans, infinities, nans, infinities}));
    }
    BOOST_TEST(magma_znan_inf_gpu(MagmaFull, 0, n, nullptr, 1, nullptr, nullptr, queue) == 0);
    BOOST_TEST(magma_znan_inf(MagmaHessenberg, m, n, A.entries.data(), m, nullptr, nullptr) == -1);
    errors.expect(-1);
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    const DeviceArray<Scalar> dA(Host(2, 2).entries, queue);
    BOOST_TEST(fail_each_allocation([&] {
                   return magma_znan_inf_gpu(MagmaFull, 2, 2, dA.data(), 2, nullptr, nullptr,
                                             queue);
               }) > 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
