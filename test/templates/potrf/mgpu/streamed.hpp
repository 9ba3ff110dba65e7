// A host matrix that the devices cannot hold.

#include "test/support/vast_memory.hpp"

namespace tephra::z::testing {
namespace {

constexpr const char* limit_name = "TEPHRA_DEVICE_MEMORY_LIMIT";

/// The limit under which a device has room for this many rows, when a sixteenth is kept back.
std::size_t bytes_for(int rows, int n) {
    return ceil_div(Index{sizeof(Scalar)} * rows * round_up(n, 32) * 16, 15);
}

ScopedVariable limited_to(std::size_t bytes) {
    return {limit_name, std::to_string(bytes).c_str()};
}

/// A matrix with a row of padding.
class HostMatrix {
public:
    explicit HostMatrix(const Square& A, bool pinned = false)
        : n_(A.rows), pageable_(Square::tabulate(n_ + 1, n_, [&](int i, int j) {
                                    return i < n_ ? A(i, j) : MAGMA_Z_HALF;
                                }).entries) {
        if (pinned)
            std::ranges::copy(pageable_, pinned_.emplace(pageable_.size(), Where::pinned).data());
        matrix = {pinned ? pinned_->data() : pageable_.data(), n_ + 1};
    }

    /// On these devices, or with none by magma_zpotrf.
    int factor(magma_uplo_t uplo, int devices) const {
        int info = -999;
        const int returned = devices == 0
                                 ? magma_zpotrf(uplo, n_, matrix.data, matrix.ld, &info)
                                 : magma_zpotrf_m(devices, uplo, n_, matrix.data, matrix.ld, &info);
        return returned == info ? info : -999;
    }

    [[nodiscard]] Square entries() const {
        int written = 0;
        for (int j = 0; j < n_; ++j) written += matrix(n_, j) == MAGMA_Z_HALF ? 0 : 1;
        BOOST_TEST(written == 0);
        return Square::tabulate(n_, n_, matrix);
    }

