// Counts the entries of a matrix that are not finite.

//% output interface "kernels"
#include "runtime/core/handles.hpp"
#include "runtime/scalar.hpp"
#include "runtime/views.hpp"

namespace tephra::z::nan_inf {

struct Counts {
    unsigned long long nans;
    unsigned long long infinities;
};

/// A matrix, or one of its triangles with the diagonal.
struct Region {
    magma_uplo_t uplo;
    int rows;
    int cols;
    Matrix<const Scalar> a;

    /// Adds entry (i, j) to the counts, if it lies in the region. A NaN part outranks an infinite
    /// one.
    TEPHRA_HOST_DEVICE void count(Index i, Index j, Counts& counts) const {
        if (i >= rows || (uplo == MagmaLower && i < j) || (uplo == MagmaUpper && i > j)) return;
        const Scalar entry = a(i, j);
        if (std::isnan(real(entry)) || std::isnan(imag(entry))) {
            ++counts.nans;
        } else if (std::isinf(real(entry)) || std::isinf(imag(entry))) {
            ++counts.infinities;
        }
    }
};

/// Adds the counts of a region that is not empty to `total`, on the device.
void launch_count(const Region& region, Counts* total, const Queue& queue);

}  // namespace tephra::z::nan_inf

//% output kernels "count"
#include "generated/util_nan_inf_kernels.hpp"
#include "runtime/device/device.hpp"

namespace tephra::z::nan_inf {
namespace {

constexpr int threads = 128;
constexpr int columns_per_block = 32;

/// Each thread takes one row, and those of its columns that fall to the block.
TEPHRA_KERNEL(threads)
count_kernel(Region region, Counts* total) {
    const Index i = device::block() * threads + device::thread();
    Counts mine{};
    for (Index j = device::block_y(); j < region.cols; j += device::block_count_y())
        region.count(i, j, mine);
    if (mine.nans > 0) device::atomic_add(total->nans, mine.nans);
    if (mine.infinities > 0) device::atomic_add(total->infinities, mine.infinities);
}

}  // namespace

void launch_count(const Region& region, Counts* total, const Queue& queue) {
    const Index blocks_y = device::blocks_y_for(ceil_div(region.cols, columns_per_block));
    device::launch<count_kernel>(queue, {ceil_div(region.rows, threads), threads, blocks_y}, region,
                                 total);
}

}  // namespace tephra::z::nan_inf

//% output host
#include <algorithm>
#include <climits>

#include "generated/util_nan_inf_kernels.hpp"
#include "runtime/core/argument_list.hpp"
#include "runtime/core/scratch.hpp"
#include "runtime/queue.hpp"

namespace tephra::z::nan_inf {
namespace {

void check_arguments(const Region& region) {
    ArgumentList check;
    check.one_of("uplo", region.uplo, {MagmaUpper, MagmaLower, MagmaFull});
    check.size("m", region.rows);
    check.size("n", region.cols);
    check.matrix("the matrix", region.a.data, region.rows > 0 && region.cols > 0,
                 "its leading dimension", region.a.ld, region.rows);
}

Counts count_on_host(const Region& region) {
    Counts counts{};
    for (Index j = 0; j < region.cols; ++j) {
        for (Index i = 0; i < region.rows; ++i) region.count(i, j, counts);
    }
    return counts;
}

Counts count_on_device(const Region& region, const Queue& queue) {
    Counts counts{};
    if (region.rows == 0 || region.cols == 0) return counts;
    const auto by_kernel = [&] {
        constexpr std::size_t bytes = sizeof(Counts);
        const Scratch<Counts> total(1, queue);
        backend().fill(total.data(), 0, bytes, queue.stream);
        launch_count(region, total.data(), queue);
        backend().copy({&counts, bytes, total.data(), bytes, bytes, 1}, queue.stream);
        backend().synchronize(queue.stream);
    };
    run_step(by_kernel, [&] { counts = count_on_host(region); });
    return counts;
}

/// Stores the counts where they are wanted, and returns their sum.
int hand_over(Counts counts, int* cnt_nan, int* cnt_inf) {
    const auto capped = [](unsigned long long n) {
        return static_cast<int>(std::min<unsigned long long>(n, INT_MAX));
    };
    if (cnt_nan != nullptr) *cnt_nan = capped(counts.nans);
    if (cnt_inf != nullptr) *cnt_inf = capped(counts.infinities);
    return capped(counts.nans + counts.infinities);
}

}  // namespace

/// Counts the NaNs and the infinities of an m x n host matrix (uplo is MagmaFull) or of one of its
/// triangles, diagonal included. Stores each count unless its pointer is NULL.
///
/// Returns their sum, or minus the position of a bad argument. Counts stop at INT_MAX.
extern "C" magma_int_t magma_znan_inf(magma_uplo_t uplo, magma_int_t m, magma_int_t n,
                                      const Scalar* A, magma_int_t lda, magma_int_t* cnt_nan,
                                      magma_int_t* cnt_inf) {
    const Region region{uplo, m, n, {A, lda}};
    const int code = guarded({__func__}, [&] { check_arguments(region); });
    return code != MAGMA_SUCCESS ? code : hand_over(count_on_host(region), cnt_nan, cnt_inf);
}

/// magma_znan_inf for a device matrix. Waits for the queue, and may return a MAGMA_ERR code.
extern "C" magma_int_t magma_znan_inf_gpu(magma_uplo_t uplo, magma_int_t m, magma_int_t n,
                                          const Scalar* dA, magma_int_t ldda, magma_int_t* cnt_nan,
                                          magma_int_t* cnt_inf, magma_queue_t queue) {
    const Region region{uplo, m, n, {dA, ldda}};
    Counts counts{};
    const int code = guarded({__func__}, queue, [&](const Queue& q) {
        check_arguments(region);
        counts = count_on_device(region, q);
    });
    return code != MAGMA_SUCCESS ? code : hand_over(counts, cnt_nan, cnt_inf);
}

}  // namespace tephra::z::nan_inf
