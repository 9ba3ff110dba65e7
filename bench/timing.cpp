#include "bench/timing.hpp"

#include <algorithm>

#include "runtime/cpu/parallel.hpp"
#include "test/support/resources.hpp"

#ifdef MAGMA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tephra::bench {
namespace {

void synchronize_device() {
#ifdef MAGMA_HAVE_CUDA
    static const bool on_gpu = test::backend_is("cuda");
    if (on_gpu && cudaDeviceSynchronize() != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
#endif
}

}  // namespace

double seconds_of(const std::function<void()>& run, const std::function<void()>& before) {
    before();
    synchronize_device();
    const double start = magma_wtime();
    run();
    synchronize_device();
    return magma_wtime() - start;
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

double median_seconds(const std::function<void()>& run, int repeats,
                      const std::function<void()>& before) {
    seconds_of(run, before);
    std::vector<double> times(repeats);
    for (double& time : times) time = seconds_of(run, before);
    return median(times);
}

double bytes_per_second(magma_queue_t queue) {
    const bool on_gpu = test::backend_is("cuda");
    const int pieces = on_gpu ? 1 : magma_get_omp_numthreads();
    const int piece = (on_gpu ? 1 << 30 : 1 << 27) / pieces;
    const test::DeviceArray<char> source(Index{piece} * pieces);
    const test::DeviceArray<char> target(source.size());
    magma_memset(source.data(), 1, source.size());
    const auto copy_piece = [&](Index p) {
        magma_copyvector_async(piece, 1, source.data() + p * piece, 1, target.data() + p * piece, 1,
                               queue);
    };
    return 2.0 * static_cast<double>(source.size()) /
           median_seconds([&] { for_each_member(pieces, copy_piece); }, 5);
}

}  // namespace tephra::bench