    Matrix<Scalar> matrix{};

private:
    int n_;
    std::vector<Scalar> pageable_;
    std::optional<DeviceArray<Scalar>> pinned_;
};

void check_streamed(magma_uplo_t uplo, const Square& A, int devices, bool pinned, int info = 0) {
    BOOST_TEST_CONTEXT(lapack_uplo_const(uplo) << ", order " << A.rows << " on " << devices) {
        const HostMatrix host(A, pinned);
        BOOST_TEST(host.factor(uplo, devices) == info);
        verify_minor(uplo, A, host.entries(), info == 0 ? A.rows : info - 1);
    }
}

}  // namespace

struct SmallSlabs : DevicesFixture {
    static constexpr int least_rows = 96;
    tuning::Force force{potrf::streamed_block, "32"};
};

BOOST_FIXTURE_TEST_SUITE(potrf_m_$precision$, SmallSlabs, *needs_devices())

/// The ring is so small that it goes round many times, in one slab and in several.
BOOST_AUTO_TEST_CASE(a_pageable_matrix_passes_through_pinned_memory) {
    Random random(9);
    const tuning::Force ring(potrf::staging, "64");
    const tuning::Force block(potrf::public_nb, "32");
    const int n = up_to(700, 170);
    for (const magma_uplo_t uplo : triangles) {
        const Square A = random_triangle(uplo, n, random);
        check_streamed(uplo, A, uplo == MagmaLower ? 0 : 1, false);
        const ScopedVariable limit = limited_to(bytes_for(least_rows + 32, n));
        check_streamed(uplo, A, uplo == MagmaLower ? device_counts.back() : 1, false);
    }
}

/// In z, a column of the triangle is longer than a part of the ring.
BOOST_AUTO_TEST_CASE(the_ring_cuts_a_triangle_both_ways, *only_on({"cuda"}) * unsanitized()) {
    Random random(10);
    const tuning::Force ring(potrf::staging, "64");
    const tuning::Force block(potrf::streamed_block, "2048");
    for (const magma_uplo_t uplo : triangles)
        check_streamed(uplo, random_triangle(uplo, 1100, random), 1, false);
}

BOOST_AUTO_TEST_CASE(a_matrix_that_fits) {
    Random random(1);
    int turn = 0;
    for (const int devices : device_counts) {
        for (const int n : {0, 1, 33, 101}) {
            const magma_uplo_t uplo = triangles[(++turn + devices) % 2];
            check_streamed(uplo, random_triangle(uplo, n, random), devices, turn % 3 == 0);
        }
    }
}

BOOST_AUTO_TEST_CASE(limits_that_force_many_slabs) {
    Random random(2);
    int turn = 0;
    for (const int devices : device_counts) {
        for (const magma_uplo_t uplo : triangles) {
            const int n =
                devices == most_devices ? up_to(901, 291) : up_to(555, 170 + 10 * devices);
            const std::size_t limit = bytes_for(least_rows + (++turn % 3 == 0 ? 40 : 0), n);
            const ScopedVariable variable = limited_to(limit);
            device_stats.clear();
            check_streamed(uplo, random_triangle(uplo, n, random), devices, turn % 4 < 2);
            for (const auto& [device, stats] : device_stats) BOOST_TEST(stats.peak <= limit);
        }
    }
}

/// Blocks wider than the squares that pass through the host's buffer, and their halves.
BOOST_AUTO_TEST_CASE(wider_blocks, *only_on({"cpu", "cuda"})) {
    Random random(3);
    const tuning::Force wider(potrf::streamed_block, "256");
    for (const magma_uplo_t uplo : triangles) {
        const int n = backend_is("cuda") ? up_to(2101, 301) : 701;
        const ScopedVariable variable = limited_to(bytes_for(uplo == MagmaLower ? 2048 : 1024, n));
        check_streamed(uplo, random_triangle(uplo, n, random), uplo == MagmaLower ? 1 : 2, true);
    }
}

BOOST_AUTO_TEST_CASE(a_failed_minor_has_its_global_index) {
    const int n = 130;
    const ScopedVariable variable = limited_to(bytes_for(least_rows, n));
    int turn = 0;
    for (const int order : {1, 64, 65, 100, n}) {
        const magma_uplo_t uplo = triangles[++turn % 2];
        check_streamed(uplo, failing_at(order, n, uplo), 1 + turn % 3, false, order);
    }
}

BOOST_AUTO_TEST_CASE(too_little_memory_or_a_bad_limit_leaves_the_matrix_alone) {
    const Square A = staircase<Scalar>(100);
    const HostMatrix host(A);
    for (const int devices : {1, 3}) {
        const ScopedVariable variable = limited_to(bytes_for(least_rows, 100) - 2);
        BOOST_TEST(host.factor(MagmaLower, devices) == MAGMA_ERR_DEVICE_ALLOC);
        errors.expect(MAGMA_ERR_DEVICE_ALLOC, limit_name);
    }
    const ScopedVariable variable(limit_name, "4 gigs");
    for (const int devices : {0, 1}) {
        BOOST_TEST(host.factor(MagmaLower, devices) == MAGMA_ERR_ILLEGAL_VALUE);
        errors.expect(MAGMA_ERR_ILLEGAL_VALUE, "TEPHRA_DEVICE_MEMORY_LIMIT is '4 gigs'");
    }
    BOOST_TEST(same_values(host.entries(), A));
}

BOOST_AUTO_TEST_CASE(bad_arguments) {
    Square A = staircase<Scalar>(5);
    int info = 0;
    each_is_refused("magma_zpotrf_m", {1, 2, 3, 4, 5, 6}, [&](Spoiler arg) {
        return magma_zpotrf_m(arg(1, 2, devices_present() + 1), arg(2, MagmaLower, MagmaFull),
                              arg(3, 5, -1), arg(4, A.entries.data(), nullptr), arg(5, 5, 4),
                              arg(6, &info, nullptr));
    });
    BOOST_TEST(info == -5);
    BOOST_TEST(same_values(A, staircase<Scalar>(5)));
}

BOOST_AUTO_TEST_CASE(earlier_work_of_the_default_streams_comes_first) {
    const int n = 40;
    for (const int device : {1, bystander}) {
        const DeviceArray<Scalar> A(Index{n} * n, Where::pinned);
        magma_setdevice(device);
        const DeviceArray<Scalar> source(staircase<Scalar>(n).entries, nullptr);
        magma_zgetvector_async(n * n, source.data(), 1, A.data(), 1, nullptr);
        magma_setdevice(bystander);
        int info = -1;
        BOOST_TEST(magma_zpotrf_m(2, MagmaLower, n, A.data(), n, &info) == 0);
        const Square L = Square::tabulate(n, n, Matrix<Scalar>{A.data(), n});
        BOOST_TEST(same_values(hermitian(MagmaLower, L), Square(n, n, MAGMA_Z_ONE)));
    }
}

/// Of five blocks of rows, the device holds three, and then one at a time. The whole triangle is 15
/// squares, and the later slabs need the 6 and the 10 before them.
BOOST_AUTO_TEST_CASE(only_the_triangle_moves, *only_on({"emulated"})) {
    constexpr int n = 160;
    constexpr std::size_t square = sizeof(Scalar) * 32 * 32;
    const ScopedVariable variable = limited_to(bytes_for(least_rows, n));
    for (const magma_uplo_t uplo : triangles) {
        const HostMatrix host(identity(n));
        std::list<Forbidden> guards;
        for (int j = 0; j < n; ++j) {
            const Range other = uplo == MagmaLower ? Range{0, j} : Range{j + 1, n};
            guards.emplace_back(&host.matrix(other.begin, j), other.size() * sizeof(Scalar));
        }
        device_stats.clear();
        BOOST_TEST(host.factor(uplo, 1) == 0);
        BOOST_TEST(device_stats[0].from_host == (15 + 6 + 10) * square);
        BOOST_TEST(device_stats[0].to_host == 15 * square + 3 * sizeof(int));
    }
}

BOOST_AUTO_TEST_CASE(the_fullest_device_sets_the_size, *only_on({"emulated"})) {
    Random random(4);
    const int n = 150;
    const std::vector<std::size_t> before = free_bytes_of_all();
    device_stats.clear();
    device_stats[1].capacity -= before[1] - bytes_for(least_rows + 10, n);
    check_streamed(MagmaUpper, random_triangle(MagmaUpper, n, random), 2, false);
    BOOST_TEST(device_stats[0].peak <= device_stats[1].capacity);

    device_stats[1].capacity /= 2;
    const HostMatrix host(identity(n));
    BOOST_TEST(host.factor(MagmaLower, 2) == MAGMA_ERR_DEVICE_ALLOC);
    errors.expect(MAGMA_ERR_DEVICE_ALLOC, "free memory leaves");
    device_stats.clear();
    BOOST_TEST(free_bytes_of_all() == before);
}

BOOST_AUTO_TEST_CASE(potrf_streams_what_does_not_fit) {
    Random random(5);
    const tuning::Force large_from_65(potrf::public_nb, "32");
    const int n = up_to(500, 258);
    for (const int rows : {256, 255}) {
        const ScopedVariable variable = limited_to(bytes_for(rows, n));
        const magma_uplo_t uplo = triangles[rows % 2];
        device_stats.clear();
        check_streamed(uplo, random_triangle(uplo, n, random), 0, false);
        if (!backend_is("emulated")) continue;
        BOOST_TEST(device_stats[bystander].peak <= bytes_for(rows, n));
        BOOST_TEST((device_stats[bystander].from_host > 0) == (rows == 256));
        BOOST_TEST(device_stats[0].peak == 0U);
    }
}

BOOST_AUTO_TEST_CASE(offsets_past_two_billion, *only_on({"cpu", "emulated"})) {
    constexpr int n = 100;
    constexpr int ld = INT_MAX / 60;
    const VastMemory memory(sizeof(Scalar) * ld * n);
    const Matrix<Scalar> A{static_cast<Scalar*>(memory.data()), ld};
    const ScopedVariable variable = limited_to(bytes_for(least_rows, n));
    const Square steps = staircase<Scalar>(n);
    for (const magma_uplo_t uplo : triangles) {
        for (int j = 0; j < n; ++j) std::copy_n(&steps(0, j), n, &A(0, j));
        int info = -1;
        BOOST_TEST(magma_zpotrf_m(2, uplo, n, A.data, ld, &info) == 0);
        BOOST_TEST(
            same_values(hermitian(uplo, Square::tabulate(n, n, A)), Square(n, n, MAGMA_Z_ONE)));
    }
}

BOOST_AUTO_TEST_CASE(each_allocation_fails, *only_on({"emulated"})) {
    // With four blocks, one device may be reading another's memory when the failure comes.
    const HostMatrix host(identity(precision == 's' ? 97 : 2));
    const std::vector<std::size_t> before = free_bytes_of_all();
    BOOST_TEST(fail_each_allocation([&] { return host.factor(MagmaLower, 2); }) > 0);
    BOOST_TEST(free_bytes_of_all() == before);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(potrf_m_large_$precision$, DevicesFixture, *needs_devices())

/// With the table's blocks, and long enough for copies and work really to overlap.
BOOST_AUTO_TEST_CASE(a_staircase, *only_on({"cpu", "cuda"}) * unsanitized()) {
    const int n = backend_is("cuda") ? 6001 : 1201;
    const SignedStaircase steps(n);
    const ScopedVariable variable = limited_to(bytes_for(n / 2, n));
    for (const int devices : {1, 2}) {
        const HostMatrix host(steps.matrix(), devices == 1);
        const magma_uplo_t uplo = triangles[devices % 2];
        BOOST_TEST(host.factor(uplo, devices) == 0);
        BOOST_TEST(steps.has_factor(uplo, host.entries()));
    }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tephra::z::testing
