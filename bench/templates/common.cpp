// What the benchmarks of all routines share.

//% output interface
#include "bench/benchmark.hpp"
#include "runtime/scalar.hpp"

namespace tephra::z::timed {

/// Real operations in one multiplication and one addition.
constexpr double flops_per_fma = is_complex<Scalar> ? 8 : 2;

/// Each part uniform in [-1, 1]. The two draws are independent.
enum class Draw { first, second };
void fill_random(const test::DeviceArray<Scalar>& array, magma_queue_t queue,
                 Draw draw = Draw::first);

void copy_array(const test::DeviceArray<Scalar>& source, const test::DeviceArray<Scalar>& target,
                magma_queue_t queue);

/// Of a large product by cuBLAS or the host's BLAS.
double gemm_flops_per_second(magma_queue_t queue);

}  // namespace tephra::z::timed

//% output host
#include "bench/common.hpp"
#include "bench/timing.hpp"
#include "magma_lapack.h"
#include "test/support/dense.hpp"

namespace tephra::z::timed {
namespace {

void copy_entries(const Scalar* source, Scalar* target, std::size_t count, magma_queue_t queue) {
    constexpr std::size_t most = 1 << 30;
    for (std::size_t done = 0; done < count; done += most) {
        magma_zcopyvector_async(static_cast<int>(std::min(most, count - done)), source + done, 1,
                                target + done, 1, queue);
    }
}

}  // namespace

void fill_random(const test::DeviceArray<Scalar>& array, magma_queue_t queue, Draw draw) {
    // The host is slow to draw gigabytes. A prime period keeps the repeats out of step with the
    // matrices.
    constexpr std::size_t period = 2'000'003;
    static const std::vector<Scalar> drawn = [] {
        test::Random random(1);
        return test::Dense<Scalar>::random(period, 2, random).entries;
    }();
    std::size_t filled = std::min(period, array.size());
    magma_zsetvector(static_cast<int>(filled), drawn.data() + (draw == Draw::first ? 0 : period), 1,
                     array.data(), 1, queue);
    for (; filled < array.size(); filled *= 2) {
        copy_entries(array.data(), array.data() + filled, std::min(filled, array.size() - filled),
                     queue);
    }
}

void copy_array(const test::DeviceArray<Scalar>& source, const test::DeviceArray<Scalar>& target,
                magma_queue_t queue) {
    copy_entries(source.data(), target.data(), source.size(), queue);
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
