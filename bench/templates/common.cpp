// What the benchmarks of all routines share.

//% output interface
#include "bench/benchmark.hpp"
#include "test/support/dense.hpp"

namespace tephra::z::timed {

/// Real operations in one multiplication and one addition.
constexpr double flops_per_fma = is_complex<Scalar> ? 8 : 2;

/// Each part uniform in [-1, 1]. The two draws are independent.
enum class Draw { first, second };
void fill_random(const test::DeviceArray<Scalar>& array, magma_queue_t queue,
                 Draw draw = Draw::first);

/// Fills the array with copies of its first `filled` entries.
void repeat_start(const test::DeviceArray<Scalar>& array, std::size_t filled, magma_queue_t queue);

/// What fill_random puts at this place.
Scalar random_entry(Index place, Draw draw = Draw::first);

void copy_array(const test::DeviceArray<Scalar>& source, const test::DeviceArray<Scalar>& target,
                magma_queue_t queue);

/// Sets the diagonal of each matrix to more than the rest of its column of random entries.
void make_dominant(const test::DeviceArray<Scalar>& array, bench::Size size, magma_queue_t queue);

/// Of LU for one matrix.
inline double factoring_fmas(int m, int n) {
    const double steps = std::min(m, n);
    return 0.5 * steps * steps * (std::max(m, n) - steps / 3);
}

/// An m x n matrix that starts at entry `first`.
test::Dense<Scalar> download(const test::DeviceArray<Scalar>& array, Index first, int m, int n,
                             int ld, magma_queue_t queue);

/// LAPACK's test ratio for A X = B, of the worst column.
double ratio_of_solution(const test::Dense<Scalar>& A, test::Dense<Scalar> B,
                         const test::Dense<Scalar>& X);

/// Whether some columns of the factors are right. No pivots stand for no swaps.
bool factors_are_right(const test::Dense<Scalar>& A, const test::Dense<Scalar>& LU,
                       std::vector<int> pivots);

/// Of a large product by cuBLAS or the host's BLAS.
double gemm_flops_per_second(magma_queue_t queue);

}  // namespace tephra::z::timed

//% output host
#include <numeric>

#include "bench/common.hpp"
#include "bench/timing.hpp"
#include "magma_lapack.h"
#include "test/support/residuals.hpp"

namespace tephra::z::timed {
namespace {

void copy_entries(const Scalar* source, Scalar* target, std::size_t count, magma_queue_t queue) {
    constexpr std::size_t most = 1 << 30;
    for (std::size_t done = 0; done < count; done += most) {
        magma_zcopyvector_async(static_cast<int>(std::min(most, count - done)), source + done, 1,
                                target + done, 1, queue);
    }
}

/// The host is slow to draw gigabytes. A prime period keeps the repeats out of step with the
/// matrices.
constexpr std::size_t period = 2'000'003;

const Scalar* drawn(Draw draw) {
    static const test::Dense<Scalar> draws = [] {
        test::Random random(1);
        return test::Dense<Scalar>::random(period, 2, random);
    }();
    return &draws(0, draw == Draw::first ? 0 : 1);
}

}  // namespace

Scalar random_entry(Index place, Draw draw) {
    return drawn(draw)[place % period];
}

void fill_random(const test::DeviceArray<Scalar>& array, magma_queue_t queue, Draw draw) {
    const std::size_t filled = std::min(period, array.size());
    magma_zsetvector(static_cast<int>(filled), drawn(draw), 1, array.data(), 1, queue);
    repeat_start(array, filled, queue);
}

void repeat_start(const test::DeviceArray<Scalar>& array, std::size_t filled, magma_queue_t queue) {
    for (; filled < array.size(); filled *= 2) {
        copy_entries(array.data(), array.data() + filled, std::min(filled, array.size() - filled),
                     queue);
    }
}

void copy_array(const test::DeviceArray<Scalar>& source, const test::DeviceArray<Scalar>& target,
                magma_queue_t queue) {
    copy_entries(source.data(), target.data(), source.size(), queue);
}

void make_dominant(const test::DeviceArray<Scalar>& array, bench::Size size, magma_queue_t queue) {
    const int steps = std::min(size.rows, size.cols);
    const test::DeviceArray<Scalar> large(
        std::vector(std::max(size.batch, steps),
                    make_scalar<Scalar>(2 * static_cast<Real>(size.rows))),
        queue);
    const Index stride = Index{size.ld} * size.cols;
    const auto set = [&](int count, Index first, Index step) {
        magma_zcopyvector(count, large.data(), 1, array.data() + first, static_cast<int>(step),
                          queue);
    };
    if (size.batch < steps) {
        for (int b = 0; b < size.batch; ++b) set(steps, b * stride, size.ld + 1);
    } else {
        for (Index k = 0; k < steps; ++k) set(size.batch, k * (size.ld + 1), stride);
    }
}

test::Dense<Scalar> download(const test::DeviceArray<Scalar>& array, Index first, int m, int n,
                             int ld, magma_queue_t queue) {
    test::Dense<Scalar> a(m, n);
    magma_zgetmatrix(m, n, array.data() + first, ld, a.entries.data(), m, queue);
    return a;
}

double ratio_of_solution(const test::Dense<Scalar>& A, test::Dense<Scalar> B,
                         const test::Dense<Scalar>& X) {
    // Long doubles would take minutes for more. There the residual is by gemm, as LAPACK's is.
    constexpr Index most_wide_products = Index{1} << 28;
    const int n = A.rows;
    if (Index{n} * n * B.cols <= most_wide_products)
        return test::solve_ratio(MagmaNoTrans, A, B, X);

    const Scalar one = MAGMA_Z_ONE;
    const Scalar minus_one = MAGMA_Z_NEG_ONE;
    blasf77_zgemm("N", "N", &n, &B.cols, &n, &minus_one, A.entries.data(), &n, X.entries.data(), &n,
                  &one, B.entries.data(), &n);
    return test::worst_ratio<Scalar>(test::widen(B), test::one_norm(test::widen(A)),
                                     test::widen(X));
}

bool factors_are_right(const test::Dense<Scalar>& A, const test::Dense<Scalar>& LU,
                       std::vector<int> pivots) {
    if (pivots.empty()) {
        pivots.resize(std::min(A.rows, A.cols));
        std::iota(pivots.begin(), pivots.end(), 1);
    }
    return test::lu_ratio(A, LU, pivots, A.cols <= 64 ? 1 : A.cols / 16) < test::ratio_limit;
}

double gemm_flops_per_second(magma_queue_t queue) {
    const int n = test::backend_is("cuda") ? 8192 : 1024;
    const test::DeviceArray<Scalar> A(Index{n} * n);
    const test::DeviceArray<Scalar> C(A.size());
    fill_random(A, queue);
    const Scalar one = MAGMA_Z_ONE;
    const Scalar zero = MAGMA_Z_ZERO;
    std::function<void()> gemm = [&] {
        blasf77_zgemm("N", "N", &n, &n, &n, &one, A.data(), &n, A.data(), &n, &zero, C.data(), &n);
    };
#ifdef MAGMA_HAVE_CUDA
    if (test::backend_is("cuda")) {
        gemm = [&] {
            cublasZgemm(magma_queue_get_cublas_handle(queue), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n,
                        &one, A.data(), n, A.data(), n, &zero, C.data(), n);
        };
    }
#endif
    return flops_per_fma * n * n * n / bench::median_seconds(gemm, 3);
}

}  // namespace tephra::z::timed
