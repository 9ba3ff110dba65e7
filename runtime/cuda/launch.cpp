#include "runtime/cuda/launch.hpp"

#include <algorithm>

#include "runtime/cuda/check.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/cuda/loading.hpp"
#include "runtime/queue.hpp"

namespace tephra::cuda {
namespace {

void prepare(const Kernel& kernel, const Queue& queue, const device::Launch& shape) {
    require_kernels();
    constexpr std::size_t shared_without_asking = std::size_t{48} * 1024;
    if (shape.shared_bytes <= shared_without_asking) return;

    // Always the most: another thread may be about to launch this kernel with more than we do.
    // And by the driver: cudaFuncSetAttribute would clear an error that the caller has pending.
    cudaFunction_t function = nullptr;
    check(cudaGetFuncBySymbol(&function, kernel.function));
    check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      static_cast<int>(device::shared_budget(queue, 1))));
}

/// Only code that was compiled for sm_90 or later has a DependentLaunch that waits.
bool has_dependent_launch(const Kernel& kernel) {
    if (kernel.oldest_architecture >= 900) return true;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel.function));
    return attributes.ptxVersion >= 90;
}

}  // namespace

void launch(const Kernel& kernel, const Queue& queue, const device::Launch& shape,
            void** arguments) {
    prepare(kernel, queue, shape);
    cudaLaunchConfig_t config{};
    config.gridDim =
        dim3(static_cast<unsigned>(shape.blocks), static_cast<unsigned>(shape.blocks_y));
    config.blockDim = dim3(shape.threads);
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = queue.stream;
    cudaLaunchAttribute attribute{};
    config.attrs = &attribute;
    if (shape.start == device::Start::cooperative) {
        attribute.id = cudaLaunchAttributeCooperative;
        config.numAttrs = attribute.val.cooperative = 1;
    } else if (shape.start == device::Start::dependent && has_dependent_launch(kernel)) {
        attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        config.numAttrs = attribute.val.programmaticStreamSerializationAllowed = 1;
    }
    check(cudaLaunchKernelExC(&config, kernel.function, arguments));
}

int OccupancyCache::resident_blocks(const Kernel& kernel, const Queue& queue,
                                    const device::Launch& shape) {
    auto* answer = std::ranges::find_if(answers_, [&](const Answer& known) {
        return known.device == queue.device && known.threads == shape.threads &&
               known.shared_bytes == shape.shared_bytes;
    });
    if (answer == answers_.end()) {
        prepare(kernel, queue, shape);
        int each = 0;
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel.function, shape.threads,
                                                            shape.shared_bytes));
        answer = &answers_[asked_++ % answers_.size()];
        *answer = {queue.device, shape.threads, shape.shared_bytes, each};
    }
    return answer->each * multiprocessors();
}

}  // namespace tephra::cuda
