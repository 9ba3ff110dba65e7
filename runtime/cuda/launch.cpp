#include "runtime/cuda/launch.hpp"

#include <algorithm>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/loading.hpp"
#include "runtime/queue.hpp"

namespace tephra::cuda {
namespace {

LoadedKernel look_up(const void* symbol, unsigned long long context_id, device::Start start) {
    require_loaded(symbol);
    CUfunction function = nullptr;
    check(cudaGetFuncBySymbol(&function, symbol));

    int architecture = 0;
    check(driver().cuFuncGetAttribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
    if (start == device::Start::clustered && architecture >= 90)
        check(driver().cuFuncSetAttribute(function,
                                          CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    return {.context_id = context_id,
            .function = function,
            .is_for_sm_90 = architecture >= 90,
            .has_all_shared_memory = false};
}

const LoadedKernel& prepare(const Kernel& kernel, const Queue& queue, const device::Launch& shape) {
    if (is_exiting()) check(cudaErrorCudartUnloading);  // the function has been unloaded
    LoadedKernel& loaded = *kernel.loaded;
    const unsigned long long context_id = require_context();
    if (loaded.function == nullptr || loaded.context_id != context_id)
        loaded = look_up(kernel.symbol, context_id, shape.start);

    constexpr std::size_t shared_without_asking = std::size_t{48} * 1024;
    if (shape.shared_bytes > shared_without_asking && !loaded.has_all_shared_memory) {
        // Always the most: another thread may be about to launch this kernel with more than we do.
        check(driver().cuFuncSetAttribute(loaded.function,
                                          CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                          static_cast<int>(device::shared_budget(queue, 1))));
        loaded.has_all_shared_memory = true;
    }
    return loaded;
}

/// It points to `attribute`.
CUlaunchConfig configure(const LoadedKernel& loaded, const Queue& queue,
                         const device::Launch& shape, CUlaunchAttribute& attribute) {
    CUlaunchConfig config{.gridDimX = static_cast<unsigned>(shape.blocks),
                          .gridDimY = static_cast<unsigned>(shape.blocks_y),
                          .gridDimZ = 1,
                          .blockDimX = static_cast<unsigned>(shape.threads),
                          .blockDimY = 1,
                          .blockDimZ = 1,
                          .sharedMemBytes = static_cast<unsigned>(shape.shared_bytes),
                          .hStream = queue.stream,
                          .attrs = &attribute,
                          .numAttrs = 0};
    if (shape.start == device::Start::cooperative) {
        attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
        config.numAttrs = attribute.value.cooperative = 1;
    } else if (shape.start == device::Start::clustered) {
        attribute.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
        attribute.value.clusterDim = {config.gridDimX, 1, 1};
        config.numAttrs = 1;
    } else if (shape.start == device::Start::dependent && loaded.is_for_sm_90) {
        attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        config.numAttrs = attribute.value.programmaticStreamSerializationAllowed = 1;
    }
    return config;
}

int count_resident(const Kernel& kernel, const Queue& queue, const device::Launch& shape) {
    const LoadedKernel& loaded = prepare(kernel, queue, shape);
    int count = 0;
    if (shape.start != device::Start::clustered) {
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel.symbol, shape.threads,
                                                            shape.shared_bytes));
        return count;
    }
    CUlaunchAttribute attribute{};
    const CUlaunchConfig config = configure(loaded, queue, shape, attribute);
    const bool can = loaded.is_for_sm_90 && driver().cuOccupancyMaxActiveClusters(
                                                &count, loaded.function, &config) == CUDA_SUCCESS;
    return can ? count : 0;
}

}  // namespace

void launch(const Kernel& kernel, const Queue& queue, const device::Launch& shape,
            void** arguments) {
    const LoadedKernel& loaded = prepare(kernel, queue, shape);
    CUlaunchAttribute attribute{};
    const CUlaunchConfig config = configure(loaded, queue, shape, attribute);
    check(driver().cuLaunchKernelEx(&config, loaded.function, arguments, nullptr));
}

int OccupancyCache::resident_blocks(const Kernel& kernel, const Queue& queue,
                                    const device::Launch& shape) {
    const Index cluster = shape.start == device::Start::clustered ? shape.blocks : 0;
    // The answer for clusters is the whole device's, of which a green context has only a part.
    if (cluster > 0 && multiprocessors() < device::multiprocessors(queue)) return 0;
    auto* answer = std::ranges::find_if(answers_, [&](const Answer& known) {
        return known.device == queue.device && known.threads == shape.threads &&
               known.shared_bytes == shape.shared_bytes && known.cluster == cluster;
    });
    if (answer == answers_.end()) {
        const int count = count_resident(kernel, queue, shape);
        answer = &answers_[asked_++ % answers_.size()];
        *answer = {queue.device, shape.threads, shape.shared_bytes, cluster, count};
    }
    return answer->count * (cluster > 0 ? static_cast<int>(cluster) : multiprocessors());
}

}  // namespace tephra::cuda
