#include "tune/tuner/rates.hpp"

#include <cmath>
#include <random>

#include "bench/timing.hpp"
#include "generated/util_estimates.hpp"
#include "runtime/core/half.hpp"
#include "runtime/views.hpp"

/// Tephra's own declaration is there only in a build with s.
extern "C" void sgemm_(const char* transa, const char* transb, const int* m, const int* n,
                       const int* k, const float* alpha, const float* A, const int* lda,
                       const float* B, const int* ldb, const float* beta, float* C, const int* ldc,
                       std::size_t transa_length, std::size_t transb_length);

namespace tephra::tuner {
namespace {

using test::DeviceArray;

/// Not zeros, on which a chip uses less power and keeps a higher clock.
template <class T, class Convert>
DeviceArray<T> random_entries(Index count, Convert convert, magma_queue_t queue) {
    std::minstd_rand random(1);
    std::uniform_real_distribution<float> small(-0.1F, 0.1F);
    std::vector<T> entries(count);
    for (T& entry : entries) entry = convert(small(random));
    return {entries, queue};
}

/// A row for each k from 32 to `deepest`, where update(k) is C -= A A^T for an A of m x k.
template <class Update>
Changes rows_for(tuning::Parameter& rate, int m, int deepest, const Budget& budget, Update update) {
    Changes rows;
    for (int k = 32, from = 0; k <= deepest; from = k + 1, k *= 2) {
        budget.check();
        const double seconds = bench::median_seconds([&] { update(k); }, 7);
        const long gigaflops = std::max(std::lround(2e-9 * m * m * k / seconds), 1L);
        rows.push_back(
            {&rate, from, k < deepest ? k : tuning::any_size, std::to_string(gigaflops)});
    }
    return rows;
}

Changes rows_by_blas(magma_queue_t queue, const Budget& budget) {
    constexpr int m = 2048;
    constexpr int deepest = 512;
    const auto A = random_entries<float>(Index{m} * deepest, std::identity(), queue);
    std::vector<float> C(Index{m} * m);
    const float one = 1;
    const float minus_one = -1;
    return rows_for(estimates::i32_o32_c32, m, deepest, budget, [&](int k) {
        const int n = m;
        sgemm_("N", "T", &n, &n, &k, &minus_one, A.data(), &n, A.data(), &n, &one, C.data(), &n, 1,
               1);
    });
}

#ifdef MAGMA_HAVE_CUDA
void measure_by_cublas(magma_queue_t queue, const Budget& budget,
                       const std::function<void(const Changes&)>& found) {
    struct Kind {
        tuning::Parameter& rate;
        cudaDataType input;
        cudaDataType output;
        cublasComputeType_t sums;
    };
    using namespace estimates;
    const std::array<Kind, 5> kinds{{
        {i32_o32_c32, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
        {tc_i32_o32_c32, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
        {i16_o32_c32, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
        {i16_o16_c32, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F},
        {i16_o16_c16, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F},
    }};
    constexpr int m = 16'384;
    constexpr int deepest = 2048;
    const auto singles = random_entries<float>(Index{m} * deepest, std::identity(), queue);
    const auto halves = random_entries<Half>(Index{m} * deepest, to_half, queue);
    const DeviceArray<float> C(Index{m} * m);
    const std::array<float, 2> single_factors{-1, 1};
    const std::array<Half, 2> half_factors{to_half(-1), to_half(1)};

    for (const Kind& kind : kinds) {
        const void* const A = kind.input == CUDA_R_16F ? static_cast<void*>(halves.data())
                                                       : static_cast<void*>(singles.data());
        const auto factor = [&](int i) -> const void* {
            if (kind.sums == CUBLAS_COMPUTE_16F) return &half_factors[i];
            return &single_factors[i];
        };
        magma_memset(C.data(), 0, C.size() * sizeof(float));
        bool works = true;
        const Changes rows = rows_for(kind.rate, m, deepest, budget, [&](int k) {
            works = works && cublasGemmEx(magma_queue_get_cublas_handle(queue), CUBLAS_OP_N,
                                          CUBLAS_OP_T, m, m, k, factor(0), A, kind.input, m, A,
                                          kind.input, m, factor(1), C.data(), kind.output, m,
                                          kind.sums, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_SUCCESS;
        });
        if (works) found(rows);
    }
}
#endif

}  // namespace

void measure_rates(magma_queue_t queue, const Budget& budget,
                   const std::function<void(const Changes&)>& found) {
#ifdef MAGMA_HAVE_CUDA
    if (test::backend_is("cuda")) return measure_by_cublas(queue, budget, found);
#endif
    found(rows_by_blas(queue, budget));
}

}  // namespace tephra::tuner
