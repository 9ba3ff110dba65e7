#include "runtime/cuda/loading.hpp"

#include <atomic>

#include "runtime/core/error.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/driver.hpp"

namespace tephra::cuda {
namespace {

/// LU's kernels, which are nearly all of the code, take 18 MiB on an H100.
constexpr std::size_t room_for_kernels = std::size_t{32} << 20;

constinit std::atomic<const LinkedKernel*> newest = nullptr;

/// A static constructor may call before the list is whole, so each context has its place in it.
struct Loaded {
    std::atomic<const LinkedKernel*> newest = nullptr;
};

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
    if (backend().memory_info().free < room_for_kernels) return false;
    for (const LinkedKernel* kernel = first; kernel != known; kernel = kernel->next) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, kernel->function));
    }
    loaded = first;
    return true;
}

void require_kernels() {
    if (!load_kernels())
        throw Error(MAGMA_ERR_DEVICE_ALLOC, "loading the kernels needs 32 MiB free");
}

/// cudaFuncSetAttribute would clear an error that the caller has pending.
void allow_shared_memory(const void* kernel, int bytes) {
    cudaFunction_t function = nullptr;
    check(cudaGetFuncBySymbol(&function, kernel));
    check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      bytes));
}

}  // namespace tephra::cuda
