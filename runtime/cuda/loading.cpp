#include "runtime/cuda/loading.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/core/backend.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"

namespace tephra::cuda {
namespace {

constinit std::atomic<const LinkedKernel*> newest = nullptr;

/// A static constructor may call before the list is whole, so each context has its place in it.
struct Loaded {
    std::atomic<const LinkedKernel*> newest = nullptr;
};

/// In MiB, for that kernel and the older ones. LU's are the largest, and on an H100 they take about
/// 40 KiB each.
std::size_t room_for(const LinkedKernel* kernel) {
    constexpr std::size_t kernels_in_a_mib = 16;
    std::size_t count = 0;
    for (; kernel != nullptr; kernel = kernel->next) ++count;
    return std::max<std::size_t>(count / kernels_in_a_mib, 32);
}

}  // namespace

LinkedKernel::LinkedKernel(const void* function) noexcept : function(function), next(newest) {
    newest = this;
}

void require_recent(const DeviceInfo& gpu) {
    if (gpu.architecture < 750)
        throw Error(MAGMA_ERR_NOT_SUPPORTED, gpu.name + " is older than sm_75");
}

bool load_kernels() {
    std::atomic<const LinkedKernel*>& loaded = of_context<Loaded>().newest;
    const LinkedKernel* const first = newest;
    const LinkedKernel* const known = loaded;
    if (first == known) return true;

    require_recent(backend().devices()[backend().current_device()]);
    if (backend().memory_info().free < room_for(first) << 20) return false;
    for (const LinkedKernel* kernel = first; kernel != known; kernel = kernel->next) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, kernel->function));
    }
    loaded = first;
    return true;
}

void require_kernels() {
    if (load_kernels()) return;
    throw Error(MAGMA_ERR_DEVICE_ALLOC,
                "loading the kernels needs " + std::to_string(room_for(newest)) + " MiB free");
}

}  // namespace tephra::cuda
