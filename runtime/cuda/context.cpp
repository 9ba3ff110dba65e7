#include "runtime/cuda/context.hpp"

#include "runtime/core/backend.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/driver.hpp"

namespace tephra::cuda {
namespace {

int count_multiprocessors() {
#if CUDA_VERSION >= 12040
    CUcontext context = nullptr;
    CUdevResource resource{};
    check(driver().cuCtxGetCurrent(&context));
    if (driver().cuCtxGetDevResource != nullptr &&
        driver().cuCtxGetDevResource(context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS)
        return static_cast<int>(resource.sm.smCount);
#endif
    return backend().devices()[backend().current_device()].multiprocessors;
}

struct Share {
    int multiprocessors = count_multiprocessors();
};

}  // namespace

std::optional<unsigned long long> context_id() {
    // compute-sanitizer reports each call that fails, so a thread with no context makes none.
    CUcontext context = nullptr;
    unsigned long long id = 0;
    if (driver().cuCtxGetCurrent(&context) != CUDA_SUCCESS || context == nullptr ||
        driver().cuCtxGetId(context, &id) != CUDA_SUCCESS)
        return std::nullopt;
    return id;
}

unsigned long long require_context() {
    if (const auto id = context_id()) return *id;
    check(cudaSetDevice(backend().current_device()));
    unsigned long long id = 0;
    check(driver().cuCtxGetId(nullptr, &id));
    return id;
}

int multiprocessors() {
    return of_context<Share>().multiprocessors;
}

}  // namespace tephra::cuda
