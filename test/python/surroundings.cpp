// A user's program that solves in hard surroundings, which its argument names. It prints "right",
// or "no GPU" if those surroundings need one.

#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <string_view>
#include <tephra.hpp>

#ifdef MAGMA_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

void leave_address_space(rlim_t mebibytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{pages * sysconf(_SC_PAGESIZE) + (mebibytes << 20), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
}

/// On a GPU, this takes scratch memory.
bool solves(const tephra::Queue& queue, int count = 1000) {
    tephra::Buffer A(std::vector<double>(count, 4), queue);
    tephra::Buffer B(std::vector<double>(count, 12), queue);
    tephra::posv(MagmaLower, tephra::Batch(A, 1, 1, count), tephra::Batch(B, 1, 1, count), queue);
    return B.download(queue) == std::vector<double>(count, 3);
}

#ifdef MAGMA_HAVE_CUDA
/// In cuBLAS, with entries that TF32 would round to 1.
template <class T>
bool multiplies(const tephra::Queue& queue) {
    constexpr int n = 512;
    const tephra::Buffer A(std::vector<T>(n * n, 1 + 0x1p-12F), queue);
    tephra::Buffer<T> C(A.size());
    tephra::gemm(MagmaNoTrans, MagmaNoTrans, n, n, n, T(1), A.data(), n, A.data(), n, T(0),
                 C.data(), n, queue);
    return std::abs(C.download(queue)[0] - T(n + 0.25F)) < 0.01;
}

bool keeps_an_opened_cusparses_handle() {
    const std::string file = "libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR);
    void* const library = dlopen(file.c_str(), RTLD_LAZY);
    cusparseHandle_t handle = nullptr;
    cudaStream_t stream = nullptr;
    cudaStream_t bound = nullptr;
    magma_queue_t queue = nullptr;
    reinterpret_cast<decltype(&cusparseCreate)>(dlsym(library, "cusparseCreate"))(&handle);
    cudaStreamCreate(&stream);
    magma_queue_create_from_cuda(0, stream, nullptr, handle, &queue);
    reinterpret_cast<decltype(&cusparseGetStream)>(dlsym(library, "cusparseGetStream"))(handle,
                                                                                        &bound);
    return queue != nullptr && magma_queue_get_cusparse_handle(queue) == handle && bound == stream;
}

bool works_on_the_gpu(std::string_view surroundings) {
    if (surroundings == "opened_cusparse") return keeps_an_opened_cusparses_handle();
    if (surroundings == "reset") {
        const auto works = [] {
            const tephra::Queue queue;
            return solves(queue) && multiplies<double>(queue);
        };
        return works() && cudaDeviceReset() == cudaSuccess && works();
    }
    const tephra::Queue queue;
    if (surroundings == "no_room_for_a_pool") {
        leave_address_space(15 << 10);
        bool right = solves(queue, 100'000);
        const std::size_t free = magma_mem_size(queue);
        for (int round = 0; round < 200; ++round) right = right && solves(queue, 100'000);
        return right && magma_mem_size(queue) + (std::size_t{100} << 20) > free;
    }
    bool right = multiplies<double>(queue);
#ifdef TEPHRA_HAVE_S
    right = right && multiplies<float>(queue);
#endif
#ifdef TEPHRA_HAVE_C
    right = right && multiplies<std::complex<float>>(queue);
#endif
    return right;
}
#else
bool works_on_the_gpu(std::string_view /*surroundings*/) {
    return false;
}
#endif

}  // namespace

int main(int /*count*/, char** arguments) try {
    const std::string_view surroundings = arguments[1];
    if (surroundings == "few_threads") {
        leave_address_space(300);
        std::puts(solves(tephra::Queue()) ? "right" : "wrong");
    } else if (std::string_view(tephra_backend_name()) == "cuda") {
        std::puts(works_on_the_gpu(surroundings) ? "right" : "wrong");
    } else {
        std::puts("no GPU");
    }
} catch (const std::exception& error) {
    std::puts(error.what());
}
