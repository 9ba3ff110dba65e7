#include "runtime/cuda/loading.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "runtime/core/backend.hpp"
#include "runtime/core/error.hpp"
#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"

namespace tephra::cuda {
namespace {

constinit std::atomic<const LinkedKernel*> newest = nullptr;
constinit std::atomic<bool> on_first_use = false;

/// A static constructor may call before the list is whole, so each context has its place in it.
struct Loaded {
    std::atomic<const LinkedKernel*> newest = nullptr;

    std::mutex mutex;
    std::set<const void*> singly;
};

/// In MiB.
constexpr std::size_t least_room = 32;

/// In MiB, for that kernel and the older ones. LU's are the largest, and on an H100 they take about
/// 40 KiB each.
std::size_t room_for(const LinkedKernel* kernel) {
    constexpr std::size_t kernels_in_a_mib = 16;
    std::size_t count = 0;
    for (; kernel != nullptr; kernel = kernel->next) ++count;
    return std::max<std::size_t>(count / kernels_in_a_mib, least_room);
}

bool has_room(std::size_t mebibytes) {
    require_recent(backend().devices()[backend().current_device()]);
    return backend().memory_info().free >= mebibytes << 20;
}

void load(const void* kernel) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel));
}

bool load_singly(const void* kernel) {
    Loaded& loaded = of_context<Loaded>();
    const std::scoped_lock lock(loaded.mutex);
    if (loaded.singly.contains(kernel)) return true;
    if (!has_room(least_room)) return false;
    load(kernel);
    loaded.singly.insert(kernel);
    return true;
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

    if (!has_room(room_for(first))) return false;
    for (const LinkedKernel* kernel = first; kernel != known; kernel = kernel->next)
        load(kernel->function);
    loaded = first;
    return true;
}

void load_on_first_use() {
    on_first_use = true;
}

void require_loaded(const void* kernel) {
    if (on_first_use ? load_singly(kernel) : load_kernels()) return;
    const std::size_t room = on_first_use ? least_room : room_for(newest);
    throw Error(MAGMA_ERR_DEVICE_ALLOC,
                "loading the kernels needs " + std::to_string(room) + " MiB free");
}

}  // namespace tephra::cuda
